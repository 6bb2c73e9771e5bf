"""Bad input that an mlxtend script expects to catch under another class than `ValueError`."""

from bateia.errors import InputError


class UnknownKeyError(InputError, KeyError):
    """Reports an unknown item, measure or subset, for which mlxtend raises `KeyError`."""

    def __str__(self) -> str:
        return str(self.args[0])


class WrongTypeError(InputError, TypeError):
    """Reports an argument that is missing or of the wrong type, which is a `TypeError` too."""

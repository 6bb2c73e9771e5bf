"""Bad input that an mlxtend script expects to catch under another class than `ValueError`."""

from bateia.errors import InputError


class UnknownKeyError(InputError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


class WrongTypeError(InputError, TypeError):
    pass

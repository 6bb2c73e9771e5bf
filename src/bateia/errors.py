"""The errors that Bateia raises on purpose. Each carries a `Message` as its one argument."""


class BateiaError(Exception):
    """Something the caller can put right. The text gives the cause and what to do."""


class InputError(BateiaError, ValueError):
    """The data or an argument cannot be used as given."""


class LimitError(BateiaError):
    """The job would pass one of `bateia.Limits`."""

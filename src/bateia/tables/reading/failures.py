"""The kinds of input error that a reader of many files treats in their own way."""

from bateia.errors import InputError


class NoRowsError(InputError):
    """Says that a file is empty or has only a header. Among many files it is passed over."""


class PathError(InputError):
    """Says what is wrong with a file or folder, and already names it."""

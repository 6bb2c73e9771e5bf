"""The kinds of input error that a reader of many files treats in their own way."""

from bateia.errors import InputError


class NoRowsError(InputError):
    """The file is empty or has only a header. Among many files it is passed over."""


class PathError(InputError):
    """The message already names the file or folder at fault."""

"""The errors that Bateia raises on purpose. Each carries a `Message` as its one argument."""


class BateiaError(Exception):
    """The base of every error that Bateia raises on purpose, for what the caller can put right.

    Its text gives the cause and what to do, in the language of the call that raised it.

    Examples:
        >>> try:
        ...     bateia.read("missing.csv")
        ... except bateia.BateiaError as error:
        ...     print(isinstance(error, bateia.InputError))
        True
    """


class InputError(BateiaError, ValueError):
    """The data or an argument cannot be used as given. It is a `ValueError` too.

    Examples:
        >>> bateia.cluster("examples/customers.csv", threads=0)
        Traceback (most recent call last):
        bateia.errors.InputError: ...threads...
    """


class LimitError(BateiaError):
    """The job would pass one of `bateia.Limits`, or the memory of a cluster's workers.

    Examples:
        >>> bateia.itemsets("examples/bakery.csv", min_count=2, limits=bateia.Limits(itemsets=5))
        Traceback (most recent call last):
        bateia.errors.LimitError: ...itemsets...
    """

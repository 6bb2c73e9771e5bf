"""The range of numbers whose squared distances float64 can hold."""

from bateia.errors import InputError
from bateia.text import Message

# Squared, these leave a factor of about 1e28 for sums before the limits of float64.
LARGEST = 1e140
SMALLEST_SPREAD = 1e-140


def require_measurable(column: str, low: float, high: float) -> None:
    """Raise `InputError` if squares of a column's differences would overflow or vanish."""
    if max(-low, high) > LARGEST:
        raise InputError(Message("groups.too_large", column=column, largest=LARGEST))
    if 0 < high - low < SMALLEST_SPREAD:
        raise InputError(Message("groups.too_small", column=column, smallest=SMALLEST_SPREAD))

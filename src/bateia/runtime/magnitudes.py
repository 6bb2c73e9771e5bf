"""The range of numbers whose squared distances float64 can hold."""

from bateia.errors import InputError
from bateia.text import Message

LARGEST = 1e140
SMALLEST_SPREAD = 1e-140


def require_measurable(column: str, low: float, high: float) -> None:
    if max(-low, high) > LARGEST:
        raise InputError(Message("groups.too_large", column=column, largest=LARGEST))
    if 0 < high - low < SMALLEST_SPREAD:
        raise InputError(Message("groups.too_small", column=column, smallest=SMALLEST_SPREAD))

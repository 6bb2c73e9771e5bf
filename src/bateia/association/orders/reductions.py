"""Sums and maxima for kernels, as plain loops, which compile much faster than NumPy's."""

from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.runtime.jit import kernel_part


@kernel_part
def sum_of(values: Floats) -> float:
    total = 0.0
    for at in range(len(values)):
        total += values[at]
    return total


@kernel_part
def highest(codes: Codes | Ints) -> int:
    """Give the highest code, or -1 if there is none."""
    top = -1
    for at in range(len(codes)):
        top = max(top, codes[at])
    return top

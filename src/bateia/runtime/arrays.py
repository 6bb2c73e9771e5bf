"""Names for the array types that kernels exchange."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int64]
Codes = NDArray[np.int32]
Words = NDArray[np.uint64]
Flags = NDArray[np.bool_]
# In a kernel an integer is cast to fix its machine type. Unsigned ones index with no sign check.
Index = int | np.integer[Any]


def frozen_floats(values: Any) -> Floats:
    """Give a read-only, row-major float64 view, copied only if the layout demands it.

    Numba compiles once per layout and writability, so every matrix enters a kernel this way.
    """
    view = np.require(values, np.float64, ["C", "A", "E"]).view()
    view.flags.writeable = False
    return view

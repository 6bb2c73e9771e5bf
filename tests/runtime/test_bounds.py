"""With NUMBA_BOUNDSCHECK=1, as in `make test-bounds`, an index past an array's end is an error."""

import numba
import numpy as np
import pytest

from bateia.association.data.baskets import Baskets

# The cell past the end of the view is the array's own, so the unchecked read is harmless.
OVERRUN = """
    import numpy as np
    from bateia.runtime.jit import kernel, kernel_part

    @kernel_part
    def cell(values, at):
        return values[at]

    @kernel
    def past_the_end(values):
        return cell(values, len(values))

    try:
        print(past_the_end(np.array([5, 6, 7])[:2]))
    except IndexError:
        print("caught")
    print("loaded" if past_the_end.stats.cache_hits else "compiled")
"""


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")
def test_checked_and_unchecked_kernels_share_a_cache_without_mixing(printed, tmp_path):
    runs = [printed(OVERRUN, NUMBA_BOUNDSCHECK=on, NUMBA_CACHE_DIR=tmp_path) for on in (0, 1, 0, 1)]
    assert runs == [
        ["7", "compiled"],
        ["caught", "compiled"],
        ["7", "loaded"],
        ["caught", "loaded"],
    ]


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="runs under `make test-bounds`")
def test_the_kernels_of_this_run_are_checked():
    two_items = np.zeros(3, np.int32)[:2]
    with pytest.raises(IndexError):
        Baskets(two_items, np.array([0, 3])).count_items(1)

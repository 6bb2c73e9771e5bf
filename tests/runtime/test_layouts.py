"""However an array lies in memory, the answer is the same and nothing compiles again."""

import sys

import numpy as np
import pandas as pd
import pytest

import bateia

ROWS = np.random.default_rng(0).integers(0, 50, (200, 3)).astype(float)


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


LAYOUTS = {
    "read-only": read_only,
    "fortran": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    "backwards": lambda array: array[::-1].copy()[::-1],
    "unaligned": lambda array: np.ndarray(array.shape, array.dtype, b" " + array.tobytes(), 1),
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "from pandas": lambda array: pd.DataFrame(array).to_numpy().reshape(array.shape),
}


def answers(layout):
    rows = layout(ROWS)
    found = bateia.cluster(rows, k=3, method="kmeans", scale="none")
    seeded = bateia.estimators.KMeans(3, random_state=0).fit(rows)
    started = bateia.estimators.KMeans(3, init=layout(ROWS[:3])).fit(rows)
    return (
        found.inertia,
        found.predict(rows).tolist(),
        seeded.score(rows),
        started.cluster_centers_.tolist(),
        bateia.metrics.silhouette_score(rows, layout(seeded.labels_)),
        bateia.itemsets(layout(ROWS > 20), min_count=5).table.rows(),
    )


def signatures():
    """Those loaded from the disk cache count too."""
    return {
        (name, function, signature)
        for name, module in list(sys.modules.items())
        if name.startswith("bateia.")
        for function, value in vars(module).items()
        if type(value).__name__ == "CPUDispatcher"
        for signature in value.signatures
    }


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(layout):
    expected = answers(np.array)
    compiled = signatures()
    assert answers(LAYOUTS[layout]) == expected
    assert compiled
    assert signatures() == compiled

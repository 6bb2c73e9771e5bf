import numpy as np
import pytest

import bateia


@pytest.mark.parametrize(
    ("name", "k", "best_known"),
    [
        ("s1", 15, 8.91765e12),
        ("s3", 15, 1.68896e13),
        ("a1", 20, 1.214626e10),
        ("unbalance", 8, 2.144921e11),
        ("a3", 50, 2.893742e10),
        ("birch1", 100, 9.277286e13),
    ],
)
def test_k_means_reaches_the_best_known_inertia(data, name, k, best_known):
    rows = np.loadtxt(data(f"labelled/{name}.data.gz"))
    found = bateia.cluster(rows, k=k, method="kmeans", scale="none")
    assert found.inertia == pytest.approx(best_known, rel=1e-3)


def test_starts_on_a_sample_keep_a_tiny_distant_group():
    rows = np.random.default_rng(0).normal(size=(900_000, 2))
    rows[::2, 0] += 10
    rows[[7, 500_001]] += 5_000
    found = bateia.cluster(rows, k=3, method="kmeans", scale="none")
    assert found.sizes[2] == 2
    assert any("starts were tried on a random sample" in note for note in found.notes)

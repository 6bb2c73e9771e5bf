"""Synthetic tables for tests."""

import numpy as np
from hypothesis import strategies as st


def blobs(rows, features=2, groups=3, deviation=1.0, seed=0):
    """Gaussian groups, and each row's true group."""
    random = np.random.default_rng(seed)
    truth = np.arange(rows) % groups
    centers = random.uniform(-20, 20, (groups, features))
    return centers[truth] + random.normal(0, deviation, (rows, features)), truth


@st.composite
def tables(draw, least_rows=2, most_rows=150):
    """Tables without tied distances, from tight groups to none."""
    return blobs(
        draw(st.integers(least_rows, most_rows)),
        draw(st.integers(1, 9)),
        draw(st.integers(1, 6)),
        draw(st.sampled_from([0.1, 3.0, 50.0])),
        draw(st.integers(0, 10**6)),
    )[0]

"""Synthetic labelled sets, to check that the choice is not fitted to the public ones."""

import numpy as np
from sklearn import datasets


def _blobs(random, k, columns, apart, stretch=1.0, uneven=1.0):
    """Centres at least `apart` deviations from each other."""
    centers, side = [], apart
    while len(centers) < k:
        center = random.uniform(0, side, columns)
        side *= 1.002
        if all(np.linalg.norm(center - other) >= apart for other in centers):
            centers.append(center)
    truth = np.repeat(range(k), (60 * random.uniform(1, 1 + 2 * uneven, k)).astype(int))
    noise = random.normal(size=(len(truth), columns))
    noise[:, 0] *= stretch
    rotation = np.linalg.qr(random.normal(size=(columns, columns)))[0]
    return (
        np.array(centers)[truth] * [stretch**0.5, *[1] * (columns - 1)] + noise
    ) @ rotation, truth


def _bars(random):
    truth = np.repeat(range(3), 200)
    return np.c_[random.uniform(0, 20, 600), random.normal(3 * truth, 0.25)], truth


def _seed(random):
    return int(random.integers(2**31))


SHAPES = {
    "moons": lambda random: datasets.make_moons(600, noise=0.06, random_state=_seed(random)),
    "rings": lambda random: datasets.make_circles(
        800, noise=0.04, factor=0.5, random_state=_seed(random)
    ),
    "bars": _bars,
    "4 blobs, 2-D": lambda random: _blobs(random, 4, 2, 6),
    "5 blobs that touch": lambda random: _blobs(random, 5, 3, 4),
    "14 blobs, 5-D": lambda random: _blobs(random, 14, 5, 6),
    "6 blobs, 30-D": lambda random: _blobs(random, 6, 30, 8),
    "4 blobs, 80-D": lambda random: _blobs(random, 4, 80, 10),
    "uneven blobs": lambda random: _blobs(random, 5, 2, 7, uneven=8),
    "stretched blobs": lambda random: _blobs(random, 3, 2, 9, stretch=4),
    "nested scales": lambda random: datasets.make_blobs(
        900, centers=6, n_features=3, random_state=_seed(random)
    ),
}

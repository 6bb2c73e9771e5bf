"""Synthetic tables that have no groups, each kind a trap for some textbook test."""

import numpy as np


def _correlated(random, shape):
    shared = random.normal(size=(shape[0], 2)) @ random.uniform(-1, 1, (2, shape[1]))
    return (shared + random.normal(0, 0.6, shape)) * 0.9


KINDS = {
    "uniform": lambda random, shape: random.random(shape),
    "Gaussian": lambda random, shape: random.normal(size=shape),
    "correlated": _correlated,
    "skewed": lambda random, shape: np.exp(_correlated(random, shape)),
    "Likert": lambda random, shape: np.clip(np.rint(3.3 + _correlated(random, shape)), 1, 5),
    "counts": lambda random, shape: random.poisson(random.uniform(0.5, 12, shape[1]), shape),
    "heavy tails": lambda random, shape: random.standard_t(3, shape),
}


def structureless(kind, rows, columns, seed):
    return KINDS[kind](np.random.default_rng([seed, rows, columns]), (rows, columns)).astype(float)

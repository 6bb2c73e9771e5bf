"""Synthetic tables that have no groups, each kind a trap for some textbook test."""

import numpy as np


def _correlated(random, shape):
    shared = random.normal(size=(shape[0], 2)) @ random.uniform(-1, 1, (2, shape[1]))
    return (shared + random.normal(0, 0.6, shape)) * 0.9


def _repeated(random, shape):
    """A fifth as many rows, as a join repeats them: five times each, or unevenly."""
    make = KINDS[random.choice(["Gaussian", "uniform", "skewed", "Likert", "counts"])]
    rows = make(random, (shape[0] // 5, shape[1]))
    copies = 5 if random.random() < 0.5 else random.geometric(1 / 5, len(rows))
    return random.permutation(np.repeat(rows, copies, axis=0))


def _with_yes_or_no(random, shape):
    """Correlated numbers, beside as many yes/no columns that go with nothing."""
    answers = random.random(shape) < random.uniform(0.2, 0.8, shape[1])
    return np.hstack([_correlated(random, shape), answers])


KINDS = {
    "uniform": lambda random, shape: random.random(shape),
    "Gaussian": lambda random, shape: random.normal(size=shape),
    "correlated": _correlated,
    "skewed": lambda random, shape: np.exp(_correlated(random, shape)),
    "Likert": lambda random, shape: np.clip(np.rint(3.3 + _correlated(random, shape)), 1, 5),
    "counts": lambda random, shape: random.poisson(random.uniform(0.5, 12, shape[1]), shape),
    "heavy tails": lambda random, shape: random.standard_t(3, shape),
    "numbers and yes/no": _with_yes_or_no,
    "repeated rows": _repeated,
}


def structureless(kind, rows, columns, seed):
    return KINDS[kind](np.random.default_rng([seed, rows, columns]), (rows, columns)).astype(float)

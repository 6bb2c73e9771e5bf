"""Whether rows given a probability of 80% are right that often, on synthetic mixtures.

A row is right if it was drawn from the component that its group is matched with. The rows that are
scored are fresh ones, and took no part in the fit.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.harness import header, row

METHODS = "kmeans", "kmedoids", "bisecting", "ward", "spectral", "mixture"
SEEDS, FRESH_ROWS = 3, 10_000

# `apart` is the distance between the two nearest centres, in deviations.
# The first kinds were looked at while the method was designed, and the others only afterwards.
DESIGNED_ON = {
    "3 groups, 2 columns, 3 apart": {},
    "3 groups, 2 columns, 2 apart": {"apart": 2},
    "4 groups, 8 columns": {"k": 4, "columns": 8},
    "sizes 6 : 3 : 1": {"sizes": [6, 3, 1], "columns": 4},
    "spreads 0.6, 1 and 1.5": {"spreads": [0.6, 1, 1.5], "columns": 4, "apart": 3.5},
}
HELD_OUT = {
    "2 groups, 1 column, 2.5 apart": {"k": 2, "columns": 1, "apart": 2.5},
    "5 groups, 3 columns, 4 apart": {"k": 5, "columns": 3, "apart": 4},
    "8 groups, 12 columns": {"k": 8, "columns": 12, "apart": 3.5},
    "3 groups, 30 columns": {"columns": 30},
    "300 rows": {"rows": 300, "columns": 5},
    "sizes 4 : 1, spreads 1.3 and 0.7": {"k": 2, "sizes": [4, 1], "spreads": [1.3, 0.7]},
    "stretched and turned": {"k": 4, "columns": 5, "stretch": 1.8, "apart": 3.5},
    "long tails (t, 5 degrees)": {"columns": 4, "degrees": 5, "apart": 3.5},
}


def draw(seed, k=3, columns=2, apart=3, rows=2000, sizes=None, spreads=None, stretch=1, degrees=0):
    """Gives rows to fit, fresh rows, and the component of each fresh row."""
    random, total = np.random.default_rng(seed), rows + FRESH_ROWS
    # Of a few layouts, the one whose centres are most evenly spaced, so that most groups touch.
    layouts = random.normal(size=(30, k, columns))
    gaps = np.linalg.norm(layouts[:, :, None] - layouts[:, None], axis=3)[:, *np.triu_indices(k, 1)]
    best = (gaps.min(axis=1) / gaps.max(axis=1)).argmax()
    centers = layouts[best] * apart / gaps[best].min()
    truth = random.choice(k, total, p=sizes and np.divide(sizes, sum(sizes)))
    shape = total, columns
    noise = random.standard_t(degrees, shape) if degrees else random.normal(size=shape)
    for group, spread in enumerate(spreads or [1] * k):
        turn = np.linalg.qr(random.normal(size=(columns, columns)))[0]
        noise[truth == group] @= (
            spread * np.geomspace(1 / stretch, stretch, columns)[:, None] * turn
        )
    table = centers[truth] + noise
    return table[:rows], table[rows:], truth[rows:], k


def outcomes(method, kind, seed):
    """Gives each fresh row's probability, and whether its group is right."""
    import bateia

    fitted, fresh, truth, k = draw(seed, **kind)
    scores = bateia.cluster(fitted, method=method, k=k).scores(fresh)
    groups = scores["cluster"].to_numpy()
    counts = np.bincount(groups * k + truth, minlength=k * k).reshape(k, k)
    matched = linear_sum_assignment(-counts)[1]
    return scores["probability"].to_numpy(), matched[groups] == truth


def cell(method, kind, seeds):
    """How often rows given 75% to 85% are right, and the mean gap over ten bands."""
    given, right = np.hstack([outcomes(method, kind, seed) for seed in range(seeds)])
    bands = np.minimum(given * 10, 9).astype(int)
    gap = np.abs(np.bincount(bands, given - right)).sum() / len(given)
    return f"{right[abs(given - 0.8) <= 0.05].mean():.0%} ({100 * gap:.1f})"


def table(title, kinds, methods=METHODS, seeds=SEEDS):
    header(title, *methods)
    for name, kind in kinds.items():
        row(name, *(cell(method, kind, seeds) for method in methods))
    print()


def main():
    print("Right among rows given 75% to 85% (mean gap over all rows, in points)\n")
    table("designed on", DESIGNED_ON)
    table("held out", HELD_OUT)

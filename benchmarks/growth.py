"""Time and peak memory of each main job, at its usual size and at ten times that."""

from functools import partial

from benchmarks.explanation import our_importance
from benchmarks.harness import header, measure, row
from benchmarks.kmeans import fit
from benchmarks.synthetic import blobs, order_lines, uniform


def explained(rows):
    import bateia

    return bateia.cluster(rows).to_dict()["k"]


def itemsets(lines):
    import bateia

    return len(bateia.itemsets(lines, basket="order", item="item", min_support=0.0005).table)


def tested_rules(lines):
    import bateia

    return len(bateia.rules(lines, basket="order", item="item").table)


JOBS = [
    (
        "k-means, 50 iterations on {:,} x 8 uniform",
        1_000_000,
        partial(uniform, features=8),
        partial(fit, "bateia.estimators", 8, 50),
    ),
    (
        "fit and importance, {:,} x 10",
        20_000,
        partial(blobs, features=10, groups=4, deviation=3.0),
        our_importance,
    ),
    (
        "no options, every figure, {:,} x 10",
        100_000,
        partial(blobs, features=10, groups=5, deviation=2.0),
        explained,
    ),
    ("itemsets at 0.05% of {:,} baskets", 100_000, order_lines, itemsets),
    ("tested rules of {:,} baskets", 100_000, order_lines, tested_rules),
]


def main():
    header("work", "seconds", "peak MB", "seconds at 10x", "peak MB at 10x", "growth in time")
    for name, size, make, work in JOBS:
        (usual,), (large,) = (
            measure(partial(make, rows), [work], digest=type, repeats=3)
            for rows in (size, 10 * size)
        )
        cells = (f"{one.seconds:.2f} | {one.megabytes:.0f}" for one in (usual, large))
        row(name.format(size), *cells, f"{large.seconds / usual.seconds:.1f}x")

"""Tables with known groups: public ones, parts of them, and synthetic ones."""

import zlib
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.harness import data_file

# Tables that hold the same objects, and so must share a fold.
SAME_SOURCE = {"wine27": "wine", "heart-hungary": "heart-cleveland"}
FAMILIES = ("a", "s", "z", "mk", "chameleon", "zigzag")
SUBSETS_A_TABLE = 6
MIXTURES = 110
FLAT_SHAPES = 50


class Task(NamedTuple):
    kind: str
    name: str
    source: str
    table: pl.DataFrame
    truth: np.ndarray
    """Each row's class, or -1 for noise, which is not scored."""


def source_of(name):
    """The name under which tables that hold the same objects, or are of one family, go together."""
    stem = name.split("-")[0].rstrip("0123456789")
    return stem if stem in FAMILIES else SAME_SOURCE.get(name, name)


def public(folder):
    for path in sorted(data_file(f"known-groups/{folder}").glob("*.csv.gz")):
        name = path.name.split(".")[0]
        table = pl.read_csv(path, infer_schema_length=None)
        truth = table["label"].rank("dense").to_numpy().astype(int)
        if folder == "shapes":
            truth = np.where(table["label"].to_numpy() == 0, -1, truth)
        yield Task(folder, name, source_of(name), table.drop("label"), truth)


def subsets(task):
    """Draw 2 to 7 of a table's classes, and some of its columns."""
    classes, counts = np.unique(task.truth, return_counts=True)
    classes = classes[counts >= 15]
    random = np.random.default_rng(zlib.crc32(task.name.encode()))
    for number in range(min(SUBSETS_A_TABLE, 2 * (len(classes) - 2))):
        chosen = random.choice(classes, random.integers(2, min(len(classes), 7) + 1), replace=False)
        rows = random.permutation(np.flatnonzero(np.isin(task.truth, chosen)))[:1200]
        width = task.table.width
        kept = random.permutation(width)[: random.integers(min(4, width), min(width, 36) + 1)]
        table = task.table[rows][:, sorted(kept.tolist())]
        yield Task("subsets", f"{task.name} {number}", task.source, table, task.truth[rows])


def mixture(number):
    """Groups of unequal size and shape, some with skew, heavy tails, a common size factor, columns
    of noise or categories."""
    random = np.random.default_rng([1, number])
    k, width = random.choice([2, 2, 3, 3, 3, 4, 4, 5, 6, 8]), random.choice([2, 3, 4, 6, 8, 12, 20])
    rows = random.choice([150, 300, 600, 1200])
    truth = random.choice(k, rows, p=random.dirichlet(np.full(k, 5.0)))
    centers = random.normal(size=(k, width))
    gaps = np.linalg.norm(centers[:, None] - centers, axis=2) + np.diag(np.full(k, np.inf))
    centers *= random.uniform(3.2, 6.5) / np.median(gaps.min(axis=1))
    noise = random.standard_t(random.choice([5, 100, 100]), (rows, width))
    stretch = random.choice([0, 0.25, 0.45])
    for group in range(k):
        turn = np.linalg.qr(random.normal(size=(width, width)))[0]
        noise[truth == group] = noise[truth == group] * random.lognormal(0, stretch, width) @ turn
    values = centers[truth] + noise
    if random.random() < 0.3:
        values += random.normal(0, random.uniform(1, 2.5), (rows, 1))
    if random.random() < 0.35:
        skewed = random.random(width) < 0.6
        values[:, skewed] = np.exp(values[:, skewed] / values[:, skewed].std(axis=0) * 0.7)
    if random.random() < 0.3:
        values = np.c_[values, random.normal(size=(rows, random.integers(1, 2 + width // 2)))]
    table = pl.DataFrame(values)
    for column in range(random.choice([0, 0, 0, 1, 2, 4])):
        levels = random.integers(2, 5)
        shares = random.dirichlet(np.full(levels, random.choice([0.7, 50])), k).cumsum(axis=1)
        drawn = (random.random((rows, 1)) > shares[truth]).sum(axis=1)
        table = table.with_columns(pl.Series(f"kind {column}", np.array(list("abcde"))[drawn]))
    return Task("synthetic", f"mixture {number}", f"mixture {number}", table, truth)


def flat_shape(number):
    """Arcs, bars, boxes and bells in a plane, kept from touching, some among stray points."""
    random = np.random.default_rng([2, number])
    k, side, parts = random.integers(2, 10), 2.0, []
    gap = random.uniform(0.1, 0.5)
    while len(parts) < k:
        part = _figure(random) + random.uniform(0, side, 2)
        side *= 1.02
        apart = (np.linalg.norm(part[::3, None] - other[::3], axis=2) for other in parts)
        if all(np.quantile(one.min(axis=1), 0.02) > gap for one in apart):
            parts.append(part)
    points = np.vstack(parts)
    truth = np.repeat(range(k), list(map(len, parts)))
    strays = round(random.choice([0, 0, 0.03, 0.1]) * len(points))
    points = np.vstack([points, random.uniform(points.min(0), points.max(0), (strays, 2))])
    truth = np.r_[truth, np.full(strays, -1)]
    return Task("drawn", f"shape {number}", f"shape {number}", pl.DataFrame(points), truth)


def _figure(random):
    count, size = random.integers(70, 300), random.uniform(0.6, 2)
    match random.choice(["arc", "bar", "box", "bell"]):
        case "arc":
            angles = random.uniform(0, random.uniform(2.5, 2 * np.pi), count)
            points = np.c_[np.cos(angles), np.sin(angles)] + random.normal(0, 0.06, (count, 2))
        case "bar":
            points = np.c_[random.uniform(-1.5, 1.5, count), random.normal(0, 0.08, count)]
        case "box":
            points = random.uniform(-0.6, 0.6, (count, 2))
        case _:
            points = random.normal(0, random.uniform(0.15, 0.35, 2), (count, 2))
    return size * points @ np.linalg.qr(random.normal(size=(2, 2)))[0]


def all_tasks():
    real = list(public("real"))
    parts = [part for task in [*real, *public("hard")] for part in subsets(task)]
    made = [*map(mixture, range(MIXTURES)), *map(flat_shape, range(FLAT_SHAPES))]
    return [*real, *public("shapes"), *parts, *made]

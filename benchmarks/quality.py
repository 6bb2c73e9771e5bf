"""With no options: agreement with known labels, and false alarms where there are no groups."""

import itertools

import numpy as np
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

import bateia
from bateia.metrics import adjusted_rand_score, silhouette_score
from benchmarks import shapes
from benchmarks.harness import data_file, header, row
from benchmarks.structureless import KINDS, structureless

SHAPES = list(itertools.product((40, 100, 300, 1000, 3000), (2, 3, 5, 10, 20)))
SEEDS = range(4)
MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]


def tutorial(rows):
    fits = (KMeans(k, n_init=10, random_state=0).fit_predict(rows) for k in range(2, 11))
    return max(fits, key=lambda labels: silhouette_score(rows, labels))


def mixture(rows):
    fits = (GaussianMixture(k, random_state=0).fit(rows) for k in range(1, 11))
    return min(fits, key=lambda fit: fit.bic(rows)).predict(rows)


PEERS = {
    "z-score, k-means, best silhouette": tutorial,
    "HDBSCAN": lambda rows: HDBSCAN(copy=True).fit_predict(rows),
    "Gaussian mixture by BIC": mixture,
}


def agreements(rows, truth):
    found = bateia.cluster(rows)
    labelings = [found.labels, *(peer(scale(rows)) for peer in PEERS.values())]
    return found, [adjusted_rand_score(truth, labels) for labels in labelings]


def compare(name, rows, truth):
    found, scores = agreements(rows, truth)
    choice = f"{found.method}, {found.k}, {found.verdict}"
    row(name, len(set(truth)), choice, *(f"{score:.3f}" for score in scores))
    return scores


def main():
    header("set", "true k", "Bateia's choice", "Bateia", *PEERS)
    scores = []
    for path in sorted(data_file("labelled").glob("*.data.gz")):
        if (name := path.name.split(".")[0]) != "birch1":
            truth = np.loadtxt(path.with_name(f"{name}.labels0.gz"))
            scores.append(compare(name, np.loadtxt(path), truth))
    row("**mean ARI**", "", "", *(f"**{mean:.3f}**" for mean in np.mean(scores, axis=0)))
    penguins = bateia.read(data_file("tables/penguins.csv")).drop_nulls(MEASUREMENTS)
    compare("penguins", penguins[MEASUREMENTS].to_numpy(), penguins["species"].to_list())

    print()
    header("synthetic, mean of 5 draws", "Bateia", *PEERS, "clear")
    for name, make in shapes.SHAPES.items():
        draws = [make(np.random.default_rng(seed)) for seed in range(10, 15)]
        fits, scores = zip(*(agreements(*draw) for draw in draws), strict=True)
        clear = sum(found.verdict == "clear" for found in fits)
        row(name, *(f"{mean:.3f}" for mean in np.mean(scores, axis=0)), clear)

    print()
    header("no groups", "tables", "false alarms", "of them clear")
    for kind in KINDS:
        tables = (structureless(kind, *shape, seed) for shape in SHAPES for seed in SEEDS)
        # Whether groups are found does not depend on k, and a given k saves the search.
        verdicts = [bateia.cluster(rows, k=2).verdict for rows in tables]
        row(kind, len(verdicts), len(verdicts) - verdicts.count("none"), verdicts.count("clear"))

"""Closed and maximal itemsets and Apriori beside PyFIM, then the miners beside each other."""

import sys
from functools import partial

import numpy as np

from benchmarks.harness import Comparison, data_file, header, measure, row
from benchmarks.mining import count_digest, fimi_lists, grocery_lists

COUNTS = {"retail": 20, "T10I4D100K": 50, "chess": 1598, "mushroom": 813, "connect": 54_046}


def ours(baskets, **options):
    import bateia

    found = bateia.itemsets(baskets, **options)
    table = found.table
    return lambda: table["count"].to_numpy(), len(baskets), found.stats


def pyfim(miner, kind, count, baskets):
    import fim

    target = {"all": "s", "closed": "c", "maximal": "m"}[kind]
    found = getattr(fim, miner)(baskets, target=target, supp=-count)
    return lambda: np.array([count for _, count in found]), len(baskets)


def fimi(name):
    return partial(fimi_lists, data_file(f"baskets/{name}.dat.gz"))


def beside_pyfim():
    table = Comparison()

    def add(name, kind, algorithm, miners):
        count = COUNTS[name]
        peers = {f"PyFIM {miner}": partial(pyfim, miner, kind, count) for miner in miners}
        work = partial(ours, min_count=count, kind=kind, algorithm=algorithm)
        title = f"{algorithm}, {kind} itemsets of {name}, count {count:,}"
        table.add(title, fimi(name), work, peers, digest=count_digest, repeats=3)

    for kind in ("closed", "maximal"):
        for name in COUNTS:
            add(name, kind, "auto", ["fpgrowth", "eclat"])
        table.add_mean(f"{kind}, geometric mean")
    for name in ("retail", "T10I4D100K"):
        add(name, "all", "apriori", ["apriori"])


def answer_and_work(result):
    return count_digest(result), result[2]


def beside_each_other():
    from bateia.association.mining.miners import MINERS

    groceries = partial(grocery_lists, data_file("baskets/groceries.csv"))
    grouped = {"min_count": 99, "taxonomy": data_file("baskets/groceries-taxonomy.csv")}
    jobs = {
        "T10I4D100K": (fimi("T10I4D100K"), {"min_count": 250}),
        "chess, maximal": (fimi("chess"), {"min_count": 2397, "kind": "maximal"}),
        "Groceries, taxonomy": (groceries, grouped),
    }
    header("miner", "passes", "candidates", "intersections", *(f"{name}, s" for name in jobs))
    answers = set()
    for miner in MINERS:
        runs = [
            measure(lists, [partial(ours, algorithm=miner, **options)], answer_and_work, 3)[0]
            for lists, options in jobs.values()
        ]
        answers.add(str([run.answer[0] for run in runs]))
        if len(answers) > 1:
            sys.exit(f"{miner} finds other itemsets than the miners before it")
        stats = runs[0].answer[1]
        tested = sum(stats.get("candidates", [])), stats.get("intersections")
        work = (f"{count:,}" if count else "" for count in tested)
        row(miner, f"{stats['passes']:.3g}", *work, *(f"{run.seconds:.3f}" for run in runs))


def main():
    beside_pyfim()
    print("\nPasses, candidates and intersections are those on T10I4D100K.\n")
    beside_each_other()

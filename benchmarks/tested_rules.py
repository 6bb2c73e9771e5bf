"""Rules with no options: how many, how often on baskets with no associations, and how fast."""

import numpy as np

import bateia
from bateia.tables.baskets.loading import BasketReading, load_baskets
from benchmarks.commands import timed
from benchmarks.harness import data_file, header, row

ORDER_LINES = {"basket": "InvoiceNo", "item": "StockCode", "quantity": "Quantity"}
# Each file with its options, and how many shuffles of it to try.
FILES = {
    "groceries.csv": ({}, 100),
    "online-retail.csv.gz": (ORDER_LINES, 5),
    "retail.dat.gz": ({}, 5),
}


def shuffled(baskets, random, rounds=20):
    """Baskets of the same sizes and items of the same counts, with no other pattern left.

    In each round, random pairs of baskets deal out afresh the items that only one of them has:
    the Curveball algorithm of Strona and others (2014).
    """
    baskets = [set(basket) for basket in baskets]
    for _ in range(rounds):
        random.shuffle(baskets)
        for one, other in zip(baskets[::2], baskets[1::2], strict=False):
            shared, pool = one & other, sorted(one ^ other)
            random.shuffle(pool)
            cut = len(one) - len(shared)
            for basket, dealt in ((one, pool[:cut]), (other, pool[cut:])):
                basket.intersection_update(shared)
                basket.update(dealt)
    return baskets


def main():
    # Timed first: a child's peak memory starts from its parent's.
    header("`bateia rules`, no options", "first time, s", "compiled, s", "peak MB")
    for name, (options, _) in FILES.items():
        flags = [word for flag, value in options.items() for word in (f"--{flag}", value)]
        row(name, *timed(["rules", data_file(f"baskets/{name}"), *flags]))
    print()
    header("file", "counts chosen", "rules", "shuffles with any rule", "most rules in one")
    for name, (options, shuffles) in FILES.items():
        path = data_file(f"baskets/{name}")
        found = bateia.rules(path, **options)
        coded = load_baskets(path, BasketReading(**options), bateia.Limits())
        baskets = [part.tolist() for part in np.split(coded.items, coded.bounds[1:-1])]
        random = np.random.default_rng(0)
        false = [len(bateia.rules(shuffled(baskets, random))) for _ in range(shuffles)]
        counts = ", ".join(map(str, found.to_dict()["summary"]["min_counts"]))
        row(name, counts, f"{len(found):,}", f"{np.count_nonzero(false)} of {shuffles}", max(false))

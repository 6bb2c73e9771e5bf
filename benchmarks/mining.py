"""Python lists in, a table of itemsets or rules out."""

import gzip
from functools import partial

import numpy as np

from benchmarks.harness import Comparison, data_file

COUNTS = [
    ("retail", 20),
    ("retail", 5),
    ("T10I4D100K", 50),
    ("T10I4D100K", 10),
    ("chess", 1598),
    ("mushroom", 813),
    ("connect", 54_046),
]


def fimi_lists(path):
    with gzip.open(path, "rt") as file:
        return [[int(item) for item in line.split()] for line in file]


def grocery_lists(path):
    return [line.split(",") for line in path.read_text().splitlines()]


def our_itemsets(count, baskets):
    import bateia

    table = bateia.itemsets(baskets, min_count=count).table
    return lambda: table["count"].to_numpy(), len(baskets)


def pyfim(miner, count, baskets):
    import fim

    found = getattr(fim, miner)(baskets, supp=-count)
    return lambda: np.array([count for _, count in found]), len(baskets)


def rusket_fpgrowth(count, baskets):
    import rusket

    table = rusket.fpgrowth(rusket.from_transactions(baskets), (count - 0.5) / len(baskets))
    return lambda: np.rint(table["support"].to_numpy() * len(baskets)), len(baskets)


def count_digest(result):
    """How many itemsets have each count. PyFIM omits those that are in every basket."""
    counts, baskets = result[0]().astype(np.int64), result[1]
    return np.bincount(counts[counts < baskets]).tolist()


def our_rules(baskets):
    import bateia

    table = bateia.rules(baskets, min_support=0.001, min_confidence=0.5).table
    return table["antecedent"], table["consequent"]


def mlxtend_rules(miner, options, baskets):
    import pandas as pd
    from mlxtend import frequent_patterns
    from mlxtend.preprocessing import TransactionEncoder

    encoder = TransactionEncoder().fit(baskets)
    flags = pd.DataFrame(encoder.transform(baskets), columns=encoder.columns_)
    itemsets = getattr(frequent_patterns, miner)(flags, 0.001, use_colnames=True, **options)
    # Its confidence is a ratio of two rounded supports, which can fall just short of a half.
    table = frequent_patterns.association_rules(itemsets, len(flags), min_threshold=0.5 - 1e-9)
    table = table[table["consequents"].map(len) == 1]
    return table["antecedents"], table["consequents"]


def rule_digest(sides):
    return sorted((sorted(left), sorted(right)) for left, right in zip(*sides, strict=True))


def main():
    table = Comparison()
    for name, count in COUNTS:
        peers = {
            "PyFIM fpgrowth": partial(pyfim, "fpgrowth", count),
            "PyFIM eclat": partial(pyfim, "eclat", count),
            "rusket": partial(rusket_fpgrowth, count),
        }
        lists = partial(fimi_lists, data_file(f"baskets/{name}.dat.gz"))
        ours = partial(our_itemsets, count)
        table.add(
            f"itemsets of {name}, count {count:,}",
            lists,
            ours,
            peers,
            digest=count_digest,
            repeats=3,
        )
    table.add_mean("geometric mean")
    peers = {
        "mlxtend fpgrowth": partial(mlxtend_rules, "fpgrowth", {}),
        "mlxtend apriori": partial(mlxtend_rules, "apriori", {"low_memory": True}),
    }
    lists = partial(grocery_lists, data_file("baskets/groceries.csv"))
    table.add("Groceries' 5,668 rules", lists, our_rules, peers, digest=rule_digest, repeats=3)

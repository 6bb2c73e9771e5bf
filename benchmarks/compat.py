"""The same script on Groceries, with mlxtend's import and with `bateia.compat`."""

from functools import partial
from importlib import import_module

import pandas as pd

from benchmarks.harness import Comparison, data_file
from benchmarks.mining import grocery_lists

SUPPORT = 0.002


def encoded(package, baskets):
    encoder = import_module(f"{package}.preprocessing").TransactionEncoder()
    return pd.DataFrame(encoder.fit_transform(baskets), columns=encoder.columns_)


def mined(package, table, miner):
    mine = getattr(import_module(f"{package}.frequent_patterns"), miner)
    return mine(table, SUPPORT, use_colnames=True)


def derived(package, itemsets):
    derive = import_module(f"{package}.frequent_patterns").association_rules
    return derive(itemsets, min_threshold=0.3)


def script(package, baskets):
    return derived(package, mined(package, encoded(package, baskets), "fpgrowth"))


def groceries(steps):
    """As lists, then as a one-hot table, then as itemsets."""
    data = grocery_lists(data_file("baskets/groceries.csv"))
    for step in (encoded, partial(mined, miner="fpgrowth"))[:steps]:
        data = step("mlxtend", data)
    return data


def digest(table):
    return sorted(
        [sorted(cell) if isinstance(cell, frozenset) else cell for cell in cells]
        for cells in table.itertuples(index=False)
    )


def main():
    data_file("baskets/groceries.csv")
    table = Comparison()
    jobs = [(name, 1, partial(mined, miner=name)) for name in ("apriori", "fpgrowth", "fpmax")]
    jobs += [("association_rules", 2, derived), ("lists to rules, by fpgrowth", 0, script)]
    for name, steps, work in jobs:
        ours, peers = partial(work, "bateia.compat"), {"mlxtend": partial(work, "mlxtend")}
        table.add(name, partial(groceries, steps), ours, peers, digest=digest, repeats=3)

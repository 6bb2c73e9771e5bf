"""Rules by group: how often groups that do not differ give a finding, the power, and the time."""

import time
from dataclasses import replace

import numpy as np
import polars as pl

import bateia
from bateia.analysis.baskets.by_group import compare_groups
from bateia.tables.baskets.loading import BasketReading, load_baskets
from bateia.tables.orders.details import UNKNOWN, Keys
from benchmarks.harness import data_file, header, row

ITEMS, GROUPS = 80, 4
COLUMNS = {"basket": "order", "item": "item", "by": "group"}


def shop(random, customers=1200, *, larger=1, loyal=1, habits=0, filler=0, plant=None):
    """Make synthetic order lines, in which item 1 goes with item 0 and no group's taste differs.

    Group 0 has `larger` times the appetite, `loyal` times the orders, and `filler` more items a
    basket from a range of its own. With `habits`, each customer has so many items that they nearly
    always take, and a few order hundreds of times. `plant` may change the baskets.
    """
    groups = random.integers(GROUPS, size=customers)
    usual = np.minimum(1 + random.pareto(1.2, customers), 300) if habits else np.full(customers, 2)
    orders = 1 + random.poisson((usual - 1) * np.where(groups == 0, loyal, 1))
    buyers = np.repeat(np.arange(customers), orders)
    inside = groups[buyers] == 0
    appetites = random.lognormal(0, 0.3, customers) * np.where(groups == 0, larger, 1)
    rates = appetites[buyers, None] * 0.25 / np.sqrt(1 + np.arange(ITEMS))
    held = random.random(rates.shape) < -np.expm1(-rates)
    for usual_item in random.integers(ITEMS, size=(habits, customers)):
        held[np.arange(len(buyers)), usual_item[buyers]] |= random.random(len(buyers)) < 0.9
    held[:, 1] |= held[:, 0] & (random.random(len(buyers)) < 0.5)
    if plant:
        plant(held, inside, random.random(len(buyers)))
    extra = inside[:, None] & (random.random((len(buyers), 2 * filler)) < 0.5)
    order, item = np.nonzero(np.hstack([held, extra]))
    lines = {"order": order, "item": item, "customer": buyers[order]}
    return pl.DataFrame(lines | {"group": groups[buyers[order]]})


def product(chance, item=20):
    """Group 0 also takes this item in so many of its baskets."""

    def plant(held, inside, draws):
        held[:, item] |= inside & (draws < chance)

    return plant


def rule(chance):
    """In group 0 alone, item 5 brings item 30 with this chance."""

    def plant(held, inside, draws):
        held[:, 30] |= inside & held[:, 5] & (draws < chance)

    return plant


def findings(lines, customer="customer"):
    """List each finding's group, antecedent and consequent, without mining the other rules."""
    reading = BasketReading(**COLUMNS, customer=customer, with_details=True)
    facts, _ = compare_groups(load_baskets(lines, reading, bateia.Limits()))
    return facts.findings.select("group", "antecedent", "consequent").rows()


# The options of each shop, and its customer column.
ALIKE = {
    "plain": ({}, "customer"),
    "one group with far larger baskets": ({"larger": 5}, "customer"),
    "heavy reorderers": ({"habits": 2}, "customer"),
    "one group that reorders far more": ({"habits": 2, "loyal": 8}, "customer"),
    "reorderers, one group with larger baskets": ({"habits": 2, "larger": 5}, "customer"),
    "no customer column": ({}, None),
    "no customer column, one group with larger baskets": ({"larger": 5}, None),
    "120 customers, heavy reorderers": ({"customers": 120, "habits": 2}, "customer"),
}
PLANTED = {
    "a product, in 5% more baskets": ({"plant": product(0.05)}, (0, None, 20)),
    "a product, in 10% more baskets": ({"plant": product(0.1)}, (0, None, 20)),
    "the same, with heavy reorderers": ({"plant": product(0.1), "habits": 2}, (0, None, 20)),
    "a product, in 30% more of larger baskets": (
        {"plant": product(0.3), "larger": 3},
        (0, None, 20),
    ),
    "a rule, with a chance of 30%": ({"plant": rule(0.3)}, (0, 5, 30)),
    "a rule, with a chance of 50%": ({"plant": rule(0.5)}, (0, 5, 30)),
    "the same, with heavy reorderers ": ({"plant": rule(0.5), "habits": 2}, (0, 5, 30)),
    "the same, in larger baskets": ({"plant": rule(0.5), "larger": 3}, (0, 5, 30)),
}


def synthetic(shops=200):
    def each(options, customer="customer"):
        for seed in range(shops):
            yield findings(shop(np.random.default_rng(seed), **options), customer)

    header("synthetic groups with the same tastes", "shops with any finding")
    for name, (options, customer) in ALIKE.items():
        row(name, f"{sum(map(bool, each(options, customer)))} of {shops}")
    print()
    header("planted in one group", "found", "shops with a finding on other items")
    for name, (options, wanted) in PLANTED.items():
        found, items = list(each(options)), {None, *wanted[1:]}
        others = sum(any(not items.issuperset(one[1:]) for one in own) for own in found)
        row(name.strip(), f"{sum(wanted in own for own in found)} of {shops}", others)


def dealt(coded, shares, random):
    """Deal the customers to groups of these shares. Baskets with no customer get no group."""
    customers = coded.details.customers
    hands = random.choice(len(shares), len(customers.values), p=shares)
    codes = np.where(customers.codes == UNKNOWN, UNKNOWN, hands[customers.codes])
    groups = Keys(pl.Series("deal", range(len(shares))), codes.astype(np.int32))
    return replace(coded, details=replace(coded.details, groups=groups))


def real(deals=100):
    reading = BasketReading(by="Country", with_details=True)
    coded = load_baskets(data_file("baskets/online-retail.csv.gz"), reading, bateia.Limits())
    header("online-retail", "findings", "CPU seconds each")
    start = time.process_time()
    row("by Country", len(compare_groups(coded)[0].findings), f"{time.process_time() - start:.1f}")
    random = np.random.default_rng(0)
    for shares in ([0.2] * 5, [0.7, 0.2, 0.07, 0.02, 0.01]):
        start = time.process_time()
        found = [
            len(compare_groups(dealt(coded, shares, random))[0].findings) for _ in range(deals)
        ]
        seconds = f"{(time.process_time() - start) / deals:.1f}"
        row(f"dealt as {shares}", f"any in {np.count_nonzero(found)} of {deals}", seconds)


def growth(sizes=(20_000, 200_000)):
    header("synthetic lines", "CPU seconds, with reading")
    for customers in sizes:
        lines = shop(np.random.default_rng(0), customers, larger=3, plant=rule(0.5))
        start = time.process_time()
        findings(lines)
        row(f"{len(lines):,}", f"{time.process_time() - start:.1f}")


def main():
    for part in (synthetic, growth, real):
        part()
        print()

"""Rules with no options: how many, how often on baskets with no associations, and how fast."""

import numpy as np
import polars as pl

import bateia
from bateia.tables.baskets.loading import BasketReading, load_baskets
from benchmarks.commands import timed
from benchmarks.harness import data_file, header, row
from benchmarks.structureless import ORDER_ROLES, Shop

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


def shuffled_shop(random):
    """Baskets around a few themes, shuffled until only sizes and item counts are left."""
    themes = random.dirichlet(np.full(40, 0.3), size=6)
    sizes = random.geometric(0.25, random.integers(500, 1500))
    baskets = [random.choice(40, size, p=random.choice(themes)).tolist() for size in sizes]
    return shuffled(baskets, random), {}


def table_with_blanks(random):
    """Independent columns. Some have blanks, and the first two have them in the same rows."""
    rows = random.integers(1000, 5000)
    blank = random.random((8, rows)) < random.choice([0, 0, 0.1, 0.3, 0.6], (8, 1))
    blank[:2] = random.random(rows) < 0.3
    columns = {}
    for number, gaps in enumerate(blank):
        values = list("abcde")[: random.integers(2, 6)]
        drawn = random.choice(values, rows, p=random.dirichlet(np.full(len(values), 4)))
        columns[f"q{number}"] = pl.Series(drawn).scatter(np.flatnonzero(gaps), None)
    return pl.DataFrame(columns), {"layout": "table"}


def table_as_baskets(random):
    """Such a table, written as baskets of `column=value` items."""
    rows = table_with_blanks(random)[0].iter_rows(named=True)
    return [[f"{name}={value}" for name, value in row.items() if value] for row in rows], {}


def exclusive_items(random):
    """At most one brand of each of 8 products, which are bought independently."""
    baskets = random.integers(1000, 3000)
    bought = random.random((baskets, 8)) < random.choice([0.3, 0.7, 1], 8)
    brands = random.integers(4, size=(baskets, 8)) + 4 * np.arange(8)
    return [row[kept].tolist() for row, kept in zip(brands, bought, strict=True)], {}


def items_that_follow_size(random):
    """Each shopper has an appetite, and takes every item with a chance in proportion to it."""
    appetites = random.beta(1.2, 5, (random.integers(1000, 3000), 1))
    held = random.random((len(appetites), 30)) < appetites * random.uniform(0.2, 1, 30)
    return [np.flatnonzero(row).tolist() for row in held], {}


def shared_seasons(random):
    """Orders in which some items sell in the same weeks, and independently within them."""
    return Shop(random).with_seasons().lines(), ORDER_ROLES


def a_few_reorder(random):
    """Orders in which a few customers have a standing order, and nothing else goes together."""
    return Shop(random).with_standing_orders().lines(), ORDER_ROLES


def all_have_habits(random):
    """Orders in which every customer has favourites of their own, drawn independently."""
    return Shop(random).with_habits().lines(), ORDER_ROLES


# Each makes baskets with no associations, and the options to read them with.
STRUCTURELESS = {
    "shuffled baskets": shuffled_shop,
    "tables with blanks": table_with_blanks,
    "such tables as `column=value` baskets": table_as_baskets,
    "items that exclude each other": exclusive_items,
    "items that follow basket size": items_that_follow_size,
    "items that share a season": shared_seasons,
    "a few customers who reorder": a_few_reorder,
    "every customer with habits": all_have_habits,
}


def false_rules(kind, files):
    """How many rules each of so many files of this kind gives."""
    made = (STRUCTURELESS[kind](np.random.default_rng(seed)) for seed in range(files))
    return [len(bateia.rules(baskets, **options)) for baskets, options in made]


def structureless(files=100):
    header("baskets with no associations", "files with any rule", "most rules in one")
    for kind in STRUCTURELESS:
        false = false_rules(kind, files)
        row(kind, f"{np.count_nonzero(false)} of {files}", max(false))


def planted_rules(files=100):
    """How often a real pair is found among seasons and standing orders, and with what trend."""
    trends = {course: [] for course in Shop.COURSES}
    for seed in range(files):
        shop = Shop(np.random.default_rng(seed)).with_seasons().with_standing_orders()
        pairs = {shop.plant(course): course for course in trends}
        table = bateia.rules(shop.lines(), **ORDER_ROLES).table
        for left, right, trend in table.select("antecedent", "consequent", "trend").rows():
            if course := pairs.get(frozenset(left + right)):
                trends[course].append(trend)
    header("planted pair", "found", "with that trend")
    for course, found in trends.items():
        row(course, f"{len(found)} of {files}", found.count(course))


def main():
    # Timed first: a child's peak memory starts from its parent's.
    header("`bateia rules`, no options", "first time, s", "compiled, s", "peak MB")
    for name, (options, _) in FILES.items():
        flags = [word for flag, value in options.items() for word in (f"--{flag}", value)]
        row(name, *timed(["rules", data_file(f"baskets/{name}"), *flags]))
    print()
    structureless()
    print()
    planted_rules()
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

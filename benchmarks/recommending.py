"""Hit rate at 5 beside best sellers and EASE, and the time to fit and to recommend.

Every fifth basket of a file is a test, in which one item, fixed by its position, is hidden.
Then the offers for next orders are tested on later orders, beside two baselines.
"""

import time

import numpy as np
import polars as pl
from scipy import linalg, sparse

import bateia
from bateia.tables.baskets.loading import BasketReading, load_baskets
from benchmarks.harness import data_file, header, row

FILES = {
    "groceries.csv": {},
    "online-retail.csv.gz": {"basket": "InvoiceNo", "item": "StockCode", "quantity": "Quantity"},
    "retail.dat.gz": {},
}
OFFERS = 5
EASE_RIDGES = (30, 100, 300, 1000, 3000)
# EASE inverts a dense matrix of all pairs, so it is given the commonest items.
EASE_ITEMS = 8000
RECENT_DAYS = 30


def baskets_of(name):
    coded = load_baskets(
        data_file(f"baskets/{name}"), BasketReading(**FILES[name]), bateia.Limits()
    )
    items = coded.vocabulary.names.cast(str).to_numpy()[coded.items]
    return [sorted(set(basket)) for basket in np.split(items, coded.bounds[1:-1])]


def split(baskets):
    seen = [basket for index, basket in enumerate(baskets) if index % 5]
    tests = [(basket, at % len(basket)) for at, basket in enumerate(baskets[::5]) if basket[1:]]
    shown = [basket[:at] + basket[at + 1 :] for basket, at in tests]
    return seen, shown, [basket[at] for basket, at in tests]


def hit_rate(offers, hidden):
    return 100 * np.mean([item in offered for offered, item in zip(offers, hidden, strict=True)])


def one_hot(baskets, names):
    column = {name: at for at, name in enumerate(names)}
    cells = [(at, column[x]) for at, basket in enumerate(baskets) for x in basket if x in column]
    return sparse.csr_array((np.ones(len(cells)), np.transpose(cells)), (len(baskets), len(names)))


def ease_offers(seen, shown, names):
    """The offers under each ridge."""
    history, queries = one_hot(seen, names), one_hot(shown, names)
    gram = history.T @ history
    for ridge in EASE_RIDGES:
        inverse = linalg.inv((gram + ridge * sparse.eye_array(len(names))).toarray(), True)
        inverse /= -inverse.diagonal()
        offers = []
        for first in range(0, len(shown), 1000):
            block = queries[first : first + 1000]
            scores = block @ inverse
            scores[block.nonzero()] = -np.inf
            offers.extend(names[np.argpartition(-scores, OFFERS)[:, :OFFERS]])
        yield offers


def basket_offers():
    header("file", "best sellers", "EASE, best ridge", "Bateia", "scorer", "fit, s", "offer, ms")
    bateia.recommender(baskets_of("groceries.csv"))
    for name in FILES:
        seen, shown, hidden = split(baskets_of(name))
        start = time.perf_counter()
        model = bateia.recommender(seen)
        fitted = time.perf_counter()
        ours = [[offer.item for offer in model.recommend(basket, OFFERS)] for basket in shown]
        each = (time.perf_counter() - fitted) / len(shown)

        names, sales = np.unique(np.concatenate(seen), return_counts=True)
        names = names[np.argsort(-sales, kind="stable")]
        sellers = [
            [item for item in names[: len(basket) + OFFERS] if item not in basket][:OFFERS]
            for basket in shown
        ]
        ease = max(
            hit_rate(offers, hidden) for offers in ease_offers(seen, shown, names[:EASE_ITEMS])
        )
        rates = (
            f"{rate:.2f}" for rate in (hit_rate(sellers, hidden), ease, hit_rate(ours, hidden))
        )
        row(name, *rates, model.evaluation["scorer"], f"{fitted - start:.1f}", f"{1000 * each:.2f}")


def retail_lines():
    """Online Retail's sold lines that have a customer, with times in days, and 1 October 2011."""
    lines = pl.read_csv(
        data_file("baskets/online-retail.csv.gz"), infer_schema=False, null_values="NA"
    )
    lines = lines.filter(pl.col("Quantity").cast(int) > 0).select(
        order="InvoiceNo",
        customer="CustomerID",
        item=pl.col("StockCode").str.to_uppercase(),
        day=pl.col("InvoiceDate").str.to_datetime().dt.epoch("s") / 86400,
    )
    return lines.drop_nulls(), np.datetime64("2011-10-01").astype(int)


def grocery_lines(customers=20_000, items=20_000, days=120, seed=0):
    """A synthetic grocer: few orders a customer, favourites, liked aisles and promotions."""
    random = np.random.default_rng(seed)
    owners = np.repeat(np.arange(customers), random.geometric(0.27, customers))
    dates = random.integers(days, size=len(owners))
    orders = np.repeat(np.arange(len(owners)), random.geometric(1 / 7, len(owners)))
    who, when = owners[orders], dates[orders]
    appeal = 1 / (np.arange(items) + 15)

    def popular(*shape):
        return random.choice(items, shape, p=appeal / appeal.sum())

    def one_of(table, rows):
        return table[rows, (random.geometric(0.25, len(rows)) - 1) % table.shape[1]]

    aisles = 200
    in_aisle = popular(len(who)) // aisles * aisles + one_of(popular(customers, 3) % aisles, who)
    sources = [
        one_of(popular(customers, 12), who),
        one_of(popular(days // 21 + 1, 12), when // 21),
        in_aisle % items,
        popular(len(who)),
    ]
    item = np.choose(random.choice(4, len(who), p=[0.16, 0.07, 0.2, 0.57]), sources)
    return pl.DataFrame({"order": orders, "customer": who, "item": item, "day": when})


def first_later_orders(lines, cut):
    """Part the lines before a day from the first later order of each customer who returns."""
    past, later = lines.filter(pl.col("day") < cut), lines.filter(pl.col("day") >= cut)
    first = later.sort("day", "order").filter(pl.col("order") == pl.first("order").over("customer"))
    return past, first.join(past, on="customer", how="semi")


def last_orders(lines):
    """Part each returning customer's last order from all the other lines."""
    is_last = pl.col("order") == pl.last("order").over("customer")
    is_tested = is_last & (pl.col("order").n_unique().over("customer") > 1)
    lines = lines.sort("day", "order")
    return lines.filter(~is_tested), lines.filter(is_tested)


def baseline_offers(past, customers, n):
    """Recent best sellers, and each customer's own most ordered items with ties to those."""
    pairs = past.unique(["order", "item"])
    is_recent = pl.col("day") > past["day"].max() - RECENT_DAYS
    sales = pairs.group_by("item").agg(sales=is_recent.sum()).sort("sales", "item", descending=True)
    sellers = customers.join(sales.head(n), how="cross")
    own = pairs.group_by("customer", "item").len().join(sales, on="item")
    both = pl.concat([own, sellers.with_columns(len=0)], how="diagonal_relaxed")
    ranked = both.sort("len", "sales", "item", descending=True)
    return sellers, ranked.unique(["customer", "item"], keep="first", maintain_order=True).group_by(
        "customer"
    ).head(n)


def next_order_row(name, past, future, n, measure):
    wanted = future.select("customer", "item").unique()
    sizes = wanted.group_by("customer").len()
    start = time.perf_counter()
    model = bateia.recommender(past, basket="order", item="item", customer="customer", time="day")
    ours = model.next_order(n=n)
    seconds = time.perf_counter() - start

    def score(offers):
        hits = wanted.join(offers, on=["customer", "item"], how="semi").join(sizes, on="customer")
        found = len(hits) / n if measure == "precision" else (1 / hits["len"]).sum()
        return f"{100 * found / len(sizes):.2f}"

    scores = map(score, [*baseline_offers(past, sizes.select("customer"), n), ours])
    served = model.to_dict()["next_order"]["evaluation"]["served"]
    row(name, f"{measure} at {n}", len(sizes), *scores, served, f"{seconds:.1f}")


def next_orders():
    header("data", "%", "customers", "best sellers", "own most ordered", "Bateia", "served", "s")
    next_order_row("Online Retail", *first_later_orders(*retail_lines()), 5, "precision")
    grocer = grocery_lines()
    next_order_row("synthetic grocer, from day 100", *first_later_orders(grocer, 100), 10, "recall")
    next_order_row("synthetic grocer, last orders", *last_orders(grocer), 10, "recall")


def main():
    basket_offers()
    print()
    next_orders()

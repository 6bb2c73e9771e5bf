"""Hit rate at 5 beside best sellers and EASE, and the time to fit and to recommend.

Every fifth basket of a file is a test, in which one item, fixed by its position, is hidden.
"""

import time

import numpy as np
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


def main():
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

"""Synthetic tables with no groups and orders with no rules, each a trap for some textbook test."""

import numpy as np
import polars as pl


def _correlated(random, shape):
    shared = random.normal(size=(shape[0], 2)) @ random.uniform(-1, 1, (2, shape[1]))
    return (shared + random.normal(0, 0.6, shape)) * 0.9


def _repeated(random, shape):
    """A fifth as many rows, as a join repeats them: five times each, or unevenly."""
    make = KINDS[random.choice(["Gaussian", "uniform", "skewed", "Likert", "counts"])]
    rows = make(random, (shape[0] // 5, shape[1]))
    copies = 5 if random.random() < 0.5 else random.geometric(1 / 5, len(rows))
    return random.permutation(np.repeat(rows, copies, axis=0))


def _with_yes_or_no(random, shape):
    """Correlated numbers, beside as many yes/no columns that go with nothing."""
    answers = random.random(shape) < random.uniform(0.2, 0.8, shape[1])
    return np.hstack([_correlated(random, shape), answers])


KINDS = {
    "uniform": lambda random, shape: random.random(shape),
    "Gaussian": lambda random, shape: random.normal(size=shape),
    "correlated": _correlated,
    "skewed": lambda random, shape: np.exp(_correlated(random, shape)),
    "Likert": lambda random, shape: np.clip(np.rint(3.3 + _correlated(random, shape)), 1, 5),
    "counts": lambda random, shape: random.poisson(random.uniform(0.5, 12, shape[1]), shape),
    "heavy tails": lambda random, shape: random.standard_t(3, shape),
    "numbers and yes/no": _with_yes_or_no,
    "repeated rows": _repeated,
}


def structureless(kind, rows, columns, seed):
    return KINDS[kind](np.random.default_rng([seed, rows, columns]), (rows, columns)).astype(float)


ORDER_ROLES = {"basket": "order", "item": "item", "customer": "customer", "time": "day"}


class Shop:
    """A year of orders of 40 unrelated items, from a shop that grows. Methods add to it."""

    COURSES = ("steady", "rising", "fading", "burst")

    def __init__(self, random):
        self.random, orders = random, random.integers(2000, 5000)
        self.days = (365 * random.random(orders) ** 0.8).astype(int)
        keenness = random.lognormal(0, 1, orders // 8)
        self.customers = random.choice(len(keenness), orders, p=keenness / keenness.sum())
        self.appetites = random.gamma(4, 0.25, orders)
        self.held = [self._drawn(random.uniform(0.02, 0.15)) for _ in range(40)]

    def with_seasons(self):
        """Add two seasons of 3 to 13 weeks, each with four items that hardly sell outside it."""
        for _ in range(2):
            rates = np.where(self._season(), 1, self.random.choice([0, 0.03]))
            self.held += [self._drawn(rates * self.random.uniform(0.2, 0.5)) for _ in range(4)]
        return self

    def with_standing_orders(self):
        """Add three sets of rare items, each in most orders of one to three keen customers."""
        keenest = np.argsort(-np.bincount(self.customers))[:20]
        for _ in range(3):
            theirs = np.isin(
                self.customers, self.random.choice(keenest, self.random.integers(1, 4))
            )
            self.held += [self._drawn(np.where(theirs, 0.9, 0.005)) for _ in range(3)]
        return self

    def with_habits(self):
        """Add 40 items that are each a favourite of one customer in twelve."""
        likes = self.random.random((40, self.customers.max() + 1)) < 1 / 12
        self.held += [self._drawn(np.where(own[self.customers], 0.7, 0.005)) for own in likes]
        return self

    def plant(self, course):
        """Add two items that do go together, with this course in time, and give them."""
        year = self.days / 365
        rates = {"steady": 0.05, "rising": 0.1 * year, "fading": 0.1 * (1 - year)}
        rate = 0.2 * self._season() if course == "burst" else rates[course]
        first = self._drawn(rate)
        self.held += [first, self._drawn(rate) | first & (self.random.random(len(first)) < 0.6)]
        return frozenset([len(self.held) - 2, len(self.held) - 1])

    def lines(self):
        items, orders = np.nonzero(self.held)
        days = np.datetime64("2025-01-01") + self.days[orders]
        return pl.DataFrame(
            {"order": orders, "item": items, "customer": self.customers[orders], "day": days}
        )

    def _drawn(self, rates):
        return self.random.random(len(self.days)) < rates * self.appetites

    def _season(self):
        return (self.days - self.random.integers(365)) % 365 < self.random.integers(21, 92)

"""Write the synthetic examples, all but store.csv and orders.csv, beside this file."""

import csv
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent

# Customers, then typical age, income, visits a month and spend a visit, then share who shop online.
KINDS = [
    (140, 27, 2600, 9, 35, 0.8),
    (110, 42, 5600, 4, 210, 0.4),
    (90, 66, 3300, 15, 55, 0.1),
    (60, 45, 12000, 2, 90, 0.6),
]
# Neighbourhoods, then typical income, residents per km², median age and shops per km², then the
# share that have a store of the chain and that store's typical monthly sales.
PLACES = [
    (90, 2300, 7500, 30, 25, 0.15, 70_000),
    (60, 5200, 4000, 41, 40, 0.3, 120_000),
    (40, 6500, 15000, 33, 220, 0.3, 260_000),
    (30, 14000, 2200, 47, 12, 0.3, 110_000),
]
# A coffee club's kinds of member: typical days since the last order, orders a year and spend on an
# order, then the share who cancel.
MEMBERS = [(14, 16, 60, 0.04), (150, 5, 50, 0.45), (25, 3, 40, 0.15), (10, 34, 190, 0.02)]
MEMBER_SHARES = [0.4, 0.3, 0.23, 0.07]
# A reason for a visit, how common it is, and the chance of each item.
VISITS = [
    (0.35, {"bread": 0.95, "butter": 0.5, "milk": 0.55, "ham": 0.15}),
    (0.25, {"coffee": 0.9, "cheese bread": 0.7, "juice": 0.15}),
    (0.15, {"bread": 0.85, "ham": 0.8, "cheese": 0.85}),
    (0.10, {"cake": 0.9, "candles": 0.45, "soda": 0.6}),
    (0.15, {"pastry": 0.8, "juice": 0.5, "soda": 0.25}),
]


def customers(random):
    rows = [
        [
            round(random.normal(age, 4)),
            round(income * random.lognormal(0, 0.13), -1),
            max(1, round(random.normal(visits, 1.3))),
            round(spend * random.lognormal(0, 0.16), 2),
            "online" if random.random() < online else "store",
        ]
        for count, age, income, visits, spend, online in KINDS
        for _ in range(count)
    ]
    random.shuffle(rows)
    for row in rows[5::80]:
        row[1] = ""
    header = ["customer_id", "age", "income", "visits", "spend", "channel"]
    return [header] + [[f"C{number:04}", *row] for number, row in enumerate(rows, 1)]


def neighbourhoods(random):
    rows = [
        [
            int(round(income * random.lognormal(0, 0.15), -1)),
            int(round(density * random.lognormal(0, 0.18), -1)),
            round(random.normal(age, 2)),
            round(shops * random.lognormal(0, 0.25)),
            int(round(sales * random.lognormal(0, 0.2), -3)) if random.random() < served else "",
        ]
        for count, income, density, age, shops, served, sales in PLACES
        for _ in range(count)
    ]
    random.shuffle(rows)
    header = ["neighbourhood", "income", "density", "median_age", "shops", "store_sales"]
    return [header] + [[f"N{number:03}", *row] for number, row in enumerate(rows, 1)]


def members(random, kinds, numbers):
    yield ["member_id", "recency", "orders", "revenue", "cancelled"]
    for kind, number in zip(kinds, numbers, strict=True):
        recency, usual_orders, spend, cancelling = MEMBERS[kind]
        orders = max(1, round(usual_orders * random.lognormal(0, 0.22)))
        yield [
            f"M{number:04}",
            round(recency * random.lognormal(0, 0.3)),
            orders,
            round(orders * spend * random.lognormal(0, 0.18), 2),
            "yes" if random.random() < cancelling else "no",
        ]


def members_in_may(random):
    return members(random, random.choice(4, 600, p=MEMBER_SHARES), range(1, 601))


def members_in_june(random):
    """The same members, of whom 20 left and a third of the regulars lapsed, and 40 new ones."""
    kinds = random.choice(4, 600, p=MEMBER_SHARES)
    kinds[(kinds == 0) & (random.random(600) < 1 / 3)] = 1
    return members(random, [*kinds[20:], *[2] * 40], range(21, 641))


def baskets(random):
    everything = sorted({item for _, items in VISITS for item in items})
    for reason in random.choice(len(VISITS), 600, p=[share for share, _ in VISITS]):
        chances = VISITS[reason][1]
        if basket := [item for item in everything if random.random() < chances.get(item, 0.03)]:
            yield basket


if __name__ == "__main__":
    for name, make in {
        "customers": customers,
        "neighbourhoods": neighbourhoods,
        "members-may": members_in_may,
        "members-june": members_in_june,
        "bakery": baskets,
    }.items():
        with open(HERE / f"{name}.csv", "w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(make(np.random.default_rng(0)))

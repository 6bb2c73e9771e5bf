"""Write orders.csv beside this file: a year of a synthetic shop for coffee, tea and baking."""

import csv
from datetime import date, timedelta
from pathlib import Path

import numpy as np

FIRST_DAY, DAYS = date(2025, 1, 1), 365

# Things that are bought together, with their prices.
RANGES = {
    "filter": {"Filter coffee 500 g": 9.5, "Paper filters": 3.2, "Glass dripper": 14.0},
    "espresso": {"Espresso beans 1 kg": 24.0, "Decaf beans 500 g": 14.5, "Descaler": 6.9},
    "tea": {"Green tea": 5.8, "Black tea": 4.9, "Tea strainer": 4.2},
    "biscuits": {"Butter biscuits": 3.6, "Ginger biscuits": 3.8, "Almond biscuits": 4.4},
    "baking": {"Bread flour 2 kg": 4.6, "Dried yeast": 1.9, "Proofing basket": 12.5},
    "jam": {"Strawberry jam": 4.5, "Guava jam": 4.8, "Orange marmalade": 4.3},
    "cups": {"Paper cups, 100": 8.0, "Cup lids, 100": 4.5, "Wooden stirrers": 2.4},
    "chocolate": {"Cocoa powder": 6.2, "Marshmallows": 2.8},
    "christmas": {"Panettone": 11.0, "Gift box": 5.5, "Mulling spices": 3.9},
    "matcha": {"Matcha 40 g": 13.0, "Bamboo whisk": 10.5},
}
SINGLES = {
    "Oat milk": 2.3,
    "Honey": 6.4,
    "Brown sugar": 2.1,
    "Cinnamon sticks": 2.9,
    "Vanilla syrup": 5.2,
    "Stoneware mug": 8.5,
    "Travel flask": 17.0,
    "Granola": 5.1,
    "Dark chocolate bar": 3.1,
    "Tea towel": 4.0,
    "Hand grinder": 29.0,
    "Milk jug": 9.0,
}
PRICES = {name: price for one in (*RANGES.values(), SINGLES) for name, price in one.items()}
CODES = {name: f"P{number}" for number, name in enumerate(PRICES, 101)}
# A range that often brings another into the order.
LEADS_TO = {"tea": "biscuits", "baking": "jam"}

# Customers, their orders a year, the days on which they may start and stop, the units of a line,
# and the ranges that they favour.
KINDS = [
    (30, 26, (0, 30), (360, 365), 5, ["espresso", "cups"]),
    (130, 10, (0, 60), (350, 365), 1, ["filter", "tea", "baking"]),
    (110, 12, (0, 40), (150, 250), 1, ["tea", "matcha", "filter"]),
    (110, 9, (290, 355), (364, 365), 1, ["chocolate", "filter", "biscuits"]),
    (120, 4, (0, 100), (101, 170), 1, ["jam", "biscuits", "baking"]),
]


def season(name, day):
    """How much more than usual a range sells on this day."""
    if name == "christmas":
        return 6.0 if day > 318 else 0.0
    return 2.2 * (1 - day / DAYS) ** 2 if name == "matcha" else 1.0


def order(random, day, favourites, habits):
    items = {name for name in SINGLES if random.random() < (0.55 if name in habits else 0.03)}
    liking = np.array([season(name, day) * (12 if name in favourites else 1) for name in RANGES])
    chosen = [random.choice(list(RANGES), p=liking / liking.sum())]
    chosen += [LEADS_TO[name] for name in chosen if name in LEADS_TO and random.random() < 0.2]
    for name in chosen:
        items |= {item for item in RANGES[name] if random.random() < 0.66}
    return sorted(items)


def orders(random):
    """Yield each order's day, customer and lines. One in 40 is partly sent back."""
    kinds = random.permutation(np.repeat(range(len(KINDS)), [kind[0] for kind in KINDS]))
    for number, kind in enumerate(kinds, 1):
        _, a_year, starts, stops, units, liked = KINDS[kind]
        first, last = random.integers(*starts), random.integers(*stops)
        later = random.poisson(a_year * random.lognormal(0, 0.25) * (last - first) / DAYS)
        favourites, habits = random.choice(liked, 2, replace=False), random.choice([*SINGLES], 1)
        for day in [first, *random.integers(first, last + 1, later)]:
            items = order(random, day, favourites, habits)
            lines = [(item, 1 + random.poisson(units - 0.8)) for item in items]
            yield day, f"C{number:03}", lines
            if lines and day < DAYS - 5 and random.random() < 1 / 40:
                yield day + 5, f"C{number:03}", [(lines[0][0], -1)]


def export(random):
    yield ["order_id", "date", "customer_id", "sku", "product", "quantity", "unit_price"]
    by_day = sorted((one for one in orders(random) if one[2]), key=lambda one: one[0])
    for number, (day, customer, lines) in enumerate(by_day, 1001):
        when = FIRST_DAY + timedelta(int(day))
        for item, units in lines:
            yield [number, when, customer, CODES[item], item, units, f"{PRICES[item]:.2f}"]


if __name__ == "__main__":
    with open(Path(__file__).with_name("orders.csv"), "w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(export(np.random.default_rng(0)))

"""The rules that the page's table searches and sorts."""

from functools import partial

import numpy as np

from bateia.models.rules import RuleModel
from bateia.report.baskets.columns import LEAST_RULE_BYTES, RuleSides, product_columns, rule_columns
from bateia.report.baskets.packing import Parcel, most_that_fit, packed


def listing_of(model: RuleModel, room: int) -> Parcel:
    """Pack all the rules, or the first that fit in `room` bytes."""
    pack = partial(_first_rules, model)
    return most_that_fit(pack(min(len(model.found), room // LEAST_RULE_BYTES)), pack, room)


def _first_rules(model: RuleModel, most: int) -> Parcel:
    found = model.found[:most]
    sides = RuleSides.of(found.rules)
    products = np.unique(sides.items)
    columns = packed(
        **product_columns(model.vocabulary, products),
        **rule_columns(found.rules, sides, products),
        **({"expected": found.tests.expected} if found.tests else {}),
        **found.of_orders,
    )
    return Parcel(columns, most)

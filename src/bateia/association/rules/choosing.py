"""Choose among rules that were found already: by their items, and by their measures."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from bateia.association.data.thresholds import exact
from bateia.association.mining.budget import ANY_SIZE
from bateia.association.rules.criteria import Side
from bateia.association.rules.findings import Findings
from bateia.association.rules.measures import FURTHER, TESTED, USUAL
from bateia.association.rules.query import Wanted, names_in, read_side
from bateia.errors import InputError
from bateia.runtime.arguments import one_of
from bateia.runtime.arrays import Flags, Floats, Ints
from bateia.tables.baskets.coding import Vocabulary
from bateia.text import Message

# Rules have these only if their order lines had the columns for them.
_OF_ORDERS = ("value", "customers")
_MEASURES = (*USUAL, *TESTED, *_OF_ORDERS, *FURTHER)
_SHARES = ("support", "antecedent_support", "confidence")


class Bound(NamedTuple):
    """The least or the most that a measure may be, inclusive."""

    measure: str
    is_least: bool
    limit: float


@dataclass(frozen=True)
class RuleFilter:
    """The items and the bounds that `Rules.filter` was given, checked."""

    antecedent: Side
    consequent: Side
    anywhere: list[tuple[int, ...]]
    """A rule must hold one item of each of these, on either side."""
    bounds: list[Bound]

    @property
    def measures(self) -> list[str]:
        return [bound.measure for bound in self.bounds]

    def admitted(self, found: Findings) -> Flags:
        """Flag the rules that meet every condition. An undefined measure meets no bound."""
        rules, lattice = found.rules, found.rules.lattice
        kept = np.ones(len(found), np.bool_)
        if not len(found):
            return kept
        kept &= self.antecedent.admitted(lattice)[rules.antecedents]
        kept &= self.consequent.admitted(lattice)[rules.consequents]
        for items in self.anywhere:
            kept &= lattice.folded(np.logical_or, np.isin(lattice.codes, items))[rules.wholes]
        for measure, is_least, limit in self.bounds:
            values = _column(found, measure)
            kept &= values >= limit if is_least else values <= limit
        return kept


def read_filter(
    item: Wanted,
    antecedent: Wanted,
    consequent: Wanted,
    bounds: Mapping[str, Any],
    vocabulary: Vocabulary,
) -> RuleFilter:
    """Check the arguments of `Rules.filter`. A bound of None is no bound."""
    each = [read_side("item", [name], ANY_SIZE, vocabulary) for name in names_in(item, vocabulary)]
    return RuleFilter(
        antecedent=read_side("antecedent", antecedent, ANY_SIZE, vocabulary),
        consequent=read_side("consequent", consequent, ANY_SIZE, vocabulary),
        anywhere=[one.allowed or one.required for one in each],
        bounds=[bound for name, value in bounds.items() if (bound := _read_bound(name, value))],
    )


def checked_order(by: object) -> str:
    """Give the name of a measure to sort by, or raise an error with the choices."""
    return one_of("sort", by, _MEASURES)


def require_measures(found: Findings, names: list[str]) -> None:
    """Refuse a measure that needs a column which the order lines were read without."""
    for name in names:
        if name in _OF_ORDERS and name not in found.usual_measures:
            key = "choosing.no_value" if name == "value" else "choosing.no_customers"
            raise InputError(Message(key))


def best_first(found: Findings, by: str) -> Ints:
    """Give the positions by falling measure, or rising p-value. Ties keep their order."""
    values = _column(found, by)
    return np.argsort(values if by == "p_value" else -values, kind="stable")


def _column(found: Findings, measure: str) -> Floats:
    return np.asarray(found.measured([measure])[measure], np.float64)


def _read_bound(name: str, value: Any) -> Bound | None:
    end, _, measure = name.partition("_")
    if end not in ("min", "max") or measure not in _MEASURES:
        raise InputError(Message("choosing.bound", name=name, measures=", ".join(_MEASURES)))
    if value is None:
        return None
    if measure in _SHARES or isinstance(value, str):
        value = exact(name, value, at_most=1 if measure in _SHARES else math.inf)
    if isinstance(value, bool) or not isinstance(value, Real) or math.isnan(value):
        raise InputError(Message("choosing.not_a_number", name=name, value=value))
    return Bound(measure, end == "min", float(value))

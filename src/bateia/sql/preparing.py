"""The columns of the prepared matrix, by the same operations in the same order as in Python."""

import numpy as np

from bateia.runtime.magnitudes import LARGEST
from bateia.sql.dates import days
from bateia.sql.nodes import (
    Node,
    Value,
    above,
    at_most,
    call,
    case,
    cast,
    is_null,
    minus,
    over,
    plus,
    times,
)
from bateia.sql.numbers import number
from bateia.sql.query import SqlQuery
from bateia.sql.words import position, step, ticks
from bateia.tables.preparing.features import CategoryFeature, NumericFeature, TickBoxFeature
from bateia.tables.preparing.preparation import Preparation
from bateia.tables.preparing.scaling import Scaling
from bateia.tables.surveys.raters import RowCentering

# PostgreSQL fails where a product underflows or overflows. So a value this far below its column's
# unit counts as 0, and none counts as more units than the square of which a float holds.
_NEGLIGIBLE = 1e-60
_FARTHEST = 1e145
# Under this power, subtracting 1 would leave fewer digits than the log has in common with it.
_LEAST_POWER = 1e-8
# Reading a column takes a few helper columns, and a step has room for only 1,664.
_READ_AT_ONCE = 100
_MOST_NAMED_DUMMIES = 500


class SqlRows:
    """Reads a table's cells as a model's features."""

    def __init__(self, query: SqlQuery, preparation: Preparation, dash: str) -> None:
        self._query, self._preparation, self._dash = query, preparation, dash
        self._columns_read = 0
        width = preparation.width
        self._is_narrow = width <= _MOST_NAMED_DUMMIES or query.engine.most_columns is None

    def value(self, feature: NumericFeature) -> Node:
        """Give the number, the days or the step, or null for a blank."""
        query = self._next_column()
        if feature.answers:
            found = step(query, feature.name, feature.answers)
        elif feature.is_date:
            found = days(query, feature)
        else:
            found = number(query, feature.name, self._preparation.decimal, self._dash, feature)
        return query.let("value", found)

    def position(self, feature: CategoryFeature) -> Node:
        return position(self._next_column(), feature, self._preparation.decimal, self._dash)

    def ticks(self, feature: TickBoxFeature) -> tuple[Node, list[Node]]:
        return ticks(self._next_column(), feature.name, feature.boxes)

    def matrix(self) -> list[Node]:
        """Give the prepared row. A number that `predict` would refuse is null."""
        centered = self._centered(self._preparation.centering)
        columns = []
        for feature in self._preparation.features:
            if isinstance(feature, CategoryFeature):
                columns += self._dummies(feature)
            elif isinstance(feature, TickBoxFeature):
                columns += self._options(feature)
            else:
                value = centered.get(feature.name) or filled(self.value(feature), feature.median)
                columns.append(self._scaled(value, feature))
        return columns

    def dummy(self, formula: Value) -> Node:
        """Name a column of 0 and 1 or the like, unless there are too many for a step."""
        column = cast(formula, "DOUBLE")
        return self._query.let("x", column) if self._is_narrow else column

    def _next_column(self) -> SqlQuery:
        self._columns_read += 1
        if self._columns_read % _READ_AT_ONCE == 0:
            self._query.wait()
        return self._query

    def _centered(self, centering: RowCentering | None) -> dict[str, Node]:
        if centering is None:
            return {}
        numeric = [one for one in self._preparation.features if isinstance(one, NumericFeature)]
        by_name = {feature.name: feature for feature in numeric}
        values = {name: self.value(by_name[name]) for name in centering.columns}
        total = plus(*(filled(value, 0.0) for value in values.values()))
        count = plus(*(case((is_null(value), 0), otherwise=1) for value in values.values()))
        mean = self._query.let("mean", over(total, self._query.engine.greatest(count, 1)))
        return {
            name: filled(minus(values[name], mean), fill)
            for name, fill in zip(centering.columns, centering.fills, strict=True)
        }

    def _scaled(self, value: Node, feature: NumericFeature) -> Node:
        query, scaling = self._query, feature.scaling
        value = query.let("filled", value)
        score = over(minus(self._reshaped(value, scaling), scaling.center), scaling.spread)
        clipped = bounded(query, score, scaling.clip or _FARTHEST)
        unit = min(scaling.log_unit or scaling.spread, feature.high - feature.low)
        at_zero = float(scaling.apply(np.zeros(1))[0]) * feature.weight
        size = call("ABS", value)
        scaled = case(
            (above(unit * _NEGLIGIBLE, size), at_zero),
            (at_most(size, LARGEST), times(clipped, feature.weight)),
        )
        return query.let("x", scaled)

    def _reshaped(self, value: Node, scaling: Scaling) -> Node:
        if scaling.log_unit is None:
            return value
        size = call("ABS", value) if scaling.signed else self._query.engine.greatest(value, 0.0)
        ratio = plus(1.0, over(size, scaling.log_unit))
        drawn_in = call("LN", ratio)
        if scaling.power > _LEAST_POWER:
            drawn_in = over(minus(call("POWER", ratio, scaling.power), 1.0), scaling.power)
        return times(call("SIGN", value), drawn_in) if scaling.signed else drawn_in

    def _dummies(self, feature: CategoryFeature) -> list[Node]:
        place, height = self.position(feature), feature.height
        return [
            self.dummy(case((at, height), (-1, share * height), otherwise=0.0, of=place))
            for at, share in enumerate(feature.shares)
        ]

    def _options(self, feature: TickBoxFeature) -> list[Node]:
        (is_blank, tests), height = self.ticks(feature), feature.tick * feature.weight
        return [
            self.dummy(case((is_blank, share * height), (is_ticked, height), otherwise=0.0))
            for is_ticked, share in zip(tests, feature.shares, strict=True)
        ]


def filled(value: Node, fill: float) -> Node:
    return call("COALESCE", value, float(fill))


def bounded(query: SqlQuery, value: Node, bound: float) -> Node:
    """Clip a value that is not null. Most databases would turn a null into the bound."""
    return query.engine.greatest(query.engine.least(value, float(bound)), -float(bound))

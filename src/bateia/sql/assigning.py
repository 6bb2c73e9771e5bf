"""A row's group, by each kind of predictor. A tie goes to the first, as it does in Python."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache

import numpy as np

from bateia.clustering.metric import directions
from bateia.clustering.mixture.encoding import FARTHEST
from bateia.clustering.mixture.predictor import Mixture
from bateia.clustering.predictors import Descent, Nearest
from bateia.clustering.tiles import MANHATTAN
from bateia.explanation.trees.tree import Condition, ThresholdRules
from bateia.models.groups import GroupModel
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.magnitudes import LARGEST
from bateia.runtime.workers import Workers
from bateia.sql.nodes import (
    Node,
    above,
    all_of,
    at_most,
    call,
    case,
    cast,
    equal,
    is_null,
    minus,
    negated,
    over,
    plus,
    times,
)
from bateia.sql.preparing import SqlRows, bounded, filled
from bateia.sql.query import SqlQuery
from bateia.tables.preparing.features import CategoryFeature, TickBoxFeature

# A smaller constant counts as 0, since PostgreSQL fails where a product underflows.
_SMALLEST = 1e-150


def predicted(query: SqlQuery, model: GroupModel) -> Node:
    """Give the group that the model's predictor would."""
    rows = SqlRows(query, model.preparation, model.dash)
    match model.predictor:
        case Mixture() as mixture:
            return _likeliest(query, rows, mixture)
        case Descent() as descent:
            return _descended(query, rows.matrix(), descent)
        case Nearest() as nearest if nearest.metric.name == "cosine":
            return _most_parallel(query, rows.matrix(), nearest)
        case Nearest() as nearest:
            return _nearest(query, rows.matrix(), nearest)
    raise TypeError(model.predictor)


def by_rules(query: SqlQuery, tree: ThresholdRules, model: GroupModel) -> Node:
    """Give the group of the rule that a row meets. Only the columns in the rules are read."""
    rows = SqlRows(query, model.preparation, model.dash)
    features = {feature.name: feature for feature in model.preparation.features}

    @cache
    def tester(column: str) -> Callable[[Condition], Node]:
        feature = features[column]
        if isinstance(feature, CategoryFeature):
            place, categories = rows.position(feature), feature.categories
            return lambda test: equal(place, categories.index(test.category))
        if isinstance(feature, TickBoxFeature):
            (is_blank, ticks), options = rows.ticks(feature), feature.boxes.options
            return lambda test: all_of(negated(is_blank), ticks[options.index(test.category)])
        value = filled(rows.value(feature), feature.median)
        value = query.let("filled", case((at_most(call("ABS", value), LARGEST), value)))
        return lambda test: above(value, float(test.threshold))

    def met(test: Condition) -> Node:
        found = tester(test.column)(test)
        return found if test.holds else negated(found)

    return case(*((all_of(*map(met, rule.conditions)), int(rule.cluster)) for rule in tree.rules))


def _nearest(query: SqlQuery, row: list[Node], predictor: Nearest) -> Node:
    metric = predictor.metric
    if metric.name == "gower":
        row = [over(column, float(metric.total_weight)) for column in row]
    distances = [_distance(row, point, metric.form) for point in metric.embed(predictor.points)]
    return _first_best(query, "distance", distances, query.engine.least, predictor.labels)


def _distance(row: list[Node], point: Floats, form: int | None = None) -> Node:
    """Manhattan's distance, or else the squared one."""
    gaps = [minus(column, at) for column, at in zip(row, _constants(point), strict=True)]
    return plus(*(call("ABS", gap) if form == MANHATTAN else times(gap, gap) for gap in gaps))


def _most_parallel(query: SqlQuery, row: list[Node], predictor: Nearest) -> Node:
    """A row's own length does not change which point has the largest cosine."""
    products = [
        plus(*map(times, row, _constants(direction[:-1])))
        for direction in directions(predictor.points)
    ]
    size = query.let("size", plus(*(call("ABS", column) for column in row)))
    of_zeros = int(predictor.assign(np.zeros((1, len(row))), Workers.inline())[0])
    best = _first_best(query, "cosine", products, query.engine.greatest, predictor.labels)
    return case((equal(size, 0), of_zeros), otherwise=best)


def _descended(query: SqlQuery, row: list[Node], predictor: Descent) -> Node:
    paths: list[list[Node]] = [[]]
    for parent, (first, second) in zip(predictor.parents, predictor.centers, strict=True):
        leaves = query.let("leaves", above(_distance(row, first), _distance(row, second)))
        paths.append([*paths[parent], leaves])
        paths[parent].append(negated(leaves))
    labels = predictor.labels.tolist()
    return case(*((all_of(*path), label) for path, label in zip(paths, labels, strict=True)))


def _likeliest(query: SqlQuery, rows: SqlRows, mixture: Mixture) -> Node:
    row, code = rows.matrix(), mixture.encoding
    features: list[Node] = [1.0]
    for at, center, spread in zip(code.number_columns, code.centers, code.spreads, strict=True):
        score = bounded(query, over(minus(row[at], center), spread), FARTHEST)
        features.append(query.let("z", case((negated(is_null(row[at])), score))))
    for at, sign, cut in zip(code.level_columns, code.signs, code.cuts, strict=True):
        features.append(rows.dummy(cast(above(times(row[at], sign), cut), "INT")))
    terms, coefficients = mixture.polynomial
    scores = []
    for own in coefficients:
        # Terms with the same first feature share its multiplication, which keeps the sums short.
        by_first = defaultdict(list)
        for first, second, coefficient in zip(*terms.tolist(), _constants(own), strict=True):
            by_first[first].append(times(coefficient, features[second]))
        scores.append(plus(*(times(features[at], plus(*some)) for at, some in by_first.items())))
    return _first_best(query, "score", scores, query.engine.greatest, mixture.labels)


def _first_best(
    query: SqlQuery, what: str, figures: list[Node], best: Callable[..., Node], labels: Codes
) -> Node:
    named = [query.let(what, figure) for figure in figures]
    return case(*zip(named, labels.tolist(), strict=True), of=query.let("best", best(*named)))


def _constants(values: Floats) -> list[float]:
    return [0.0 if abs(value) < _SMALLEST else value for value in values.tolist()]

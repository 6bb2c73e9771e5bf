"""`like=`: the settings that a refit takes from an earlier model."""

import math
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from bateia.clustering.methods import METHODS
from bateia.errors import InputError
from bateia.facts.groups import FitFacts, GroupFacts
from bateia.results.segmentation import Segmentation, facts_of
from bateia.runtime.arguments import AUTO, EUCLIDEAN
from bateia.runtime.limits import Limits
from bateia.tables.names import Names, resolve, split_at_commas
from bateia.tables.preparing.features import (
    CategoryFeature,
    Feature,
    NumericFeature,
    TickBoxFeature,
)
from bateia.tables.spelling import folded
from bateia.text import Message
from bateia.workflows.steps.preparing import ColumnOptions

Given = TypeVar("Given")


@dataclass(frozen=True)
class EarlierFit:
    """An earlier segmentation. Each method fills in what the caller left at its default."""

    groups: GroupFacts
    fit: FitFacts

    def method_and_k(self, method: Any, k: Any) -> tuple[Any, Any]:
        if method is AUTO:
            method = self.fit.method
        takes_k = all(one.takes_k for one in METHODS.values() if one.name == method)
        return method, self.groups.k if k is AUTO and takes_k else k

    def metric_and_covariance(self, method: Any, metric: str, covariance: str) -> tuple[str, str]:
        """These belong to the earlier method, so another method takes neither."""
        if method != self.fit.method:
            return metric, covariance
        return (
            self.groups.model.landmarks.metric.name if metric is EUCLIDEAN else metric,
            self.fit.covariance or covariance if covariance is AUTO else covariance,
        )

    def columns(self, given: ColumnOptions) -> ColumnOptions:
        """Treat the same columns in the same way, unless the caller chose the columns."""
        preparation, survey = self.groups.model.preparation, given.survey
        if given.scale is AUTO and self.groups.model.landmarks.metric.name != "gower":
            given = replace(given, scale=_scale_of(preparation.features))
        if given.columns is not None or survey is None:
            return given
        known = [step.column for step in preparation.steps]
        dropped = _among(given.exclude, known) + _among(given.outcome, known)
        features = [one for one in preparation.features if one.name not in dropped]
        categories = [one.name for one in features if isinstance(one, CategoryFeature)]
        separators = {
            one.name: one.boxes.separator for one in features if isinstance(one, TickBoxFeature)
        }
        orders = {
            one.name: one.answers.words
            for one in features
            if isinstance(one, NumericFeature) and one.answers and one.answers.is_the_users_own
        }
        ratings = preparation.centering.columns if preparation.centering else ()
        centered = [name for name in ratings if name not in dropped]
        redefined = {*(survey.ordered or ()), *(survey.multiple or ())}
        weights = {one.name: one.weight for one in features if one.weight != 1}
        return replace(
            given,
            columns=[one.name for one in features],
            categories=_or(given.categories, [one for one in categories if one not in redefined]),
            weights=_or(given.weights, weights),
            survey=replace(
                survey,
                ordered=survey.ordered or orders,
                multiple=survey.multiple or separators,
                center_rows=_or(survey.center_rows, centered),
            ),
        )


def earlier_fit(like: object, threads: int | None, limits: Limits) -> EarlierFit:
    """Open the segmentation that `like` is, or names."""
    if isinstance(like, str | os.PathLike):
        from bateia.workflows.loading import load  # it imports all of mining too

        like = load(like, threads=threads, limits=limits)
    if not isinstance(like, Segmentation):
        raise InputError(Message("like.not_groups", kind=type(like).__name__))
    return EarlierFit(*facts_of(like, in_full=False))


def _among(wanted: Names | None, known: list[str]) -> list[str]:
    """Find those of the columns meant that the earlier table had. The new one may have more."""
    if isinstance(wanted, str):
        wanted = split_at_commas(wanted, set(map(folded, known)))
    found = []
    for name in wanted if isinstance(wanted, Iterable) else [] if wanted is None else [wanted]:
        with suppress(InputError):
            found.append(resolve(name, known))
    return found


def _or(given: Given | None, earlier: Given) -> Given | None:
    return (earlier or None) if given is None else given


def _scale_of(features: list[Feature]) -> str:
    """Tell from the fitted numbers which `scale` made them, since a model does not say."""
    numbers = [one for one in features if isinstance(one, NumericFeature)]
    if not numbers or any(one.scaling.clip or one.scaling.two_valued for one in numbers):
        return "auto"
    if all((one.scaling.center, one.scaling.spread) == (0, 1) for one in numbers):
        return "none"
    if all(one.scaling.center == one.low for one in numbers):
        return "minmax"
    is_robust = all(math.isclose(one.scaling.center, one.median) for one in numbers)
    return "robust" if is_robust else "standard"

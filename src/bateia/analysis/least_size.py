"""Holding a fit to `min_size`, as counted on all the rows and not on a sample."""

from collections.abc import Callable
from dataclasses import replace

from bateia.analysis.fit import FitAnalysis
from bateia.errors import InputError
from bateia.runtime.workers import Workers
from bateia.selection.choice import SelectedFit
from bateia.text import Message


def with_least_size(
    fit: FitAnalysis, least: int, analysed: Callable[[SelectedFit], FitAnalysis], workers: Workers
) -> FitAnalysis:
    """Keep the fit if no group has under `least` rows, or else take the next that has none."""
    if (smallest := _smallest(fit)) >= least:
        return fit
    first = {"method": fit.method, "k": fit.partition.k, "smallest": smallest, "least": least}
    for choice in fit.selector.runners_up(fit.choice, workers):
        instead = Message("min_size.instead", method=choice.method.name, k=choice.partition.k)
        reason = Message("min_size.passed_over", instead=instead, **first)
        other = analysed(replace(choice, reason=reason))
        if _smallest(other) >= least:
            return other
    raise InputError(Message("min_size.unmet", **first))


def _smallest(fit: FitAnalysis) -> int:
    return int(min(fit.placement.all_rows.counts[1:], default=0))

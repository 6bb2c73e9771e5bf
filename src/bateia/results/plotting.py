"""Which plots apply to groups, and the work that each needs. It is done before any is drawn."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from bateia.analysis.elbow import elbow_of
from bateia.analysis.fit import FitAnalysis
from bateia.analysis.groups import GroupAnalysis, gathered
from bateia.analysis.maps import MapProjection
from bateia.analysis.pictures import tree_of
from bateia.clustering.methods import finds_its_own_k
from bateia.drawing.dendrogram import dendrogram
from bateia.facts.groups import FitFacts, GroupFacts
from bateia.facts.pictures import Elbow, scored_elbow
from bateia.plots import GROUP_KINDS, NothingToPlot, require_matplotlib
from bateia.runtime.arguments import one_of
from bateia.text import Message

if TYPE_CHECKING:
    from bateia.plots.slide import Painter

AnyGroups = GroupAnalysis | GroupFacts
AnyFit = FitAnalysis | FitFacts | None


def painter_of_groups(kind: str, groups: AnyGroups, fit: AnyFit) -> "Painter":
    """Prepare a plot of groups. `fit` is None for groups that Bateia did not fit."""
    one_of("kind", kind, GROUP_KINDS)
    require_matplotlib()
    from bateia.plots import groups as plots
    from bateia.plots import rows

    facts = gathered(GroupFacts, groups, in_full=False)
    if kind in ("importance", "silhouette") and facts.k < 2:
        raise NothingToPlot(Message("plot.one_group", kind=kind))
    match kind:
        case "profiles":
            return partial(plots.paint_profiles, facts=facts)
        case "importance":
            facts = replace(facts, importance=groups.importance)
            if not facts.weighs_features:
                return partial(plots.paint_explained, facts=facts)
            return partial(plots.paint_importance, facts=facts)
        case "outcomes":
            if facts.outcomes is None:
                raise NothingToPlot(Message("outcome.none"))
            return partial(plots.paint_outcomes, facts=facts, outcomes=facts.outcomes)
        case "elbow":
            return partial(rows.paint_elbow, facts=facts, elbow=_elbow(fit))
    if not isinstance(groups, GroupAnalysis):
        raise NothingToPlot(Message("plot.needs_rows", kind=kind))
    if kind == "map":
        return partial(rows.paint_map, facts=facts, found=MapProjection(groups.inputs).map([]))
    if kind == "silhouette":
        values, labels = groups.silhouettes, groups.inputs.labels[groups.sample.rows]
        return partial(rows.paint_silhouettes, facts=facts, values=values, labels=labels)
    if not isinstance(fit, FitAnalysis):
        raise NothingToPlot(Message("plot.not_fitted", kind=kind))
    if (top := dendrogram(tree := tree_of(fit), facts.k)) is None:
        raise NothingToPlot(Message("plot.no_branches"))
    return partial(rows.paint_dendrogram, facts=facts, tree=tree, top=top)


def _elbow(fit: AnyFit) -> Elbow:
    if fit is None:
        raise NothingToPlot(Message("plot.not_fitted", kind="elbow"))
    if finds_its_own_k(fit.method):
        raise NothingToPlot(Message("plot.own_k", method=fit.method))
    if isinstance(fit, FitAnalysis):
        return elbow_of(fit)
    if (saved := scored_elbow(fit.candidates, fit.method, None)) is None:
        raise NothingToPlot(Message("plot.needs_rows", kind="elbow"))
    return saved

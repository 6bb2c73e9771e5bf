"""The fits and projections that only a picture needs."""

from bateia.analysis.fit import FitAnalysis
from bateia.analysis.groups import GroupAnalysis
from bateia.analysis.maps import REFITTED_ROWS, MapProjection
from bateia.clustering.methods import default_tree_method
from bateia.clustering.rows import distinct_rows, sample_positions
from bateia.facts.groups import GroupFacts
from bateia.facts.pictures import GroupTree, Pictures
from bateia.runtime.arrays import Codes, Floats, frozen_floats
from bateia.runtime.workers import Workers
from bateia.selection.candidates import fit_each

# A judgement: enough rows for the top of a tree, which is all that is drawn.
_TREE_ROWS = 2_000


def pictures_of(groups: GroupAnalysis, fit: FitAnalysis | None, facts: GroupFacts) -> Pictures:
    """Work out what the map, the silhouette plot and the dendrogram show."""
    inputs, projection = groups.inputs, MapProjection(groups.inputs)
    rows = projection.rows_to_refit
    with Workers(groups.threads) as workers:
        others = _at_other_k(fit, rows, workers) if fit else []
        refits: list[tuple[Codes, str | None]] = [(labels, None) for labels in others]
        if facts.weighs_features:
            leader = facts.ranked[0].feature
            dropped = list(inputs.table.preparation.matrix_columns()[leader])
            refits.append((inputs.fit(rows, dropped, workers).labels, leader))
    tree = tree_of(fit) if fit else None
    labels = inputs.labels[groups.sample.rows]
    return Pictures(projection.map(refits), groups.silhouettes, labels, tree)


def _at_other_k(fit: FitAnalysis, rows: Floats, workers: Workers) -> list[Codes]:
    """Fit the coarser and finer views that were offered, and k's neighbours: three in all."""
    if not fit.choice.method.takes_k:
        return []
    k = fit.partition.k
    offered = [view["k"] for view in fit.alternatives.values() if view]
    near = [k + steps * max(1, k // 4) for steps in (-1, 1, 2, 3)]
    wanted = sorted([other for other in dict.fromkeys(offered + near) if other > 1][:3])
    most = min(distinct_rows(fit.config.metric.embed(rows), wanted[-1]), REFITTED_ROWS // 10)
    ks = [other for other in wanted if other <= most]
    return [found.labels for found in fit_each(fit.choice.fit, rows, ks, workers)]


def tree_of(fit: FitAnalysis) -> GroupTree:
    """Give the fit's own tree where it is at hand, or else one grown on a sample."""
    with Workers(fit.threads) as workers:
        return _tree(fit, workers)


def _tree(fit: FitAnalysis, workers: Workers) -> GroupTree:
    rows, labels = fit.table.rows, fit.partition.labels
    tree, method = fit.partition.hierarchy, fit.choice.method
    is_own = tree is not None and (tree.is_complete or len(rows) <= _TREE_ROWS)
    if not is_own:
        method = method if tree else default_tree_method(fit.config.metric.name)
        drawn = sample_positions(rows, _TREE_ROWS, fit.config.seed)
        tree = method.fitter(fit.config)(frozen_floats(rows[drawn]), 1, workers).hierarchy
        labels = labels[drawn]
    assert tree is not None
    merges = tree.linkage(workers)
    return GroupTree(merges, labels[tree.leaves], tree.least_group, method.name, is_own)

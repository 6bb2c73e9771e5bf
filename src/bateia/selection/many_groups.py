"""The search for dozens of compact groups, which are more than the vote looks for."""

from collections.abc import Callable, Sequence

from bateia.clustering.graph.neighbours import nearest_neighbours
from bateia.clustering.partition import group_means
from bateia.runtime.arrays import Codes
from bateia.runtime.workers import Workers
from bateia.selection.candidates import Candidate, Trials, best
from bateia.selection.consensus import boundaries

# The constants of this file are judgements. The steps are of about a fifth, and go only as far as
# leaves `_ROWS_A_GROUP` rows for each group.
MOST_GROUPS = 60
_STEPS = (15, 18, 22, 26, 31, 37, 44, 52, MOST_GROUPS)
_ROWS_A_GROUP = 20
# Groups are compact from this silhouette on.
_COMPACT = 0.4
# A silhouette with this share of another is nearly as good.
_NEARLY = 0.85
# The highest mean floor of the valleys between such groups. Touching bells had 0.5, and beads 0.6.
_DEEP = 0.55


def many_groups(
    usual: Sequence[Candidate],
    most: int,
    try_each: Callable[[Sequence[int]], list[Candidate]],
) -> Candidate | None:
    """Find a peak of the silhouette past the `usual` candidates, whose k rises, up to `most`."""
    last = usual[-1]
    most = min(most, len(last.labels) // _ROWS_A_GROUP)
    steps = sorted({min(k, most) for k in _STEPS})
    if most <= last.k or last.silhouette < _NEARLY * min(_COMPACT, best(usual).silhouette):
        return None
    peak = best([last, *try_each(steps)])
    low = max(k for k in [last.k, *steps] if k < max(peak.k, steps[0]))
    high = min((k for k in steps if k > peak.k), default=peak.k)
    if peak.silhouette >= _NEARLY * _COMPACT:
        peak = best([peak, *try_each([k for k in range(low + 1, high) if k != peak.k])])
    # A lower silhouette than at a k nearby means that whole groups were cut in two.
    nearby = best([tried for tried in usual if 2 * tried.k > last.k])
    return peak if peak.silhouette > max(_COMPACT, nearby.silhouette) else None


def has_deep_valleys(trials: Trials, labels: Codes, workers: Workers) -> bool:
    """Whether the rows thin out between each group and its closest.

    The silhouette also rises as long groups are cut into beads, and as the groups come to be the
    combinations of a few categories or ratings.
    """
    points = trials.metric.embed(trials.rows)
    neighbours = nearest_neighbours(points, boundaries.LINKS_A_ROW, trials.metric.form, workers)
    links = boundaries.link_counts(labels, neighbours.positions)
    others = boundaries.closest_groups(links, group_means(points, labels, len(links)))
    valleys = boundaries.valleys(boundaries.for_valleys(points), labels, others)
    return bool(valleys.floors.mean() < _DEEP)

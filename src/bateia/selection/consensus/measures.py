"""The measures on which every grouping is scored, whichever method made it.

`weights.toml` says what each one is.
"""

from dataclasses import dataclass

import numpy as np

from bateia.clustering.quality.agreement import adjusted_rands, agreement, contingency_tables
from bateia.clustering.quality.joint_silhouettes import joint_silhouettes
from bateia.runtime.arrays import Codes, Floats, Ints
from bateia.selection.consensus import boundaries
from bateia.selection.consensus.pool import NUMBERS_FOR, Entry, Pool

# The constants of this file are judgements. The weights were fitted with them, so a change to
# one needs `python -m benchmarks.chooser` to be run again.
_SILHOUETTE_ROWS = 800
# Added to a share of links before its logarithm is taken.
_FEW_LINKS = 0.002
# A few links at this rank are added, since a boundary that cuts none lies where rows are sparse.
_PSEUDO_LINKS, _SPARSE_RANK = 5, 0.8
# A boundary with a higher floor is flat. A valley counts from this many standard errors, and in
# full between groups with this share of the rows.
_FLAT_FLOOR = 0.8
_SURE = 1.5
_SIZEABLE = 0.05
# A boundary is partly one category's from this share of the squared distance on, and then wholly.
_ONE_CATEGORY = 0.5, 0.9


@dataclass(frozen=True)
class Measured:
    """Each measure of each grouping, and the adjusted Rand index between each two."""

    measures: dict[str, Floats]
    likeness: Floats
    has_categories: bool


def measure_entries(pool: Pool, entries: list[Entry]) -> Measured:
    """Measure groupings of the pool's rows."""
    groupings = np.stack([entry.labels for entry in entries])
    # Methods often agree exactly, and such groupings are measured once.
    keys = [_in_order_of_appearance(labels).tobytes() for labels in groupings]
    _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
    groupings = groupings[firsts]
    measurer = _Measurer(pool)
    each, valleys, others = zip(*pool.workers.map(measurer.measure, list(groupings)), strict=True)
    measures = {name: np.array([one[name] for one in each], float) for name in each[0]}

    shared, starts = contingency_tables(groupings)
    across = np.concatenate([own + start for own, start in zip(others, starts, strict=True)])
    joined = boundaries.Valleys(*map(np.concatenate, zip(*valleys, strict=True)))
    measures["missed_valley"] = _missed_valleys(shared, starts, joined, across, len(pool.rows))
    first = np.s_[:_SILHOUETTE_ROWS]
    silhouettes = joint_silhouettes(
        pool.rows[first], groupings[:, first], pool.workers, "euclidean"
    )
    measures["silhouette"] = silhouettes.mean(axis=1)
    likeness = adjusted_rands(shared, starts)[np.ix_(which, which)]
    measures = {name: values[which] for name, values in measures.items()}
    return Measured(measures, likeness, bool(measurer.categories))


class _Measurer:
    """Takes the measures that need only one grouping."""

    def __init__(self, pool: Pool) -> None:
        rows = pool.rows - pool.rows.mean(axis=0)
        self._rows = rows / np.sqrt(np.square(rows).mean())
        self._blurred = boundaries.for_valleys(pool.rows)
        self._neighbours = pool.neighbours.positions[:, : boundaries.LINKS_A_ROW]
        reaches = pool.neighbours.distances[:, : boundaries.LINKS_A_ROW].mean(axis=1)
        self._sparseness = reaches.argsort(kind="stable").argsort() / len(rows)
        placed = pool.config.layout.placed(rows.shape[1])
        self.categories = [columns for variable, columns in placed if variable.kind != "number"]
        self._mixtures, self._islands = pool.mixtures, pool.islands
        self._forms = {
            form: form if 0 < self._mixtures.numbers <= most else "diag"
            for form, most in NUMBERS_FOR.items()
        }
        self._one_group = self._mixtures.fit(np.zeros(len(rows), np.int32), self._forms["tied"], 1)

    def measure(self, labels: Codes) -> tuple[dict[str, float], boundaries.Valleys, Ints]:
        """Give the measures, the valley beside each group, and the group across that valley."""
        sizes = np.bincount(labels)
        shares = sizes / len(labels)
        means = (labels == np.arange(len(sizes))[:, None]) @ self._rows / sizes[:, None]
        links = boundaries.link_counts(labels, self._neighbours)
        others = boundaries.closest_groups(links, means)
        valleys = boundaries.valleys(self._blurred, labels, others)
        entropy = -shares @ np.log(shares)
        measures = {
            "between_variance": shares @ np.square(means).mean(axis=1),
            **self._of_links(labels, links, shares),
            **self._of_mixtures(labels),
            "mean_valley_floor": valleys.floors.mean(),
            "highest_valley_floor": valleys.floors.max(),
            "flat_boundaries": np.count_nonzero(valleys.floors > _FLAT_FLOOR),
            "category_boundaries": self._category_boundaries(np.square(means[others] - means)),
            "least_separation": np.log(valleys.separations.min() + 0.1),
            "islands_match": self._islands_match(labels),
            "size_entropy": entropy,
            "evenness": entropy / np.log(len(sizes)),
            "smallest_share": np.log(shares.min()),
            "log_k": np.log(len(sizes)),
            "two_groups": len(sizes) == 2,
        }
        return measures, valleys, others

    def _of_links(self, labels: Codes, links: Ints, shares: Floats) -> dict[str, float]:
        cut = np.count_nonzero(labels[self._neighbours] != labels[:, None], axis=1)
        crossing = cut.sum() / self._neighbours.size
        by_chance = 1 - shares @ shares
        worst = 1 - (np.diag(links) / links.sum(axis=1)).min()
        ranks = cut @ self._sparseness + _PSEUDO_LINKS * _SPARSE_RANK
        return {
            "cut_links": crossing,
            "cut_links_over_chance": np.log((crossing + _FEW_LINKS) / (by_chance + _FEW_LINKS)),
            "worst_cut_links": np.log(worst + _FEW_LINKS),
            "sparseness_at_cuts": ranks / (cut.sum() + _PSEUDO_LINKS),
        }

    def _of_mixtures(self, labels: Codes) -> dict[str, float]:
        forms = (*self._forms.values(), "diag")
        fits = {form: self._mixtures.fit(labels, form, 1) for form in set(forms)}
        tied, full, diagonal = (fits[form] for form in forms)
        return {
            "tied_icl": np.arcsinh((tied.icl - self._one_group.icl) / len(labels)),
            "full_entropy": full.entropy,
            "diagonal_entropy": diagonal.entropy,
        }

    def _category_boundaries(self, gaps: Floats) -> float:
        """Count the groups that only one category parts from their closest.

        Any category splits any group cleanly, so such a boundary is no finding. `gaps` are the
        squared gaps between the two means, by column.
        """
        parts = [gaps[:, columns].sum(axis=1) for columns in self.categories]
        shares = np.max(parts, axis=0, initial=0) / np.maximum(gaps.sum(axis=1), 1e-12)
        return float(np.interp(shares, _ONE_CATEGORY, (0, 1)).sum())

    def _islands_match(self, labels: Codes) -> float:
        if self._islands is None:
            return 0.0
        on_an_island = self._islands.labels >= 0
        return agreement(self._islands.labels[on_an_island], labels[on_an_island])


def _missed_valleys(
    shared: Floats, starts: Ints, valleys: boundaries.Valleys, others: Ints, rows: int
) -> Floats:
    """For each grouping, the deepest valley that another one found and that it leaves in a group.

    `valleys` and `others` have an item for each row of `shared`, a group of some grouping.
    """
    sizes = np.diag(shared)
    spread = shared / sizes[:, None]
    together = np.add.reduceat(spread * spread[others], starts, axis=1)
    weights = np.minimum(1, np.minimum(sizes, sizes[others]) / (_SIZEABLE * rows))
    depths = (1 - valleys.floors) * (valleys.sureness > _SURE) * weights
    return np.asarray((np.square(together) * depths[:, None]).max(axis=0))


def _in_order_of_appearance(labels: Codes) -> Codes:
    """Number the groups from 1 as they first appear, so that equal groupings get equal labels."""
    _, firsts = np.unique(labels, return_index=True)
    return np.asarray((1 + firsts.argsort().argsort())[labels], np.int32)

"""The groupings that take part in the vote: several methods, each at several values of k."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from bateia.clustering.base import FitConfig, Method
from bateia.clustering.graph.genie import GENIE
from bateia.clustering.graph.neighbours import Neighbours, nearest_neighbours
from bateia.clustering.graph.spectral import NEIGHBOURS, SPECTRAL, spectral_embedding
from bateia.clustering.hierarchy.single import SINGLE
from bateia.clustering.hierarchy.trees import Tree
from bateia.clustering.hierarchy.ward import WARD
from bateia.clustering.kmeans.fitting import KMEANS
from bateia.clustering.mixture.em import MixtureRows
from bateia.clustering.mixture.fitting import MIXTURE, covariances_to_try, short_fit, whitened_start
from bateia.clustering.mixture.forms import COVARIANCE_FORMS
from bateia.clustering.mixture.predictor import Mixture
from bateia.clustering.partition import Partition
from bateia.clustering.rows import distinct_rows
from bateia.runtime.arrays import Codes, Floats
from bateia.runtime.workers import Workers
from bateia.selection.candidates import fit_each
from bateia.selection.structure import islands
from bateia.text import Message

# Judgements of how long a user will wait. Narrow rows are quick, and thin shapes need many.
_ROWS, _NARROW_ROWS, _QUICK_COLUMNS = 2_000, 3_000, 4
_MOST_GROUPS, _ROWS_A_GROUP = 12, 5
# Judgements: past these many numbers, a form of covariance takes longer than all the rest.
NUMBERS_FOR = {"tied": 100, "full": 40}


def pool_rows(columns: int) -> int:
    """The most rows that a pool takes of a matrix with this many columns."""
    return _NARROW_ROWS if columns <= _QUICK_COLUMNS else _ROWS


def pool_ks(rows: int) -> range:
    """The values of k that a pool tries in a table of this many rows."""
    return range(2, min(_MOST_GROUPS, rows // _ROWS_A_GROUP) + 1)


def _single_past_strays(config: FitConfig, rows: Floats, k: int, workers: Workers) -> Partition:
    """Cut the single-linkage tree, passing over branches too small to be islands."""
    tree = SINGLE.fit(config, rows, 1, workers).hierarchy
    assert isinstance(tree, Tree)
    return replace(tree, least_group=islands.least_island(len(tree.leaves))).cut(k, workers)


ISLANDS = replace(SINGLE, fit=_single_past_strays)
# These follow chains of near rows, so their groups may have any shape.
CHAINING = (ISLANDS, GENIE, SPECTRAL)
# The plainest first. Of equal groupings, the one by the earlier method wins.
MAY_WIN = (KMEANS, MIXTURE, *CHAINING)
_ALWAYS_TRIED = (*MAY_WIN, WARD)


@dataclass(frozen=True, eq=False)
class Entry:
    """One grouping of the pool's rows, with its parameters if it is a mixture's."""

    method: Method
    labels: Codes
    mixture: Mixture | None = None

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1


@dataclass(frozen=True)
class Pool:
    """Rows in random order, with what the methods and the measures share."""

    rows: Floats
    config: FitConfig
    workers: Workers

    @cached_property
    def neighbours(self) -> Neighbours:
        return nearest_neighbours(self.rows, NEIGHBOURS, self.config.metric.form, self.workers)

    @cached_property
    def mixtures(self) -> MixtureRows:
        return MixtureRows(self.rows, self.config.layout)

    @cached_property
    def islands(self) -> islands.Islands | None:
        """The parts that empty space leaves, if it is wide enough to matter."""
        found = islands.find_islands(self.rows, 0, self.workers)
        return found if found.score >= islands.USABLE else None

    def entries(self, ks: Sequence[int], also: Sequence[Method] = ()) -> list[Entry]:
        """Group the rows at each k, by the usual methods and by those in `also`."""
        rows, config, workers = self.rows, self.config, self.workers
        embedding = spectral_embedding(rows, self.neighbours, ks[-1], config.metric.form, workers)
        mixtures, forms = self.mixtures, self._forms()

        def at(k: int) -> Iterator[Entry]:
            starts = [
                KMEANS.fit(config, rows, k, workers).labels,
                embedding.labels(k, config.seed, workers),
            ]
            yield from map(Entry, (KMEANS, SPECTRAL), starts)
            slanted = whitened_start(rows, k, config.seed, workers)
            for form in forms:
                own = starts + slanted if COVARIANCE_FORMS[form].correlated else starts
                if (fit := short_fit(mixtures, own, form, workers)).k == k:
                    yield Entry(MIXTURE, fit.labels, fit.predictor)

        label = Message("progress.comparing")
        found = [one for some in workers.map(lambda k: list(at(k)), ks, label) for one in some]
        for method in (GENIE, WARD, *(one for one in also if one not in _ALWAYS_TRIED)):
            fits = fit_each(method.fitter(config), rows, ks, workers)
            found += [Entry(method, partition.labels) for partition in fits]
        if self.islands and (k := self.islands.k) in ks and distinct_rows(rows, k) == k:
            found.append(Entry(ISLANDS, ISLANDS.fit(config, rows, k, workers).labels))
        places = {method: place for place, method in enumerate(MAY_WIN)}
        return sorted(found, key=lambda entry: places.get(entry.method, len(places)))

    def _forms(self) -> list[str]:
        """The forms of covariance to try. With under two numbers, correlations mean nothing."""
        numbers = self.mixtures.numbers
        if self.config.covariance != "auto" or not numbers:
            return covariances_to_try(self.config, numbers)
        correlated = [form for form, most in NUMBERS_FOR.items() if 1 < numbers <= most]
        return ["tied-diag", "diag", *correlated]

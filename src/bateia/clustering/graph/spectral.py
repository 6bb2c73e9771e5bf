"""Spectral clustering (Ng, Jordan and Weiss, 2002) with Zelnik-Manor and Perona's local scales.

Each row is linked to its nearest neighbours. The leading eigenvectors of that graph place rows
that are well linked close together, whatever the shape of their group, and k-means parts them.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from bateia.clustering.base import FitConfig, Method
from bateia.clustering.graph.eigenvectors import leading_eigenvectors
from bateia.clustering.graph.neighbours import Neighbours, nearest_neighbours
from bateia.clustering.graph.spanning import spanning_tree
from bateia.clustering.hierarchy import linkage
from bateia.clustering.kmeans.fitting import best_of_restarts
from bateia.clustering.partition import Partition
from bateia.clustering.predictors import Nearest
from bateia.clustering.rows import require_distinct_rows, sample_positions
from bateia.runtime.arrays import Codes, Floats, Ints, frozen_floats
from bateia.runtime.workers import Workers

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Found by experiment on tables and shapes with known groups.
NEIGHBOURS = 15
# A row's scale is its distance to this neighbour, as in Zelnik-Manor and Perona's paper.
_SCALE_NEIGHBOUR = 7
# A judgement: no link weighs less than exp(-20), so that an outlier still follows its neighbours.
_LARGEST_EXPONENT = 20.0
# A judgement: groups lie well apart in the embedding, so k-means needs few starts.
_STARTS = 4


@dataclass(frozen=True)
class SpectralEmbedding:
    """The leading eigenvectors of the graph, in which equal rows are a single node."""

    nodes: Ints
    """Each row's node."""
    components: Codes
    """Each node's connected component."""
    component_tree: Floats
    """Single linkage of the components, in SciPy's format."""
    vectors: Floats
    """A row for each node. It has no columns if the components alone make enough groups."""

    def labels(self, k: int, seed: int, workers: Workers) -> Codes:
        """Part the rows into exactly k groups, for any k up to the one it was made for."""
        if k <= len(self.component_tree) + 1:
            # Every component has the eigenvalue 1, so the graph does not say which to join.
            return linkage.cut(self.component_tree, k)[self.components][self.nodes]
        leading = self.vectors[:, :k]
        directions = leading / np.linalg.norm(leading, axis=1, keepdims=True)
        config = FitConfig(restarts=_STARTS, seed=seed, breathing=False)
        return best_of_restarts(frozen_floats(directions[self.nodes]), k, config, workers).labels


def spectral_embedding(
    points: Floats, neighbours: Neighbours, most_k: int, form: int, workers: Workers
) -> SpectralEmbedding:
    """Embed points, given their `NEIGHBOURS` nearest, for any k up to `most_k`.

    There must be `most_k` different points.
    """
    from scipy.sparse import diags_array
    from scipy.sparse.csgraph import connected_components

    firsts, nodes, copies = np.unique(
        _first_copies(neighbours), return_inverse=True, return_counts=True
    )
    if len(firsts) < len(points):
        # Copies would fill each other's lists, and leave the graph in crumbs.
        points = frozen_floats(points[firsts])
        neighbours = nearest_neighbours(points, NEIGHBOURS, form, workers)
    graph = affinities(neighbours, copies)
    count, components = connected_components(graph, directed=False)
    vectors = np.empty((len(points), 0))
    if count < most_k:
        roots = np.sqrt(graph.sum(axis=1))
        known = (components[:, None] == np.arange(count)) * roots[:, None]
        known /= np.linalg.norm(known, axis=0)
        normalised = (diags_array(1 / roots) @ graph @ diags_array(1 / roots)).tocsr()
        others = leading_eigenvectors(normalised, known, most_k - count, workers)
        vectors = np.hstack([known, others])
    tree = _link_components(points, components, form, workers)
    return SpectralEmbedding(nodes, components, tree, vectors)


def affinities(neighbours: Neighbours, copies: Ints) -> "csr_array":
    """Weigh the link between two nodes of which either is a neighbour of the other.

    A node stands for `copies` equal rows, and a link for all the pairs of rows at its ends.
    """
    from scipy.sparse import csr_array, diags_array

    positions, apart = neighbours
    size, count = positions.shape
    scales = apart[:, :_SCALE_NEIGHBOUR].max(axis=1, initial=0)
    exponents = (apart / scales[:, None]) * (apart / scales[positions])
    weights = np.exp(-np.minimum(exponents, _LARGEST_EXPONENT))
    weights *= copies[:, None] * copies[positions]
    starts = np.arange(size + 1) * count
    directed = csr_array((weights.ravel(), positions.flatten(), starts), shape=(size, size))
    return (directed.maximum(directed.T) + diags_array(copies * (copies - 1.0))).tocsr()


def spectral(config: FitConfig, rows: Floats, k: int, workers: Workers) -> Partition:
    """Group all the rows, or a sample if they pass the limit. Others join their nearest row."""
    metric = config.metric
    embedded = metric.embed(rows)
    require_distinct_rows(embedded, k)
    fitted = sample_positions(embedded, config.limits.spectral_rows, config.seed, k)
    points = frozen_floats(embedded[fitted])
    neighbours = nearest_neighbours(points, NEIGHBOURS, metric.form, workers)
    embedding = spectral_embedding(points, neighbours, k, metric.form, workers)
    predictor = Nearest(rows[fitted], embedding.labels(k, config.seed, workers), metric)
    if len(fitted) == len(rows):
        return Partition(predictor.labels, predictor).by_size()
    return Partition(
        predictor.assign(rows, workers), predictor, searched_rows=len(fitted)
    ).by_size()


SPECTRAL = Method("spectral", spectral, row_limit="spectral_rows")


def _first_copies(neighbours: Neighbours) -> Ints:
    """The position of the first point that is equal to each point, which may be itself."""
    own = np.arange(len(neighbours.positions))[:, None]
    equal = np.where(neighbours.distances == 0, neighbours.positions, own)
    return np.asarray(np.hstack([own, equal]).min(axis=1))


def _link_components(points: Floats, components: Codes, form: int, workers: Workers) -> Floats:
    """Build the single-linkage tree of the components, from the gaps between their points."""
    if not components.any():
        return np.empty((0, 4))
    ends, lengths = spanning_tree(points, form, workers)
    pairs = components[ends].astype(np.int64)
    # SciPy's DisjointSet would do, but takes longer to import than a small table takes to fit.
    joined, bridges = np.arange(components.max() + 1), []
    for edge in np.flatnonzero(pairs[:, 0] != pairs[:, 1]):
        first, second = joined[pairs[edge]]
        if first != second:
            joined[joined == second] = first
            bridges.append(edge)
    return linkage.from_merges(pairs[bridges], lengths[bridges])

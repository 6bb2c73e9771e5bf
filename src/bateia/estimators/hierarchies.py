"""The hierarchies behind scikit-learn's interface."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, Self, cast

import numpy as np

from bateia.clustering.base import FitConfig, Method
from bateia.clustering.hierarchy import linkage
from bateia.clustering.hierarchy.stored_matrix import matrix_linkage
from bateia.clustering.hierarchy.trees import Tree
from bateia.clustering.hierarchy.ward import WARD
from bateia.clustering.methods import METHODS
from bateia.clustering.partition import Hierarchy
from bateia.clustering.rows import distinct_rows
from bateia.errors import InputError
from bateia.estimators.base import MethodEstimator
from bateia.runtime.arguments import not_negative, one_of, whole_number
from bateia.runtime.limits import Limits
from bateia.runtime.randomness import RandomState, random_seed
from bateia.runtime.workers import Workers
from bateia.text import Message

# Heights this close, as a share of their size, differ by rounding alone.
_TIE = 1e-12


class _TreeEstimator(MethodEstimator, ABC):
    """An estimator that builds a whole tree, and cuts it at a number of groups or at a height."""

    n_clusters: int | None
    distance_threshold: float | None
    random_state: RandomState

    def fit(self, X: Any, y: Any = None) -> Self:
        """Build the tree, and cut it.

        Args:
            X: The rows: an array, a table or a sparse matrix of finite numbers.
                With `metric="precomputed"`, the square matrix of their distances.
            y: Ignored. It is there for scikit-learn's pipelines.

        Returns:
            The estimator, fitted.

        Raises:
            InputError: If an argument or `X` is not valid, if not exactly one of `n_clusters` and
                `distance_threshold` is given, or if the tree has fewer rows than `n_clusters`.
            LimitError: If a sparse `X` is too large to be made dense.

        Examples:
            >>> from bateia.estimators import AgglomerativeClustering
            >>> rows = [[0, 0], [0, 2], [2, 0], [10, 10], [10, 12]]
            >>> AgglomerativeClustering(None, distance_threshold=5).fit(rows).n_clusters_
            2
        """
        method = METHODS[self._method()]
        if (self.n_clusters is None) == (self.distance_threshold is None):
            raise InputError(Message("estimators.k_or_threshold"))
        if self.n_clusters is None:
            not_negative("distance_threshold", self.distance_threshold)
        else:
            whole_number("n_clusters", self.n_clusters)
        with Workers() as workers:
            if self._precomputed:
                self._fit_distances(method, X, workers)
            else:
                self._fit_rows(method, X, workers)
        self.n_clusters_ = self._group_count()
        self.n_leaves_ = len(self.linkage_) + 1
        self.n_connected_components_ = 1
        self.children_ = self.linkage_[:, :2].astype(np.intp)
        self.distances_ = self.linkage_[:, 2]
        return self

    @abstractmethod
    def _method(self) -> str:
        """The name that `bateia.cluster` gives to this tree."""

    def _fit_rows(self, method: Method, X: Any, workers: Workers) -> None:
        """Build the tree from rows, and cut it."""
        rows = self._rows(X, reset=True)
        config = FitConfig(seed=random_seed(self.random_state))
        distinct = distinct_rows(self._metric().embed(rows), int(self.n_clusters or 1))
        partition = self._run(method, rows, distinct, config, workers)
        tree = cast(Hierarchy, partition.hierarchy)
        if method is WARD:
            tree = self._with_ties_as_in_scipy(cast(Tree, tree), workers)
        self.linkage_ = tree.linkage(workers)
        if (k := self._group_count()) != partition.k or tree is not partition.hierarchy:
            partition = tree.cut_through_copies(k, workers)
        self._keep(partition)

    def _with_ties_as_in_scipy(self, tree: Tree, workers: Workers) -> Tree:
        """Ward's tree, built again by SciPy if heights tie with each other or with the threshold.

        Rounding settles such ties, so only scikit-learn's own arithmetic gives its groups.
        """
        heights = np.sort(np.append(tree.merges[:, 2], self.distance_threshold or []))
        tied = np.isclose(heights[:-1], heights[1:], rtol=_TIE, atol=0).any()
        if not tied or len(tree.leaves) > (self.limits or Limits()).matrix_rows:
            return tree
        merges = matrix_linkage("ward", tree.rows[tree.leaves], tree.metric.form, workers)
        return replace(tree, merges=merges)

    def _fit_distances(self, method: Method, X: Any, workers: Workers) -> None:
        """Build the tree from a square matrix of distances, and cut it."""
        if method.link_distances is None:
            raise InputError(
                Message("groups.needs_euclidean", method=method.name, metric=self.metric)
            )
        self.linkage_ = method.link_distances(self._distances(X, reset=True), workers)
        labels = linkage.cut(self.linkage_, self._group_count())
        self._keep_precomputed(labels, np.arange(len(labels)), labels)

    def _group_count(self) -> int:
        """Count the groups to cut the tree into, by `distance_threshold` or `n_clusters`."""
        if self.distance_threshold is not None:
            return 1 + int(np.count_nonzero(self.linkage_[:, 2] >= self.distance_threshold))
        k = whole_number("n_clusters", self.n_clusters)
        if k > (leaves := len(self.linkage_) + 1):
            raise InputError(Message("estimators.more_groups_than_leaves", k=k, leaves=leaves))
        return k


class AgglomerativeClustering(_TreeEstimator):
    """A tree from the bottom up, as in `sklearn.cluster.AgglomerativeClustering`.

    Each row starts alone, and the two nearest groups are merged again and again. `predict` gives a
    new row the group of the nearest fitted one. The arguments are checked by `fit`.

    Args:
        n_clusters: The number of groups, or None if `distance_threshold` is given.
        metric: "euclidean" ("l2"), "manhattan" ("cityblock", "l1") or "cosine". With "precomputed",
            `fit` takes a square matrix of distances and uses it whole. Ward's linkage takes only
            the Euclidean metric.
        memory: Has no effect.
        connectivity: Must be None.
        linkage: How far apart two groups are: "ward" (by the rise in inertia if they merge),
            "average", "complete" (their farthest rows) or "single" (their nearest rows).
        distance_threshold: Only merges below this height are made. It needs `n_clusters=None`.
        compute_full_tree: Has no effect: the whole tree is always built.
        compute_distances: Has no effect: `distances_` is always there.
        random_state: A seed or a NumPy random state, for the sample that is drawn past `limits`.
        limits: A `bateia.Limits`, or None for the defaults. Past its `linkage_rows` (Ward's and
            single) or `matrix_rows` (the others) the tree is built on a sample, with a warning.

    Attributes:
        labels_: The group of each fitted row. Group 0 is the largest.
        n_clusters_: The number of groups.
        linkage_: The whole tree, in SciPy's format.
        children_: The two nodes of each merge. Node `n_leaves_ + i` is made by merge i.
        distances_: The height of each merge.
        n_leaves_: The number of rows in the tree.
        n_connected_components_: Always 1.
        n_features_in_: The number of columns fitted.
        feature_names_in_: Their names, if `X` had names that are all strings.

    Examples:
        >>> from bateia.estimators import AgglomerativeClustering
        >>> rows = [[0, 0], [0, 2], [2, 0], [10, 10], [10, 12]]
        >>> model = AgglomerativeClustering(2, linkage="single", metric="manhattan").fit(rows)
        >>> model.labels_.tolist(), model.distances_.tolist()
        ([0, 0, 0, 1, 1], [2.0, 2.0, 2.0, 18.0])
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        metric: str = "euclidean",
        memory: Any = None,
        connectivity: Any = None,
        linkage: str = "ward",
        distance_threshold: float | None = None,
        compute_full_tree: bool | str = "auto",
        compute_distances: bool = False,
        random_state: RandomState = 0,
        limits: Limits | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.memory = memory
        self.connectivity = connectivity
        self.linkage = linkage
        self.distance_threshold = distance_threshold
        self.compute_full_tree = compute_full_tree
        self.compute_distances = compute_distances
        self.random_state = random_state
        self.limits = limits

    def _method(self) -> str:
        if self.connectivity is not None:
            raise InputError(Message("estimators.connectivity"))
        return one_of("linkage", self.linkage, ("ward", "average", "complete", "single"))


class DivisiveClustering(_TreeEstimator):
    """A tree from the top down: the rows start together, and groups are split in two.

    The arguments are checked by `fit`.

    Args:
        n_clusters: The number of groups, or None if `distance_threshold` is given.
        method: "diana" splits the group of largest diameter, and a new row joins its nearest
            fitted one. "bisecting" splits the group of largest inertia by k-means, and a new row
            follows the splits.
        metric: "euclidean" ("l2"). DIANA also takes "manhattan" ("cityblock", "l1"), "cosine", or
            "precomputed", with which `fit` takes a square matrix of distances and uses it whole.
        distance_threshold: Groups of this height or more are split. It needs `n_clusters=None`.
        random_state: A seed or a NumPy random state, for k-means' starts and DIANA's sample.
        limits: A `bateia.Limits`, or None for the defaults. Past its `pairwise_rows` DIANA builds
            the tree on a sample, with a warning.

    Attributes:
        labels_: The group of each fitted row. Group 0 is the largest.
        n_clusters_: The number of groups.
        linkage_: The whole tree, in SciPy's format.
        children_: The two nodes of each merge. Node `n_leaves_ + i` is made by merge i.
        distances_: The height of each merge.
        n_leaves_: The number of rows in the tree.
        n_connected_components_: Always 1.
        n_features_in_: The number of columns fitted.
        feature_names_in_: Their names, if `X` had names that are all strings.

    Examples:
        >>> from bateia.estimators import DivisiveClustering
        >>> rows = [[0, 0], [0, 2], [2, 0], [10, 10], [10, 12]]
        >>> DivisiveClustering(2).fit(rows).labels_.tolist()
        [0, 0, 0, 1, 1]
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        method: str = "diana",
        metric: str = "euclidean",
        distance_threshold: float | None = None,
        random_state: RandomState = 0,
        limits: Limits | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.metric = metric
        self.distance_threshold = distance_threshold
        self.random_state = random_state
        self.limits = limits

    def _method(self) -> str:
        return one_of("method", self.method, ("diana", "bisecting"))

"""The clustering methods by name."""

from dataclasses import dataclass
from functools import partial

from bateia.clustering.hierarchy.bisecting import bisecting
from bateia.clustering.hierarchy.diana import diana_linkage
from bateia.clustering.hierarchy.single import single_linkage
from bateia.clustering.hierarchy.stored_matrix import matrix_linkage
from bateia.clustering.hierarchy.trees import Linker, grow_tree
from bateia.clustering.hierarchy.ward import ward_linkage
from bateia.clustering.kmeans.fitting import KMeansSettings, kmeans
from bateia.clustering.medoids.central_medoid import central_medoid
from bateia.clustering.medoids.kmedoids import kmedoids
from bateia.clustering.metric import Metric
from bateia.clustering.partition import Method, Partition
from bateia.errors import InputError
from bateia.runtime.arrays import Floats
from bateia.runtime.limits import Limits
from bateia.runtime.workers import Workers
from bateia.text import Message

_BY_MEANS = {"kmeans": kmeans, "central-medoid": central_medoid, "bisecting": bisecting}
_LINKERS: dict[str, Linker] = {
    "ward": ward_linkage,
    "average": partial(matrix_linkage, "average"),
    "complete": partial(matrix_linkage, "complete"),
    "single": single_linkage,
    "diana": diana_linkage,
}
ROW_LIMITS = {
    "kmedoids": "pairwise_rows",
    "ward": "linkage_rows",
    "average": "matrix_rows",
    "complete": "matrix_rows",
    "single": "linkage_rows",
    "diana": "pairwise_rows",
}
METHODS = ("kmeans", "kmedoids", "central-medoid", *_LINKERS, "bisecting")


@dataclass(frozen=True)
class FitConfig:
    """All that a method needs besides the rows and k."""

    settings: KMeansSettings
    metric: Metric
    limits: Limits

    def method(self, name: str) -> Method:
        require_metric(name, self.metric.name)
        if name in _BY_MEANS:
            return partial(_BY_MEANS[name], self.settings)
        limit = getattr(self.limits, ROW_LIMITS[name])
        if name == "kmedoids":
            return partial(kmedoids, self.settings, self.metric, limit)
        return partial(self._cut_tree, _LINKERS[name], limit)

    def _cut_tree(
        self, link: Linker, limit: int, rows: Floats, k: int, workers: Workers
    ) -> Partition:
        tree = grow_tree(link, self.metric, limit, self.settings.seed, rows, k, workers)
        return tree.cut(k, workers)


def require_metric(method: str, metric: str) -> None:
    if metric != "euclidean" and (method in _BY_MEANS or method == "ward"):
        raise InputError(Message("groups.needs_euclidean", method=method, metric=metric))

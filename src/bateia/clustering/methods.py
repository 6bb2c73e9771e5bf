"""The registry of clustering methods. Each record is defined beside its algorithm."""

from bateia.clustering.base import Method
from bateia.clustering.graph.genie import GENIE
from bateia.clustering.graph.hdbscan import HDBSCAN
from bateia.clustering.graph.spectral import SPECTRAL
from bateia.clustering.hierarchy.bisecting import BISECTING
from bateia.clustering.hierarchy.diana import DIANA
from bateia.clustering.hierarchy.single import SINGLE
from bateia.clustering.hierarchy.stored_matrix import AVERAGE, COMPLETE
from bateia.clustering.hierarchy.ward import WARD
from bateia.clustering.kmeans.fitting import KMEANS
from bateia.clustering.medoids.central_medoid import CENTRAL_MEDOID
from bateia.clustering.medoids.kmedoids import KMEDOIDS
from bateia.clustering.mixture.fitting import MIXTURE

# In order of preference: a default is the first method that will do.
METHODS = {
    method.name: method
    for method in (
        KMEANS,
        KMEDOIDS,
        CENTRAL_MEDOID,
        WARD,
        AVERAGE,
        COMPLETE,
        SINGLE,
        DIANA,
        BISECTING,
        MIXTURE,
        SPECTRAL,
        GENIE,
        HDBSCAN,
    )
}


def default_method(metric: str) -> Method:
    """The method that `method="auto"` starts from."""
    return next(method for method in METHODS.values() if metric in method.metrics)


def finds_its_own_k(name: str) -> bool:
    """Whether the method of this name, which may come from a model file, takes no k."""
    return name in METHODS and not METHODS[name].takes_k


def default_tree_method(metric: str) -> Method:
    """The method whose tree is drawn beside groups that were not cut from one."""
    return next(one for one in METHODS.values() if one.makes_tree and metric in one.metrics)


def rival_methods(metric: str) -> list[Method]:
    """The methods that `method="auto"` shows among the candidates."""
    return [method for method in METHODS.values() if metric in method.rival_for]

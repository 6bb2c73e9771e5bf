"""Estimators with scikit-learn's interface. They take numbers as given, with no preparation."""

from bateia.estimators.hierarchies import AgglomerativeClustering, DivisiveClustering
from bateia.estimators.kmeans import KMeans
from bateia.estimators.kmedoids import KMedoids

__all__ = ["AgglomerativeClustering", "DivisiveClustering", "KMeans", "KMedoids"]

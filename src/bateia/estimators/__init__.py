"""Estimators with scikit-learn's interface. They take numbers as given, with no preparation."""

from bateia.estimators.kmeans import KMeans

__all__ = ["KMeans"]

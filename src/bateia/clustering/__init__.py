"""Clustering algorithms and quality measures, on plain matrices."""

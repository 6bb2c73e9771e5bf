"""Measures of a clustering: silhouettes, and agreement with another."""

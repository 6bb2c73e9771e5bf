"""Choosing among fits."""

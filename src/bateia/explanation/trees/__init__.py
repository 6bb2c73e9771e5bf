"""Threshold rules that reproduce the groups."""

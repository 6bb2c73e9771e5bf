"""Baskets that are given as Python objects, and not as a file or a frame."""

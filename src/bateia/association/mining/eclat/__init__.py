"""Eclat and its textbook relatives, which intersect the baskets of items."""

"""Choosing among the groupings of many methods, by what the best of them agree on."""

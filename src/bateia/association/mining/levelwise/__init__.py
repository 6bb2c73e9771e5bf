"""Apriori and its textbook relatives, which count candidates one size at a time."""

"""Baskets, taxonomies and itemsets as arrays."""

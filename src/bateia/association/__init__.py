"""Itemset miners, rule generation and offers, on integer-coded baskets."""

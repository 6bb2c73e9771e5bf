"""Itemsets, rules and offers in the terminal."""

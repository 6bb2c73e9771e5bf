"""Explanations of a clustering. They are handed a refit function and know no method by name."""

"""Fitting the weights by which `auto` scores groupings. Run `python -m benchmarks.chooser`."""

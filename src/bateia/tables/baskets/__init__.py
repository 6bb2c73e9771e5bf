"""Baskets from any layout: one a line, order lines, one-hot columns, or an ordinary table."""

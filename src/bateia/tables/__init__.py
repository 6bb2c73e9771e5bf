"""From files and frames to typed columns, then to a matrix or to baskets, and back."""

"""Work that is done on demand from the fitted rows or baskets, and gives facts."""

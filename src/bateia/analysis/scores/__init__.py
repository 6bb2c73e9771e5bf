"""Learning, from the fitted rows, what it takes to score any row."""

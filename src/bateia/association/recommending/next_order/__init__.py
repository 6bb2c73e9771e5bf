"""A customer's next order: candidates, their features, a ranker, and its test by time."""

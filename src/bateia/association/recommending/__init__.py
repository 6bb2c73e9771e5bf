"""The recommender: links between items, two ways to weigh them, and the choice between them."""

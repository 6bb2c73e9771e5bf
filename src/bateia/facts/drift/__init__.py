"""What is shown of a comparison between two tables."""

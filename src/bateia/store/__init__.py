"""Saved models: a zip of one JSON file and some arrays. The manual's reference has the format."""

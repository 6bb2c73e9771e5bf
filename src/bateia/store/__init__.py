"""Saved models: a zip of one JSON file and some arrays. docs/models.md describes the format."""

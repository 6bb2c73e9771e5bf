"""The work of comparing tables: counting their rows, and following them by id."""

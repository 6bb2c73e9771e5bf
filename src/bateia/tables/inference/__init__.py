"""What each column of a table holds, and whether it takes part."""

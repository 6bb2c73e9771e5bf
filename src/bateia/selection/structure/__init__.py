"""The tests of whether a table has natural groups."""

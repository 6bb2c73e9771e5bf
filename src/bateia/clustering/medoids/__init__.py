"""Methods that represent each group by one of its rows."""

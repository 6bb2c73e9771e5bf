"""What the groups are called."""

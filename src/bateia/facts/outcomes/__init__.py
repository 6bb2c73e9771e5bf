"""What is shown of outcomes and of a value."""

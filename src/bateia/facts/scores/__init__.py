"""What is shown of the rows' scores."""

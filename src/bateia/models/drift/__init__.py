"""What a model remembers of its columns, and how far other rows are from that."""

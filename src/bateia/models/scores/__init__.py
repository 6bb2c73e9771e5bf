"""How sure each row's group is, and how odd the row is."""

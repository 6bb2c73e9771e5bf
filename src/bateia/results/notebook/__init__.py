"""How results look in a notebook, and while they are worked out there."""

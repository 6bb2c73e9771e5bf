"""What the workflows return. Results hold facts; views render them."""

"""What the depth-first miners share: an item's class as bitsets, the stack and the output."""

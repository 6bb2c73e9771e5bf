"""Methods that build a tree of groups, by merging or by splitting."""

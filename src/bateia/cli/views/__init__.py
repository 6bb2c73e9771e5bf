"""Results as terminal text. Views only render."""

"""Large files and folders, read a part at a time."""

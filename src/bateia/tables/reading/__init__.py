"""From a file or a frame to a table of cells, found among titles and notes."""

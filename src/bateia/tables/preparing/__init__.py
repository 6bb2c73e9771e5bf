"""From typed columns to the matrix that is clustered, for fitted rows and for new ones."""

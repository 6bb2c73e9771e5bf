"""K-means: its starts, Lloyd's iterations, and the search for a better optimum."""

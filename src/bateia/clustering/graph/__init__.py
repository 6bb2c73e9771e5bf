"""Methods that work on a graph of near rows: spectral clustering, Genie and HDBSCAN."""

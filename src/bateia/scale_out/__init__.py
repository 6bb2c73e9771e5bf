"""Groups and rules over data that is spread across a Dask cluster."""

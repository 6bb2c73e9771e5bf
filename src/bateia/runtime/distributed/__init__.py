"""Running work on a Dask cluster: the connection, and blocks of rows that live on its workers."""

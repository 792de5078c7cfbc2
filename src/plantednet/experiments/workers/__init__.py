"""The processes that do an experiment's jobs, on this machine or on Dask."""

"""A Dask cluster on this machine: prints its address, and lasts until its input closes.

As a program of its own it ends with its caller, however that ends, and its workers do not run
the caller's script again as they start.
"""

import sys

if __name__ == "__main__":
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=int(sys.argv[1]),
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        print(cluster.scheduler_address, flush=True)
        sys.stdin.read()

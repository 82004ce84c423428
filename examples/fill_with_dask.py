"""Answer a table of many partitions on a Dask cluster, from a taught file.

    pip install "dask[dataframe,distributed]"
    python examples/fill_with_dask.py taught.json tickets/ answered/ [SCHEDULER]

`tickets/` holds Parquet files with a column `text`, and `answered/` gets one file for each
partition. With no scheduler's address, two workers start on this machine. Every worker needs
decidedly installed, and must see the three paths.
"""

import sys
from pathlib import Path

import dask.dataframe as dd
from dask.distributed import Client

import decidedly


def main(taught: str, source: str, output: str, scheduler: str | None = None) -> None:
    taught_path = Path(taught).resolve()
    local_cluster = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    # A worker loads the model once, and keeps it for all of its partitions.
    with Client(scheduler) if scheduler else Client(**local_cluster):
        table = dd.read_parquet(source)
        # An answered table of no rows tells Dask the columns and their types.
        columns = decidedly.ask_many(table.head(0), taught=taught_path)
        answered = table.map_partitions(decidedly.ask_many, taught=taught_path, meta=columns)
        answered.to_parquet(output)
    print(f"Answered {answered.npartitions} partitions into {output}.")


if __name__ == "__main__":
    main(*sys.argv[1:])

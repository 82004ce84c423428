"""Measures the peak memory of `ask` over 10,000 and 100,000 rows, on a scripted server.

python benchmarks/tables.py [--texts N]

Every row has a text of its own, unless `--texts` says how many different ones there are. A text is
asked about once, so that makes the run much shorter.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from loopback import Loopback, system_one

SIZES = (10_000, 100_000)


def write_table(path: Path, rows: int, texts: int) -> None:
    import pandas as pd

    columns = {
        "id": [f"{row:06}" for row in range(rows)],
        "text": [f"Parcel {row % texts} came late and its box was torn" for row in range(rows)],
        # This makes 100,000 rows large enough that holding them would show.
        "note": [os.urandom(200).hex() for _ in range(rows)],
    }
    if path.suffix == ".csv":
        pd.DataFrame(columns).to_csv(path, index=False)
    else:
        pd.DataFrame(columns).to_parquet(path)


def count_answers(path: Path) -> int:
    import pandas as pd

    table = pd.read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path)
    return int(table["complaint_answer"].count())


def peak_megabytes(suffix: str, rows: int, texts: int, server: Loopback) -> float:
    # A child's peak counts its parent's memory too, so the tables are handled in another process.
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn")) as helper,
    ):
        table, output = Path(folder, f"in{suffix}"), Path(folder, f"out{suffix}")
        helper.submit(write_table, table, rows, texts).result()
        command = [sys.executable, "-m", "decidedly", "ask", "--yes-no", "complaint=Is it one?"]
        command += ["--input", str(table), "--output", str(output), *server.flags]
        environment = os.environ | {"DECIDEDLY_DATA": folder}
        run = subprocess.Popen(command, stderr=subprocess.DEVNULL, env=environment)
        _, status, usage = os.wait4(run.pid, 0)
        assert status == 0
        assert helper.submit(count_answers, output).result() == rows
    return usage.ru_maxrss / 1024


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--texts", type=int, default=max(SIZES))
    texts = parser.parse_args().texts
    with Loopback(lambda call: server.calls.clear() or system_one(call.body)) as server:
        for suffix in (".csv", ".parquet"):
            few, many = (peak_megabytes(suffix, rows, texts, server) for rows in SIZES)
            print(f"{suffix}: {few:.0f} MB, then {many:.0f} MB, {many / few:.2f} times", flush=True)

"""Peak memory of `ask` over 10,000 and 100,000 distinct rows, on a scripted server.

python benchmarks/tables.py
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from loopback import Loopback, system_one


def peak_megabytes(rows: int, server: Loopback, folder: Path) -> float:
    table, output = folder / "in.csv", folder / "out.csv"
    with table.open("w") as file:
        file.write("id,text\n")
        file.writelines(f"{n:06},Parcel {n} came late and its box was torn\n" for n in range(rows))
    command = [sys.executable, "-m", "decidedly", "ask", "--yes-no", "Is it a complaint?"]
    command += ["--input", table, "--output", output, "--max-cost", "10", *server.flags]
    run = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(run.pid, 0)
    with output.open() as file:
        assert (status, sum(1 for _ in file)) == (0, rows + 1)
    return usage.ru_maxrss / 1024


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as scratch,
        Loopback(lambda call: server.calls.clear() or system_one(call.body)) as server,
    ):
        few, many = (peak_megabytes(rows, server, Path(scratch)) for rows in (10_000, 100_000))
    print(f"10,000 rows: {few:.0f} MB. 100,000 rows: {many:.0f} MB, {many / few:.2f} times.")

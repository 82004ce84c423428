"""Compares the `seconds` of a dry run with the time that the run then takes.

Usage: python benchmarks/time_estimates.py MODEL TASK:ROWS...

For example: python benchmarks/time_estimates.py local:small sst5:100 long-reviews:20 buses:20
"""

import json
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

TASKS = Path(__file__).parents[2] / "shared" / "data" / "tasks"


def command_for(task: str, rows: int, folder: Path) -> list[str]:
    """Write the first rows of a task to the folder, and return the command that fills them in."""
    import pandas

    if (fields := TASKS / task / "fields.json").exists():
        with (TASKS / task / "test.jsonl").open(encoding="utf-8") as file:
            texts = [json.loads(line)["text"] for line in islice(file, rows)]
        described = json.loads(fields.read_text(encoding="utf-8")).items()
        command = ["pick", *(f"--field={name}={meaning}" for name, meaning in described)]
    else:
        texts = list(pandas.read_csv(TASKS / task / "test.csv", nrows=rows)["text"])
        command = ["ask", "--questions", str(TASKS / task / "questions.json")]
    pandas.DataFrame({"text": texts}).to_csv(folder / "in.csv", index=False)
    return [*command, "--input", str(folder / "in.csv"), "--output", str(folder / "out.csv")]


def timed(arguments: list[str]) -> tuple[dict[str, float], float]:
    """Run a command, and return what it prints as JSON with the seconds that it took."""
    started = time.monotonic()
    command = [sys.executable, "-m", "decidedly", *arguments, "--fresh", "--json"]
    finished = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=True
    )
    return json.loads(finished.stdout), time.monotonic() - started


def main(model: str, *samples: str) -> None:
    print("task\trows\tdry run took\testimated\trun took\tratio")
    for sample in samples:
        task, _, rows = sample.partition(":")
        with TemporaryDirectory() as folder:
            command = [*command_for(task, int(rows), Path(folder)), "--model", model]
            planned, dry_run_s = timed([*command, "--dry-run"])
            _, run_s = timed(command)
        figures = [dry_run_s, planned["seconds"], run_s, planned["seconds"] / run_s]
        print(task, rows, *(f"{figure:.2f}" for figure in figures), sep="\t", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

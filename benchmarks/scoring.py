"""Times the scoring of 1,000 recorded cases, and of 10,000: python benchmarks/scoring.py"""

import gc
import io
import json
import random
import subprocess
import sys
import tempfile
import timeit
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from decidedly.cli.main import main
from decidedly.evals.suites.choices.cases import BUNDLED_MENU
from decidedly.running.task_files import read_menu

REPEATS = 5


def timings(count: int, folder: Path) -> dict[str, float]:
    """Return the least seconds that scoring `count` random decisions took, in three ways."""
    rng = random.Random(0)
    offered = read_menu(BUNDLED_MENU).offered()
    cases = [
        {
            "id": f"case-{number}",
            "group": f"pair-{number // 2}",
            "intent": f"Wish number {number}",
            "expect": {"sound": [rng.choice(offered["sound"])]},
        }
        for number in range(count)
    ]
    rows = [
        {
            "id": case["id"],
            "decision": {field: rng.choice(values) for field, values in offered.items()},
        }
        for case in cases
    ]
    arguments = ["eval", "choices", "--json"]
    for flag, content in {"cases": cases, "options": offered, "input": rows}.items():
        path = folder / f"{flag}.json"
        path.write_text(json.dumps(content))
        arguments += [f"--{flag}", str(path)]

    def score() -> None:
        with redirect_stdout(io.StringIO()):
            assert main(arguments) == 0

    def command() -> None:
        line = [sys.executable, "-m", "decidedly", *arguments]
        subprocess.run(line, stdout=subprocess.DEVNULL, check=True)

    best = partial(timeit.repeat, number=1, repeat=REPEATS)
    return {
        "the command": min(best(command)),
        "without Python's start": min(best(score, setup=gc.enable)),
        "and without its garbage collector": min(best(score)),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        few, many = (timings(count, Path(scratch)) for count in (1_000, 10_000))
    for name in few:
        print(
            f"{name}: {few[name]:.3f} s and {many[name]:.3f} s, {many[name] / few[name]:.1f} times"
        )

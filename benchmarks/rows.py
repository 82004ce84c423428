"""Times the judge on each public task, in rows a second and tokens a row.

python benchmarks/rows.py [--size xlarge] [--rows 12] [--tasks sst5 banking77]

The server first reads another row of the task, so that it has cached the questions. The last line
is the geometric mean over the tasks.
"""

import argparse
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

import httpx2
from harness import our_server

sys.path.append(str(Path(__file__).parents[1] / "calibration"))
from labelled import TEST_TASKS

from decidedly.protocol.questions import Request, compact_json

AT_ONCE = 8


def requests_of(task, rows):
    """Return a request for each row, with all the questions about it."""
    by_state = defaultdict(list)
    for example in TEST_TASKS[task](rows):
        by_state[compact_json(example.state)].append(example)
    return [
        Request(
            state=examples[0].state,
            questions={f"q{number}": each.question for number, each in enumerate(examples)},
        )
        for examples in by_state.values()
    ]


def rows_a_second(url, task, rows):
    def tokens(request):
        body = {"model": "jev-latest", **request.to_wire()}
        reply = httpx2.post(f"{url}/v1/systemone", json=body, timeout=600).raise_for_status()
        return reply.json()["usage"]["input_tokens"]

    first, *timed = requests_of(task, rows + 1)
    tokens(first)
    started = time.perf_counter()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        computed = sum(pool.map(tokens, timed))
    rate = len(timed) / (time.perf_counter() - started)
    print(f"{task}: {rate:.2f} rows a second, {computed / len(timed):.0f} tokens a row", flush=True)
    return rate


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=12, help="a third as many of long-reviews")
    parser.add_argument("--size", default="xlarge")
    parser.add_argument("--tasks", nargs="+", choices=TEST_TASKS, default=list(TEST_TASKS))
    arguments = parser.parse_args()
    with our_server(arguments.size) as (url, _):
        rates = [rows_a_second(url, task, arguments.rows) for task in arguments.tasks]
    print(f"geometric mean: {geometric_mean(rates):.2f} rows a second")

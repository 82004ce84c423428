"""Rows a second and tokens a row on two public tasks, beside the last release and bart-large-mnli.

PEER_PYTHON=... python benchmarks/rows.py

Each server first reads other rows, so that it has built its model and cached the question.
"""

import argparse
import csv
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
from harness import DATA, our_server, released_environment

sys.path.append(str(Path(__file__).parents[1] / "calibration"))
from labelled import table
from rivals import zero_shot

AT_ONCE = 8


def measure(name, url, task, count):
    questions = json.loads((DATA / "tasks" / task / "questions.json").read_bytes())
    with (DATA / "tasks" / task / "test.csv").open(encoding="utf-8", newline="") as file:
        *texts, first = [row["text"] for row in csv.DictReader(file)][: count + 1]

    def tokens(text):
        body = {"model": "jev-latest", "state": text, "questions": questions}
        reply = httpx2.post(f"{url}/v1/systemone", json=body, timeout=600).raise_for_status()
        return reply.json()["usage"]["input_tokens"]

    tokens(first)
    started = time.perf_counter()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        computed = sum(pool.map(tokens, texts))
    rate = count / (time.perf_counter() - started)
    print(
        f"{task}, {name}: {rate:.2f} rows a second, {computed / count:.0f} tokens a row", flush=True
    )


def measure_pipeline(count):
    with zero_shot() as judge:
        judge(table("sst5", "test", 1)[0])
        started = time.perf_counter()
        for example in table("banking77", "test", count):
            judge(example)
    print(
        f"banking77, bart-large-mnli: {count / (time.perf_counter() - started):.2f} rows a second"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=8)
    parser.add_argument("--size", default="large", help="the model that both run")
    parser.add_argument("--default", default="xlarge", help="the model to set against the pipeline")
    arguments = parser.parse_args()
    size, both = arguments.size, ("sst5", "banking77")
    for name, started, tasks in (
        (f"released {size}", our_server(size, env=released_environment()), both),
        (size, our_server(size), both),
        (arguments.default, our_server(arguments.default), both[1:]),
    ):
        with started as (url, _):
            for task in tasks:
                measure(name, url, task, arguments.rows)
    measure_pipeline(max(1, arguments.rows // 4))

"""The medium model behind `llama-server`, beside the same weights on the embedded engine.

    python benchmarks/logprobs.py [easy say] [--rows N] [--on server engine]

`easy` is jevbench-easy, and `say` the middle 100 TREC questions. Each side gets the threads that
the engine would take and one row at a time. The first row warms the caches, and is not timed.
`llama-server` must be on PATH.
"""

import argparse
import asyncio
import json
import sys
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

from harness import DATA

import decidedly
from decidedly.environment import thread_count
from decidedly.evals.suites.answers.question_file import holds_answer
from decidedly.models.resolving import resolve
from decidedly.protocol.questions import Request
from decidedly.running.runner import Runner
from decidedly.tasks.task import send

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from llama_servers import llama_server


def read(name):
    return [json.loads(line) for line in (DATA / name).read_text(encoding="utf-8").splitlines()]


async def easy(model, rows):
    async with Runner.open(resolve(model)) as runner:
        for case in read("tasks/jevbench-easy.jsonl")[:rows]:
            response, _ = await runner.run(send(Request.model_validate(case)))
            [(name, label)] = case["labels"].items()
            answer = response.answers[name]
            yield label == (answer.noul >= 0.5 if answer.type == "noul" else answer.choice)


async def say(model, rows):
    for case in read("qa/trec-300.jsonl")[100:200][:rows]:
        reply = await asyncio.to_thread(decidedly.say, case["question"], model=model)
        yield any(holds_answer(str(reply), answer) for answer in case["answers"])


@contextmanager
def server():
    with llama_server("medium", thread_count()) as running:
        yield decidedly.Model("logprobs:medium", base_url=running.url, slots=1, timeout_s=600)


def engine():
    return nullcontext(decidedly.Model("local:medium"))


async def report(title, marks):
    right, times = [], []
    async for mark in marks:
        right.append(mark)
        times.append(time.perf_counter())
        print(f"{title}: {sum(right)} of {len(right)}", file=sys.stderr, flush=True)
    pace = (len(times) - 1) / (times[-1] - times[0])
    print(f"{title}: {sum(right)} of {len(right)} right, {pace:.2f} rows a second", flush=True)


TASKS, SIDES = {"easy": easy, "say": say}, {"server": server, "engine": engine}
parser = argparse.ArgumentParser()
parser.add_argument("tasks", nargs="*", default=list(TASKS))
parser.add_argument("--rows", type=int)
parser.add_argument("--on", nargs="+", choices=SIDES, default=list(SIDES))
flags = parser.parse_args()
for side in flags.on:
    with SIDES[side]() as model:
        for task in flags.tasks:
            asyncio.run(report(f"{task} on the {side}", TASKS[task](model, flags.rows)))

"""The medium model behind `llama-server`, beside the same weights on the embedded engine.

    python benchmarks/logprobs.py [easy say] [--rows N] [--on server engine]

`easy` is jevbench-easy, and `say` the middle 100 TREC questions. Each side gets the threads that
the engine would take and four rows at once, and is timed from when its model is loaded.
`llama-server` must be on PATH.
"""

import argparse
import asyncio
import json
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from harness import DATA

import decidedly
from decidedly.engine.settings import thread_count
from decidedly.evals.suites.answers.question_file import holds_answer
from decidedly.protocol.answers import NoulAnswer
from decidedly.protocol.questions import Request
from decidedly.running.runner import Runner
from decidedly.tasks.task import send

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from llama_servers import llama_server

AT_ONCE = 4


def read(name):
    return [json.loads(line) for line in (DATA / name).read_text(encoding="utf-8").splitlines()]


async def easy(model, rows):
    async def is_right(case):
        response, _ = await runner.run(send(Request.model_validate(case)))
        [(name, label)] = case["labels"].items()
        answer = response.answers[name]
        return (answer.noul >= 0.5 if isinstance(answer, NoulAnswer) else answer.choice) == label

    async with Runner.open(model) as runner:
        return await side_by_side(is_right, read("tasks/jevbench-easy.jsonl")[:rows])


async def say(model, rows):
    async def is_right(case):
        reply = await asyncio.to_thread(decidedly.say, case["question"], model=model)
        return any(holds_answer(str(reply), answer) for answer in case["answers"])

    return await side_by_side(is_right, read("qa/trec-300.jsonl")[100:200][:rows])


async def side_by_side(is_right, cases):
    places, marks = asyncio.Semaphore(AT_ONCE), []

    async def mark(case):
        async with places:
            marks.append(await is_right(case))
        print(f"{sum(marks)} of {len(marks)}", file=sys.stderr, flush=True)

    await asyncio.gather(*map(mark, cases))
    return marks


@contextmanager
def server():
    with llama_server("medium", thread_count(), AT_ONCE) as running:
        yield decidedly.Model("logprobs:medium", base_url=running.url, timeout_s=600)


@contextmanager
def engine():
    decidedly.say("Is it warm?", model="local:medium", max_words=1)  # loads it
    yield decidedly.Model("local:medium")


TASKS, SIDES = {"easy": easy, "say": say}, {"server": server, "engine": engine}
parser = argparse.ArgumentParser()
parser.add_argument("tasks", nargs="*", default=list(TASKS))
parser.add_argument("--rows", type=int)
parser.add_argument("--on", nargs="+", choices=SIDES, default=list(SIDES))
flags = parser.parse_args()
for side in flags.on:
    with SIDES[side]() as model:
        for task in flags.tasks:
            started = time.perf_counter()
            marks = asyncio.run(TASKS[task](model, flags.rows))
            pace = len(marks) / (time.perf_counter() - started)
            score = f"{sum(marks)} of {len(marks)} right, {pace:.3f} rows a second"
            print(f"{task} on the {side}: {score}", flush=True)

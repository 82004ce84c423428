"""Scores the judge on each public task with and without thinking, on the same questions.

python benchmarks/thinking.py [--questions 30] [--tasks claims rules-test]

Times are CPU seconds, with rows sharing their passes as they do in a table.
"""

import argparse
import asyncio
import random
import sys
import time
from pathlib import Path

import decidedly

sys.path.append(str(Path(__file__).parents[1] / "calibration"))
from labelled import TEST_TASKS

from decidedly.protocol.questions import Noul

ROWS = 150


async def is_right(example, model, think):
    result = await decidedly.ask_async(
        example.state, {"q": example.question.model_dump()}, model=model, think=think
    )
    answer = result.answers["q"]
    if isinstance(example.question, Noul):
        return answer.value == bool(example.right)
    return list(answer.probabilities).index(answer.value) == example.right


async def scored(examples, model, think):
    await is_right(examples[0], model, think)  # It has the model read the question beforehand.
    started = time.process_time()
    hits = await asyncio.gather(*(is_right(example, model, think) for example in examples[1:]))
    return sum(hits), time.process_time() - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=30, help="a third as many of long-reviews")
    parser.add_argument("--model", default="local:xlarge")
    parser.add_argument("--tasks", nargs="+", choices=TEST_TASKS, default=list(TEST_TASKS))
    arguments = parser.parse_args()
    for task in arguments.tasks:
        count = arguments.questions // 3 if task == "long-reviews" else arguments.questions
        examples = random.Random(0).sample(TEST_TASKS[task](ROWS), count + 1)
        plain, plain_seconds = asyncio.run(scored(examples, arguments.model, think=False))
        thought, seconds = asyncio.run(scored(examples, arguments.model, think=True))
        ratio = seconds / plain_seconds
        print(f"{task}, of {count}: {plain} plain, {thought} thinking, {ratio:.1f} times as long")
        sys.stdout.flush()

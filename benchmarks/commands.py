"""Times whole commands on the medium model, with and without shared passes and cached prompts.

python benchmarks/commands.py [say sharing second]
"""

import csv
import json
import os
import sys
import time
from pathlib import Path
from statistics import median

from harness import DATA, python

_SAY = """
import sys, decidedly
model = decidedly.Model("local:medium", like_jev=True)
decidedly.say("Hello?", model=model)
print(sum(decidedly.say(line.strip(), model=model).seconds for line in sys.stdin) / 12)
"""
_ROWS = """
import json, sys, time, decidedly
texts, questions, concurrency = json.load(sys.stdin)
decidedly.ask_many(texts[:2], questions, model="local:medium")
started = time.perf_counter()
decidedly.ask_many(texts[2:], questions, model="local:medium", concurrency=concurrency, fresh=True)
print((len(texts) - 2) / (time.perf_counter() - started))
"""


def say():
    questions = Path(__file__).with_name("questions.txt").read_text(encoding="utf-8")
    print(f"say: {float(python('-c', _SAY, input=questions)):.2f} s an answer")


def sharing():
    for task in ("sst5", "banking77"):
        folder = DATA / "tasks" / task
        with (folder / "train.csv").open(encoding="utf-8", newline="") as file:
            texts = [row["text"] for row in csv.DictReader(file)][:50]
        rates = {None: [], 1: []}
        for at_once in (None, 1, 1, None) * 2:  # in turns, since a machine's speed drifts
            asked = json.dumps([texts, f"{folder}/questions.json", at_once])
            rates[at_once].append(float(python("-c", _ROWS, input=asked)))
        shared, apart = map(median, rates.values())
        print(f"{task}, rows a second: {shared:.2f}; one by one {apart:.2f}: {shared / apart:.2f}")


def second():
    questions = DATA / "tasks" / "nlupp-banking" / "questions.json"
    command = ["-m", "decidedly", "ask", "Where is my card?", "--questions", questions, "--json"]

    def run(megabytes):
        started = time.perf_counter()
        environment = os.environ | {"DECIDEDLY_PREFIX_CACHE_MB": megabytes}
        answering = json.loads(python(*command, "--model", "local:medium", env=environment))[
            "seconds"
        ]
        return answering, time.perf_counter() - started

    run("")
    for name, megabytes in (("from disk", ""), ("read again", "0")):
        answering, whole = map(median, zip(*(run(megabytes) for _ in range(3)), strict=True))
        print(f"six questions {name}: {answering:.2f} s to answer, {whole:.2f} s for the command")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (say, sharing, second)}
    for name in sys.argv[1:] or parts:
        parts[name]()

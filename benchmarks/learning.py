"""Measures what `ask --learn` makes of a public task's texts, as one shuffled table with no labels.

python benchmarks/learning.py table TASK [skewed]  # beside the judge, embed and, with a peer, bart
python benchmarks/learning.py labels TASK          # one and two labels a class, with and without it
python benchmarks/learning.py growth               # 10,000 and 100,000 rows, on a scripted judge

Times are CPU seconds. Nothing is reused from an earlier run.
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

from harness import DATA

import decidedly
from decidedly.evals.statistics import Share, calibration_error
from decidedly.teaching.unlabelled.policy import JUDGED_ROWS

ROOT = Path(__file__).parents[1]
sys.path += [str(ROOT / "calibration"), str(ROOT / "tests" / "support")]
from labelled import as_question, example  # noqa: E402
from loopback import Loopback, system_one  # noqa: E402
from rivals import zero_shot  # noqa: E402
from topics import TOPIC, TOPICS  # noqa: E402

TIMED_ROWS = 60
PIPELINE_ROWS = 20


def split(task, name):
    with (DATA / "tasks" / task / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return [row | {"split": name} for row in csv.DictReader(file)]


def question_of(task):
    [(name, question)] = json.loads((DATA / "tasks" / task / "questions.json").read_bytes()).items()
    return name, question


def right(rows, name):
    return Share.of(row[name] == row[f"{name}_answer"] for row in rows).percent()


def timed(function, *arguments, **options):
    started = time.process_time()
    return function(*arguments, **options), time.process_time() - started


def table(folder, task, skewed=False):
    (name, question), dice = question_of(task), random.Random(0)
    rows = split(task, "train") + split(task, "test")
    if skewed:  # The rarest class keeps a thirtieth of its rows, and the commonest all.
        classes = dice.sample(list(question["criteria"]), len(question["criteria"]))
        kept = {label: 30 ** -(rank / (len(classes) - 1)) for rank, label in enumerate(classes)}
        rows = [row for row in rows if dice.random() < kept[row[name]]]
    dice.shuffle(rows)
    asked = {name: question}
    # If the classifier fails, the answers are the judge's, and it need not go on to give them all.
    budget = decidedly.Budget(max_requests=JUDGED_ROWS[-1])
    with warnings.catch_warnings(action="ignore"):
        answers, seconds = timed(decidedly.ask_many, rows, asked, learn=True, budget=budget)
    judged = [row for row in answers if row.get(f"{name}_by") == "model"]
    learned = [row for row in answers if row.get(f"{name}_by") == "learned"]
    print(f"{task}, {len(rows):,} rows: the judge read {len(judged)}, {right(judged, name)} right")
    if not learned:
        return
    forecasts = [
        (row[f"{name}_probability"], row[name] == row[f"{name}_answer"]) for row in answers
    ]
    tested = [row for row in answers if row["split"] == "test"]
    print(f"  whole table: {right(answers, name)}; its test rows: {right(tested, name)}")
    print(f"  calibration error: {calibration_error(forecasts):.3f}")

    texts = [{"text": row["text"], name: row[name]} for row in learned]
    _, judging = timed(decidedly.ask_many, texts[:TIMED_ROWS], asked, learn=False)
    every_row = judging / TIMED_ROWS * len(rows)
    print(f"  {seconds:.0f} s, 1/{every_row / seconds:.1f} of the judge's {every_row:.0f} s")
    embedded, seconds = timed(decidedly.ask_many, rows, asked, model="embed")
    print(f"  embed: {right(embedded, name)} in {seconds:.0f} s")
    if "PEER_PYTHON" in os.environ:
        sample = [example(row["text"], as_question(question), row[name]) for row in rows]
        with zero_shot() as pipeline:
            started = time.perf_counter()
            hits = Share.of(pipeline(row).argmax() == row.right for row in sample[:PIPELINE_ROWS])
        seconds = (time.perf_counter() - started) / PIPELINE_ROWS
        print(f"  bart-large-mnli: {hits.percent()} of {hits.total}, {seconds:.1f} s a row")


def labels(folder, task):
    name, question = question_of(task)
    train, taught = split(task, "train"), folder / "taught.json"
    for count in (0, 1, 2):
        cases = train[: count * len(question["criteria"])]  # Any leading part is balanced.
        for unlabelled in ([None] if cases else []) + [[row["text"] for row in train]]:
            decidedly.teach(
                cases or None, {name: question}, unlabelled=unlabelled, output=taught, model="embed"
            )
            answers = decidedly.ask_many(split(task, "test"), taught=taught)
            way = "with" if unlabelled else "without"
            print(f"{task}, {count} labels a class, {way} the table: {right(answers, name)}")


def growth(folder):
    """The texts are the tests' made-up ones, each with a number. The judge knows their topics."""
    (folder / "questions.json").write_text(json.dumps({"topic": TOPIC}))
    texts = list(TOPICS)

    def judge(call):
        topic = TOPICS[call.body["state"].rpartition(" (")[0]]
        return system_one(call.body, weight=lambda _, option: 40 if option == topic else 1)

    for count in (10_000, 100_000):
        with (folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
            rows = ([f"{texts[number % len(texts)]} ({number})"] for number in range(count))
            csv.writer(file).writerows([["text"], *rows])
        with Loopback(judge) as server:
            files = [
                "--questions",
                "questions.json",
                "--input",
                "in.csv",
                "--output",
                f"{count}.csv",
            ]
            command = [sys.executable, "-m", "decidedly", "ask", *files, "--learn", *server.flags]
            _, _, usage = os.wait4(subprocess.Popen(command, cwd=folder).pid, 0)
        seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
        print(f"{count:,} rows: {len(server.calls)} requests, {seconds:.0f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (table, labels, growth)}
    if len(sys.argv) < 2 or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DECIDEDLY_DATA"] = scratch
        jobs[sys.argv[1]](Path(scratch), *sys.argv[2:])

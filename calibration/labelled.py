"""Labelled questions by task: our own, and the public ones, which are not ours to distribute."""

import csv
import json
import runpy
from pathlib import Path
from typing import NamedTuple

import yaml
from pydantic import TypeAdapter

from decidedly.evals.sampling import seeded_sample
from decidedly.evals.suites.wic.decider_formats import verdict_request
from decidedly.evals.suites.wic.pairs import read_pairs
from decidedly.files.documents import read_document
from decidedly.protocol.questions import Content, Noul, Question, Score
from decidedly.running.task_files import read_menu
from decidedly.tasks.choose.decision import choice_request

HERE = Path(__file__).parent
PUBLIC = HERE.parents[1] / "shared" / "data" / "tasks"

rise_descriptions = runpy.run_path(str(HERE.parent / "benchmarks" / "rise.py"))["described"]
as_question = TypeAdapter(Question).validate_python


class Example(NamedTuple):
    state: Content
    question: Question
    right: int  # the index of an option or a level; for a Noul, 1 is yes
    also_right: tuple[int, ...] = ()


def example(state: Content, question: Question, label: str | int) -> Example:
    if isinstance(question, Noul):
        return Example(state, question, int(label in ("yes", True)))
    return Example(state, question, list(question.criteria).index(label))


def own_tasks() -> dict[str, list[Example]]:
    # Every scalar stays text, so that `no` and `off` are names.
    tasks, book = {}, yaml.load((HERE / "tasks.yaml").read_text(encoding="utf-8"), yaml.BaseLoader)
    for name, task in book.items():
        question = as_question(task["question"])
        tasks[name] = [
            example(state, question, label)
            if not isinstance(question, Score)
            else Example(state, question, int(label))
            for label, state in task["rows"]
        ]
    return tasks


def table(task: str, split: str, rows: int) -> list[Example]:
    """Every question about each of the first rows."""
    questions = json.loads((PUBLIC / task / "questions.json").read_bytes())
    with (PUBLIC / task / f"{split}.csv").open(encoding="utf-8", newline="") as file:
        first = list(csv.DictReader(file))[:rows]
        return [
            example(row["text"], as_question(question), row[name])
            for name, question in questions.items()
            for row in first
        ]


def cases(path: Path) -> list[Example]:
    """Cases that bring their own questions."""
    return [
        example(case["state"], as_question(question), case["labels"][name])
        for case in map(json.loads, path.read_text(encoding="utf-8").splitlines())
        for name, question in case["questions"].items()
    ]


def wic(split: str, rows: int) -> list[Example]:
    """The pairs that `eval wic --limit` takes, asked as it asks them."""
    pairs = seeded_sample(read_pairs(PUBLIC.parent / "wic" / f"{split}.data.txt"), rows, 0).values()
    requests = [(verdict_request(pair, "decide"), pair.same) for pair in pairs]
    return [Example(it.state, it.questions["same"], int(same)) for it, same in requests]


def rise(cases: str, options: str, *, described: bool) -> list[Example]:
    """A question for each point of a RISE suite, as `choose` asks it."""
    folder = PUBLIC.parent / "rise"
    given = read_document(folder / f"jev-eval-{options}.json")
    menu = read_menu(rise_descriptions(given) if described else given)
    examples = []
    for field in menu.fields:
        for case in read_document(folder / f"jev-eval-{cases}.json"):
            if accepted := case["expect"].get(field):
                question = choice_request(case["intent"], menu).questions[field]
                right, *also = (n for n, it in enumerate(question.criteria) if it in accepted)
                examples.append(Example(case["intent"], question, right, tuple(also)))
    return examples


def training() -> dict[str, list[Example]]:
    return own_tasks() | {
        "banking77": table("banking77", "train", 77),
        "sst5": table("sst5", "train", 100),
        "nlupp-banking": table("nlupp-banking", "train", 16),
        "restaurant8k": _fields_given(8),
    }


def _fields_given(rows: int) -> list[Example]:
    fields = json.loads((PUBLIC / "restaurant8k" / "fields.json").read_bytes())
    lines = (PUBLIC / "restaurant8k" / "train.jsonl").read_text(encoding="utf-8").splitlines()
    return [
        Example(row["text"], Noul(instructions=f"Does it give {meaning}?"), int(bool(row[name])))
        for row in map(json.loads, lines[:rows])
        for name, meaning in fields.items()
    ]

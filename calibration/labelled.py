"""Labelled questions by task: our own, and the public ones, which are not ours to distribute."""

import csv
import json
import random
import re
import runpy
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import yaml
from pydantic import TypeAdapter

from decidedly.files.documents import read_document
from decidedly.protocol.questions import Content, Noul, Question, Score
from decidedly.running.task_files import read_menu
from decidedly.tasks.choose.decision import choice_request

HERE = Path(__file__).parent
PUBLIC = HERE.parents[1] / "shared" / "data" / "tasks"

rise_descriptions = runpy.run_path(str(HERE.parent / "benchmarks" / "rise.py"))["described"]
as_question = TypeAdapter(Question).validate_python


class Example(NamedTuple):
    """A question about a state, and its right outcome."""

    state: Content
    question: Question
    right: int  # the index of an option or a level; for a Noul, 1 is yes
    also_right: tuple[int, ...] = ()


def example(state: Content, question: Question, label: str | int) -> Example:
    """Return an example whose label is an outcome's name or, for a level, its index."""
    if isinstance(question, Noul):
        return Example(state, question, int(label in ("yes", True)))
    if isinstance(question, Score) and isinstance(label, int):
        return Example(state, question, label)
    return Example(state, question, list(question.criteria).index(label))


def own_tasks() -> dict[str, list[Example]]:
    """Return the model-labelled tasks of tasks.yaml."""
    # Every scalar stays text, so that `no` and `off` are names.
    book = yaml.load((HERE / "tasks.yaml").read_text(encoding="utf-8"), yaml.BaseLoader)
    tasks = {}
    for name, task in book.items():
        question = as_question(task["question"])
        as_label = int if isinstance(question, Score) else str
        tasks[name] = [example(state, question, as_label(label)) for label, state in task["rows"]]
    return tasks


def _labelled_rows(path: Path, questions: dict[str, Question], rows: int) -> list[Example]:
    with path.open(encoding="utf-8", newline="") as file:
        first_rows = list(csv.DictReader(file))[:rows]
    return [
        example(row["text"], question, row[name])
        for name, question in questions.items()
        for row in first_rows
    ]


def table(task: str, split: str, rows: int) -> list[Example]:
    """Return every question about each of the first rows of a public table."""
    written = json.loads((PUBLIC / task / "questions.json").read_bytes())
    questions = {name: as_question(question) for name, question in written.items()}
    return _labelled_rows(PUBLIC / task / f"{split}.csv", questions, rows)


def short_menus(task: str, menus: int) -> list[Example]:
    """Return training rows of a long menu, asked with only a few of its options, drawn at random.

    Sorting texts under a few bare names is the commonest job, and no public task has that form.
    """
    dice, examples = random.Random(0), []
    pool = table(task, "train", 1000)
    question = pool[0].question
    names = list(question.criteria)
    for _ in range(menus):
        offered = dice.sample(names, dice.randint(3, 8))
        narrowed = question.model_copy(update={"criteria": dict.fromkeys(offered)})
        rows = [row for row in pool if names[row.right] in offered]
        examples += [example(row.state, narrowed, names[row.right]) for row in dice.sample(rows, 9)]
    return examples


def cases(name: str, rows: int) -> list[Example]:
    """Return the first cases of a public file in which each brings its own questions."""
    lines = (PUBLIC / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [
        example(case["state"], as_question(question), case["labels"][name])
        for case in map(json.loads, lines[:rows])
        for name, question in case["questions"].items()
    ]


def tickets(rows: int) -> list[Example]:
    """Return the README's question of which team takes a ticket."""
    folder = HERE.parent / "examples"
    team = read_document(folder / "tickets.yaml")["team"]
    question = as_question(team | {"criteria": dict.fromkeys(team["criteria"])})
    return _labelled_rows(folder / "tickets.csv", {"team": question}, rows)


def rise(cases: str, options: str, rows: int, *, described: bool) -> list[Example]:
    """Return a question for each point of a RISE suite, as `choose` asks it."""
    folder = PUBLIC.parent / "rise"
    given = read_document(folder / f"jev-eval-{options}.json")
    menu = read_menu(rise_descriptions(given) if described else given)
    examples = []
    for field in menu.fields:
        for case in read_document(folder / f"jev-eval-{cases}.json")[:rows]:
            if accepted := case["expect"].get(field):
                question = choice_request(case["intent"], menu).questions[field]
                names = list(question.criteria)
                right, *also = (index for index, name in enumerate(names) if name in accepted)
                examples.append(Example(case["intent"], question, right, tuple(also)))
    return examples


_TABLES = ("trec6", "sst5", "reviews", "claims", "german-intents", "banking77", "clinc151")
_CASE_FILES = ("jevbench-easy", "jevbench-original", "rules-test", "clauses")

# The tasks that "the mean over tasks" is taken of. Each takes a number of rows.
TEST_TASKS: dict[str, Callable[[int], list[Example]]] = {
    "tickets": tickets,
    **{task: partial(table, task, "test") for task in (*_TABLES, "nlupp-banking", "nlupp-hotels")},
    **{name: partial(cases, name) for name in _CASE_FILES},
    "long-reviews": lambda rows: table("long-reviews", "test", rows // 3),
}
RISE_TASKS: dict[str, Callable[[int], list[Example]]] = {
    "rise-described": partial(rise, "cases", "options-candidate", described=True),
    "rise-bare": partial(rise, "cases", "options-candidate", described=False),
    "rise-phase": partial(rise, "phase-cases", "phase-options", described=True),
}


def source_of(task: str) -> str:
    """Name the task that some rows are drawn from, so that a fit can leave all of it out."""
    return re.sub("-(short|train|test)$", "", task)


def training_tasks() -> dict[str, list[Example]]:
    """Return all that the profiles are fitted on. No test row is among it."""
    rows = {
        "trec6": 72,
        "sst5": 75,
        "reviews": 60,
        "claims": 60,
        "german-intents": 48,
        "banking77": 77,
        "clinc151": 100,
        "nlupp-banking": 24,
        "nlupp-hotels": 24,
        "long-reviews": 10,
    }
    public = {task: table(task, "train", count) for task, count in rows.items()}
    public |= {f"{task}-short": short_menus(task, 8) for task in ("banking77", "clinc151")}
    return public | {"rules-train": cases("rules-train", 50)} | own_tasks()

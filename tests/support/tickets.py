"""Questions, tables and a scripted model for the tests of ask."""

import csv
import io
import json
from pathlib import Path

from exams import saved
from loopback import system_one

QUESTIONS = {
    "team": {"type": "choice", "instructions": "Which?", "criteria": {"sales": None, "tech": "IT"}},
    "urgent": {"type": "noul", "instructions": "Is it urgent?"},
    "mood": {"type": "score", "instructions": "How is it?", "criteria": ["sad", "calm", "glad"]},
}
ADDED = [f"{name}_{part}" for name in QUESTIONS for part in ("answer", "probability")]


def reader(call):
    """Favours the option or level that the state names, and says yes to an exclamation mark."""
    state = json.dumps(call.body["state"])

    def weight(question, option):
        name = question["criteria"][int(option)] if question["type"] == "score" else option
        return 8 if name in state else 1

    return system_one(call.body, lambda question: 0.9 if "!" in state else 0.2, weight)


def asking(table, name="in.csv", questions=QUESTIONS):
    Path(name).write_bytes(table if isinstance(table, bytes) else table.encode())
    return ["ask", "--questions", saved("questions.json", questions), "--input", name]


def numbered(count):
    return "text\n" + "".join(f"tech {n}\n" for n in range(count))


def rows_of(text, **dialect):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline=""), **dialect))


def written(name="out.csv", **dialect):
    return rows_of(Path(name).read_bytes().decode(), **dialect)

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
ADDED = [
    *("team_answer", "team_probability"),
    *("urgent_answer", "urgent_probability", "urgent_yes"),
    *("mood_answer", "mood_probability", "mood_score"),
]
TAGS = {
    "faults": {
        "type": "tags",
        "instructions": "What went wrong?",
        "criteria": {"late": "It came after the day.", "broken": None, "rude": None},
    }
}


def reader(call):
    """Favours the option or level that the state names, and says yes to an exclamation mark."""
    state = json.dumps(call.body["state"])

    def weight(question, option):
        name = question["criteria"][int(option)] if question["type"] == "score" else option
        return 8 if name in state else 1

    return system_one(call.body, lambda question: 0.9 if "!" in state else 0.2, weight)


def tagger(call):
    """Says that a tag applies if the state names it."""

    def applies(question):
        tag = question["instructions"].split('"')[1]
        return 0.9 if tag in call.body["state"] else 0.2

    return system_one(call.body, applies)


def asking(table, name="in.csv", questions=QUESTIONS):
    Path(name).write_bytes(table if isinstance(table, bytes) else table.encode())
    return ["ask", "--questions", saved("questions.json", questions), "--input", name]


def numbered(count):
    return "text\n" + "".join(f"tech {n}\n" for n in range(count))


def rows_of(text, **dialect):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline=""), **dialect))


def written(name="out.csv", **dialect):
    return rows_of(Path(name).read_bytes().decode(), **dialect)

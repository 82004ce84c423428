"""One of each kind of question, as Jev gets it.

The engine ignores a draft question's words, so no other test would notice bad ones. After changing
them, run this with UPDATE_SNAPSHOTS=1 and read the difference.
"""

import asyncio
import json
import os

from paths import ROOT
from scripted import Scripted, compose, kind, role, runner_for

from decidedly.tasks.compose.job import CompositionJob
from decidedly.tasks.pick.job import PickJob

SNAPSHOT = ROOT / "docs" / "requests.json"


def abridged(criteria):
    """Two ordinary options, two starts, and one of each role."""
    if not isinstance(criteria, dict):
        return criteria
    names = sorted(criteria)
    special = {(d["role"], "starts" in d): n for n in names if "role" in (d := criteria[n] or {})}
    starts = [name for name in names if name.endswith("…")]
    ordinary = [n for n in names if "role" not in (criteria[n] or {}) and n not in starts]
    return {name: criteria[name] for name in [*ordinary[-2:], *starts[-2:], *special.values()]}


def options_of(question):
    return question["criteria"].values() if question["type"] == "choice" else ()


def two_words_then_end():
    def noul(question):
        return {"fits": 0.8, "complete": 0.9, "misfit": 0.1, "stated": 0.9}[kind(question)]

    def weight(question, option):
        typed = question["instructions"].get("before", "")
        ending = role(question, option) in ("end", "complete")
        return (
            9.0
            if (ending and typed != "") or option == "(end)"
            else 3.0
            if option in ("cats", "s…")
            else 1.0
        )

    return Scripted(noul=noul, weight=weight)


def test_the_questions_read_as_recorded():
    few_words = {"vocabulary_size": 2, "tries": 2}
    settings = {
        "talk": few_words,
        "diffuse": few_words | {"frequent": 2, "blanks": 3},
        "spell": {},
        "say": {"lookup_lead": 0, "lookup_rounds": 1},
        "say --grounded": {"grounded": True, "context": "Cats sleep.", "max_words": 1},
        "title": {"max_words": 2},
    }
    examples = {}
    for name in [*settings, "pick"]:
        decider = two_words_then_end()
        if name == "pick":
            asyncio.run(
                runner_for(decider).run(PickJob.of("Fly to Oslo", {"destination": "a city"}).task())
            )
        else:
            compose(CompositionJob.of(name.split()[0], "Do cats sleep?", settings[name]), decider)
        for request in (each.to_wire() for each in decider.requests):
            for id_, question in request["questions"].items():
                label = f"{name}: {kind(question)}" + (
                    " (polish)"
                    if any("text" in (option or {}) for option in options_of(question))
                    else ""
                )
                shown = question | (
                    {"criteria": abridged(question["criteria"])} if "criteria" in question else {}
                )
                examples.setdefault(label, {"state": request["state"], "questions": {id_: shown}})
    text = json.dumps(examples, indent=1, ensure_ascii=False) + "\n"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        SNAPSHOT.write_text(text, encoding="utf-8")
    assert text == SNAPSHOT.read_text(encoding="utf-8")

"""Whether a literal reader can follow say's questions.

    python benchmarks/wording.py

A scripted server steers `say` through a few sentences. Some of the questions that it
gets go to the strongest local judge with `kind` removed, so that the judge must read their words.
A page is cut to twelve options, since the judge reads a longer menu only in part.
"""

import json
import random
import sys
from pathlib import Path

from harness import python

import decidedly
from decidedly.protocol.portable import restored
from decidedly.protocol.questions import Choice

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from loopback import Loopback, system_one

SENTENCES = {
    "What is the capital of Spain?": "The capital of Spain is Madrid",
    "What do bees make?": "Bees make honey",
    "Is the moon a planet?": "No, the moon is not a planet",
    "Who wrote Hamlet?": "Hamlet was written by William Shakespeare",
    "What colour is a ripe banana?": "A ripe banana is yellow",
}
OPTIONS = 12
_SAY = """
import sys, decidedly
decidedly.say(sys.argv[1], tries=1, model=decidedly.Model("systemone:x", base_url=sys.argv[2]))
"""


def right_option(request, question, words):
    """The step's kind and place, and its right option; None if it is no step."""
    options, place = question["criteria"], question["instructions"]
    if place["kind"] != "fill":
        return None
    at = len(place.get("before", request["state"]["draft"]).split())
    if "before" in place:
        text = (", " if at and words[at - 1].endswith(",") else "") + words[at].rstrip(",")
        return "polish", at, next((name for name in options if options[name]["text"] == text), None)
    word = words[at].rstrip(",").lower() if at < len(words) else "(end)"
    starts = [name for name in options if name.endswith("…") and word.startswith(name[:-1])]
    right = next(
        (name for name in options if name.lower() == word), max(starts, key=len, default=None)
    )
    return ("word" if right and right.lower() == word else "start"), at, right


def steps(asked, words):
    seen = []

    def reply(call):
        def weight(sent, option):
            if sent["type"] != "choice":
                return 1.0
            question = restored(Choice.model_validate(sent)).model_dump()  # as Jev gets it
            step = right_option(call.body, question, words)
            name = dict(zip(sent["criteria"], question["criteria"], strict=True))[option]
            if step and name == step[2]:
                seen.append((*step, call.body["state"], question))
                return 1.0
            return 1e-6

        return system_one(call.body, weight=weight)

    with Loopback(reply) as server:
        python("-c", _SAY, asked, server.url)
    return seen


def leads(right, state, question):
    """The right option keeps its likeliest confusions: the question's words, and like starts."""
    names, dice = list(question["criteria"]), random.Random(0)
    asked = state["messages"][-1]["content"].lower().rstrip("?").split()

    def closeness(name):
        alike = name.endswith("…") and name[0] == right[0].lower() and len(name) < 3
        return name == right, name.lower() in asked or alike or name[0] == "(", dice.random()

    kept = sorted(names, key=closeness)[-OPTIONS:]
    literal = {
        "type": "choice",
        "instructions": {
            key: part for key, part in question["instructions"].items() if key != "kind"
        },
        "criteria": {name: question["criteria"][name] for name in names if name in kept},
    }
    return decidedly.ask(state, {"q": literal}, model="local:xlarge").answers["q"].value == right


tally = {"word": [], "start": [], "polish": []}
for asked, sentence in SENTENCES.items():
    words = sentence.split()
    for kind, at, *step in steps(asked, words):
        if at in (1, len(words) - 1):
            tally[kind].append(leads(*step))
print(json.dumps({kind: f"{sum(each)}/{len(each)}" for kind, each in tally.items()}))

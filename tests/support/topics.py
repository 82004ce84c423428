"""A table of made-up messages on four topics, and a server that knows each one's topic."""

import csv
import io
import zlib
from itertools import product
from pathlib import Path

from exams import saved
from loopback import system_one

THINGS = {
    "weather": ["the rain forecast", "the snow storm", "the wind speed", "the heat wave"],
    "music": ["the new album", "the guitar song", "the jazz playlist", "the rock concert"],
    "banking": ["my savings account", "the money transfer", "my credit card", "the bank loan"],
    "cooking": ["the soup recipe", "baking bread", "roasting a chicken", "the pasta sauce"],
}
FORMS = ["Tell me about {}", "A question on {}", "Any news of {}", "I need help with {}", "And {}"]
ENDINGS = ["", " today", ", please", " now", " again"]
TOPICS = {
    form.format(thing) + ending: topic
    for topic, things in THINGS.items()
    for thing, form, ending in product(things, FORMS, ENDINGS)
}
TOPIC = {"type": "choice", "instructions": "What is it about?", "criteria": list(THINGS)}
# Nothing in a text shows this answer, so no classifier can learn it.
PARITY = {"type": "choice", "instructions": "Which pile?", "criteria": ["left", "right"]}


def parity_of(text):
    return PARITY["criteria"][zlib.crc32(text.encode()) // 7 % 2]


def knowing_topics(call, name="test-1.0"):
    text = call.body["state"]
    right = (TOPICS.get(text), parity_of(text))
    reply = system_one(call.body, weight=lambda _, option: 40 if option in right else 1)
    return reply | {"model": name}


def table_text(texts):
    content = io.StringIO()
    csv.writer(content, lineterminator="\n").writerows([["text"], *([text] for text in texts)])
    return content.getvalue()


def saved_table(texts, name="in.csv"):
    return saved(name, table_text(texts))


def rows_in(name):
    with Path(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))

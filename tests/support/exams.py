"""Scripted models and small files for the tests of choosing and measuring."""

import json
from pathlib import Path

from loopback import system_one

MENU = {"size": ["small", "large"], "sound": ["silent", "rain", "jazz"]}
CASES = [
    {"id": "up", "group": "size", "intent": "large print", "expect": {"size": ["large"]}},
    {"id": "down", "group": "size", "intent": "small print", "expect": {"size": ["small"]}},
    {"id": "wet", "intent": "small, with rain", "expect": {"size": ["small"], "sound": ["rain"]}},
]


def saved(name, content):
    path = Path(name)
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return path


def exam(cases=CASES, menu=MENU):
    """The start of a command that evaluates these cases."""
    files = ["--cases", saved("cases.json", cases), "--options", saved("menu.json", menu)]
    return ["eval", "choices", *files]


def numbered_cases(count):
    return [
        {"id": f"c{n}", "intent": f"large {n}", "expect": {"size": ["large"]}} for n in range(count)
    ]


def literal(call):
    """A decider that favours the options which the state names."""
    return system_one(call.body, weight=lambda _, option: 8 if option in call.body["state"] else 1)


def chat_reply(text, **rest):
    return {"choices": [{"message": {"role": "assistant", "content": text}}], **rest}


def flags_for(server, model):
    return ["--model", model, "--base-url", server.url, "--rate-limit", "5000"]


def score(share):
    return share["passed"], share["total"]


def made_up_word(number):
    """Spell a number in letters, since texts that differ only in digits count as near copies."""
    return "w" + "".join("bcdfghjklm"[int(digit)] for digit in str(number))

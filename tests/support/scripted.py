"""Deciders that answer by a rule, in this process."""

import asyncio
import random

from loopback import system_one

from decidedly.models.resolving import resolve
from decidedly.protocol.answers import Response
from decidedly.protocol.limits import Limits
from decidedly.running.composition import run_job
from decidedly.running.runner import Runner


class Scripted:
    name = "scripted"
    billed = False

    def __init__(self, limits=None, **rules):
        self.limits = limits or Limits()
        self.rules = rules
        self.requests = []

    async def decide(self, request):
        self.requests.append(request)
        return Response.model_validate(system_one(request.to_wire(), **self.rules))


def kind(question):
    instructions = question["instructions"]
    return instructions["kind"] if isinstance(instructions, dict) else "plain"


def role(question, option):
    criteria = question["criteria"]
    return (criteria[option] or {}).get("role") if isinstance(criteria, dict) else None


def hostile(name, seed=0):
    dice = random.Random(seed)
    rules = {
        "uniform": {},
        "zeros": {"noul": lambda q: 0.0, "weight": lambda q, o: 0.0},
        "ones": {"noul": lambda q: 1.0},
        "take back": {"noul": lambda q: 0.99 if kind(q) == "misfit" else 0.4},
        "never complete": {
            "noul": lambda q: 0.9 * (kind(q) == "fits"),
            "weight": lambda q, o: dice.random() * (role(q, o) not in ("end", "complete")),
        },
        "escapes": {
            "weight": lambda q, o: float(role(q, o) in ("other", "skip", "reject", "invalid"))
        },
        "ties": {
            "noul": lambda q: dice.choice([0.3, 0.5, 0.75]),
            "weight": lambda q, o: dice.randint(0, 1),
        },
        "random": {"noul": lambda q: dice.random(), "weight": lambda q, o: dice.random() ** 30},
    }
    return Scripted(**rules[name])


HOSTILE = ["uniform", "zeros", "ones", "take back", "never complete", "escapes", "ties", "random"]


def runner_for(decider, budget=None):
    """A runner for a decider of this process, which counts as a local model."""
    return Runner(decider, resolve("local:small"), budget)


def compose(job, decider, budget=None, on_event=None):
    return asyncio.run(run_job(job, runner_for(decider, budget).account(on_event)))

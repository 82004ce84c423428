"""The `choose` task: it asks about every field of a menu at once, and settles on one decision.

An open intent, such as "surprise me", should not bring the same decision every time. Its repeats
go through numbered slots, and each slot after 0 varies the shortlists and the draw.
"""

import math
import random
import re
from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from decidedly.names import Scalar
from decidedly.protocol.answers import Response
from decidedly.protocol.questions import Choice, Content, Question, Request
from decidedly.tasks.choose.constraints import best_combination
from decidedly.tasks.choose.intents import as_words, shortlist
from decidedly.tasks.choose.menu import Menu
from decidedly.tasks.choose.menu_fields import MenuField, MenuOption
from decidedly.tasks.task import Task, send

MAX_INTENT_CHARS = 4_000

# A constraint may force a value whose probability was rounded to zero or, failing that, one that
# was left off the shortlist. So both need a finite score, and the first must be the better.
_LEAST_PROBABILITY = 1e-6
_UNOFFERED_PROBABILITY = 1e-12
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


class Chosen(BaseModel, frozen=True):
    """A field's value and its best rival. A chat model gives no probabilities."""

    value: Scalar
    probability: float | None = None
    runner_up: Scalar | None = None
    runner_up_probability: float | None = None


def choose(intent: str, menu: Menu, slot: int = 0) -> Task[dict[str, Chosen]]:
    """Choose a value for every field of the menu, in one request."""
    response = yield from send(choice_request(intent, menu, slot))
    return settle(response, menu, slot)


def choice_request(intent: str, menu: Menu, slot: int = 0) -> Request:
    """Build the request that has the intent as its state, and a Choice for each field."""
    questions = {
        name: _question(name, field, shortlist(intent, field, slot))
        for name, field in menu.fields.items()
    }
    return Request(state=intent, questions=questions)


def whole_questions(menu: Menu) -> dict[str, Question]:
    """Return each field's question with all of its values on offer, and not only a shortlist."""
    return {name: _question(name, field, field.values) for name, field in menu.fields.items()}


def _question(name: str, field: MenuField, offered: Sequence[MenuOption]) -> Question:
    ranks = _ranks_in_words(field)
    criteria: dict[str, Content | None] = {
        option.name: option.full_description or ranks.get(option.name) for option in offered
    }
    instructions = field.question or f'What should "{as_words(name)}" be set to?'
    return Choice(instructions=instructions, criteria=criteria)


def _ranks_in_words(field: MenuField) -> dict[str, str]:
    """Describe each value as low or high among the others, if all of them are bare numbers.

    A small model cannot tell by itself that 150 words a minute is slow.
    """
    for option in field.values:
        if option.full_description or not _NUMBER.fullmatch(option.name):
            return {}
    names = sorted(field.options, key=float)
    middle = (len(names) - 1) / 2
    ranks = {}
    for position, name in enumerate(names):
        if position < middle:
            ranks[name] = "low"
        elif position > middle:
            ranks[name] = "high"
        else:
            ranks[name] = "medium"
    ranks[names[0]] = "lowest"
    ranks[names[-1]] = "highest"
    return ranks


def settle(response: Response, menu: Menu, slot: int = 0) -> dict[str, Chosen]:
    """Return the most probable combination of values that breaks no constraint.

    A slot after 0 samples from the probabilities instead. Adding Gumbel noise to log-probabilities
    and taking the best is such a sample, and it lets the same solver keep the constraints.
    """
    ranked = {name: dict(response.choice(name).ranked()) for name in menu.fields}
    scores = {name: _logprobs(field, ranked[name]) for name, field in menu.fields.items()}
    if slot > 0:
        rng = random.Random(slot)
        for by_value in scores.values():
            for value in by_value:
                by_value[value] -= math.log(rng.expovariate(1))
    return {
        name: _with_runner_up(menu.fields[name], winner, ranked[name])
        for name, winner in best_combination(menu, scores).items()
    }


def _logprobs(field: MenuField, probabilities: Mapping[str, float]) -> dict[str, float]:
    """Return a finite log-probability for every value of a field, offered or not."""
    logprobs = {}
    for name in field.options:
        if name in probabilities:
            logprobs[name] = math.log(max(probabilities[name], _LEAST_PROBABILITY))
        else:
            logprobs[name] = math.log(_UNOFFERED_PROBABILITY)
    return logprobs


def _with_runner_up(field: MenuField, winner: str, ranked: Mapping[str, float]) -> Chosen:
    """Pair the winning value with the best other one. `ranked` has the most probable first."""
    value, probability = field.options[winner].value, ranked.get(winner, 0.0)
    runner_up = next((name for name in ranked if name != winner), None)
    if runner_up is None:
        return Chosen(value=value, probability=probability)
    return Chosen(
        value=value,
        probability=probability,
        runner_up=field.options[runner_up].value,
        runner_up_probability=ranked[runner_up],
    )

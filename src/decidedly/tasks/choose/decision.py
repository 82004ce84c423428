"""Asks a model for every field of a menu at once, and settles on one decision."""

import math
import random
import re
from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from decidedly.names import Scalar
from decidedly.protocol.answers import Response
from decidedly.protocol.questions import Choice, Content, Question, Request
from decidedly.tasks.choose.constraints import best_combination
from decidedly.tasks.choose.intents import shortlist, spaced
from decidedly.tasks.choose.menu import Menu, MenuField, MenuOption
from decidedly.tasks.task import Task, send

MAX_INTENT_CHARS = 4_000

# A constraint may force a value that was rounded to zero or, failing that, one never offered.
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
    return settle((yield from send(choice_request(intent, menu, slot))), menu, slot)


def choice_request(intent: str, menu: Menu, slot: int = 0) -> Request:
    questions = {
        field: _question(field, setting, shortlist(intent, setting, slot))
        for field, setting in menu.fields.items()
    }
    return Request(state=intent, questions=questions)


def whole_questions(menu: Menu) -> dict[str, Question]:
    """Each field's question, with no shortlist."""
    return {field: _question(field, it, it.values) for field, it in menu.fields.items()}


def _question(field: str, setting: MenuField, offered: Sequence[MenuOption]) -> Question:
    return Choice(
        instructions=setting.question or f'What should "{spaced(field)}" be set to?',
        criteria=_criteria(setting, offered),
    )


def _criteria(setting: MenuField, offered: Sequence[MenuOption]) -> dict[str, Content | None]:
    ranks = _ranks(setting)
    return {option.name: about(option) or ranks.get(option.name) for option in offered}


def _ranks(setting: MenuField) -> dict[str, str]:
    """Where bare numbers stand among themselves: a small model cannot tell that 150 is slow."""
    if not all(_NUMBER.fullmatch(each.name) and not about(each) for each in setting.values):
        return {}
    names = sorted(setting.options, key=float)
    middle = (len(names) - 1) / 2
    ranks = {
        name: "low" if place < middle else "high" if place > middle else "medium"
        for place, name in enumerate(names)
    }
    return ranks | {names[0]: "lowest", names[-1]: "highest"}


def about(option: MenuOption) -> str:
    aliases = f"(also: {', '.join(option.aliases)})" if option.aliases else ""
    return f"{option.description} {aliases}".strip()


def settle(response: Response, menu: Menu, slot: int = 0) -> dict[str, Chosen]:
    """The most probable combination that breaks no constraint.

    An open intent's later slots draw from the probabilities instead, or "surprise me" would bring
    the same thing eight times. The best of scores with Gumbel noise added is such a draw.
    """
    luck = random.Random(slot)
    shares = {field: dict(response.choice(field).ranked()) for field in menu.fields}
    scores = {
        field: {
            name: score - (math.log(luck.expovariate(1)) if slot else 0)
            for name, score in _log_scores(setting, shares[field]).items()
        }
        for field, setting in menu.fields.items()
    }
    return {
        field: _chosen(menu.fields[field], name, shares[field])
        for field, name in best_combination(menu, scores).items()
    }


def _log_scores(setting: MenuField, shares: Mapping[str, float]) -> dict[str, float]:
    return {
        name: math.log(
            max(shares[name], _LEAST_PROBABILITY) if name in shares else _UNOFFERED_PROBABILITY
        )
        for name in setting.options
    }


def _chosen(setting: MenuField, name: str, ranked: Mapping[str, float]) -> Chosen:
    rival = next((other for other in ranked if other != name), None)
    return Chosen(
        value=setting.options[name].value,
        probability=ranked.get(name, 0.0),
        runner_up=None if rival is None else setting.options[rival].value,
        runner_up_probability=None if rival is None else ranked[rival],
    )

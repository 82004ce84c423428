"""Asks a model for every field of a menu at once, and settles on one decision."""

import json
import math
import random
import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from decidedly.errors import ModelError
from decidedly.menus.constraints import best_combination
from decidedly.menus.intents import shortlist, spaced
from decidedly.menus.menu import Menu, Option, Scalar, Setting, name_of
from decidedly.models.interfaces import Prompt
from decidedly.protocol.answers import Response
from decidedly.protocol.questions import Choice, Content, Question, Request, compact_json
from decidedly.runs.events import Spending

MAX_INTENT_CHARS = 4_000
REPLY_TOKENS = 200

# A constraint may force a value that was rounded to zero or, failing that, one never offered.
_LEAST_PROBABILITY = 1e-6
_UNOFFERED_PROBABILITY = 1e-12
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


class UnreadableReplyError(ModelError):
    """The model answered, but not in the format that it was asked for."""


class Chosen(BaseModel, frozen=True):
    """A field's value and its best rival. A chat model gives no probabilities."""

    value: Scalar
    probability: float | None = None
    runner_up: Scalar | None = None
    runner_up_probability: float | None = None


class Selection(Spending, frozen=True):
    """What `choose` decided, and what that took."""

    decision: dict[str, Scalar]
    fields: dict[str, Chosen]
    cached: bool = False


def choice_request(intent: str, menu: Menu, slot: int = 0) -> Request:
    questions: dict[str, Question] = {
        field: Choice(
            instructions=setting.question or f'What should "{spaced(field)}" be set to?',
            criteria=_criteria(setting, shortlist(intent, setting, slot)),
        )
        for field, setting in menu.fields.items()
    }
    return Request(state=intent, questions=questions)


def _criteria(setting: Setting, offered: Sequence[Option]) -> dict[str, Content | None]:
    ranks = _ranks(setting)
    return {option.name: _about(option) or ranks.get(option.name) for option in offered}


def _ranks(setting: Setting) -> dict[str, str]:
    """Where bare numbers stand among themselves: a small model cannot tell that 150 is slow."""
    if not all(_NUMBER.fullmatch(each.name) and not _about(each) for each in setting.values):
        return {}
    names = sorted(setting.options, key=float)
    middle = (len(names) - 1) / 2
    ranks = {
        name: "low" if place < middle else "high" if place > middle else "medium"
        for place, name in enumerate(names)
    }
    return ranks | {names[0]: "lowest", names[-1]: "highest"}


def _about(option: Option) -> str:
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


def _log_scores(setting: Setting, shares: Mapping[str, float]) -> dict[str, float]:
    return {
        name: math.log(
            max(shares[name], _LEAST_PROBABILITY) if name in shares else _UNOFFERED_PROBABILITY
        )
        for name in setting.options
    }


def _chosen(setting: Setting, name: str, ranked: Mapping[str, float]) -> Chosen:
    rival = next((other for other in ranked if other != name), None)
    return Chosen(
        value=setting.options[name].value,
        probability=ranked.get(name, 0.0),
        runner_up=None if rival is None else setting.options[rival].value,
        runner_up_probability=None if rival is None else ranked[rival],
    )


def choice_prompt(intent: str, menu: Menu, slot: int = 0) -> Prompt:
    """The same menu, for a model that writes."""
    offered = {field: shortlist(intent, setting, slot) for field, setting in menu.fields.items()}
    lines = [
        "Choose the settings that best fit the user's request. Reply with one JSON object and "
        "nothing else. Give it exactly these keys, each with one of its listed values:",
        compact_json({field: [each.value for each in offered[field]] for field in offered}),
    ]
    for field, setting in menu.fields.items():
        notes = [f"{each.name}: {_about(each)}." for each in offered[field] if _about(each)]
        if setting.question or notes:
            lines.append(" ".join(filter(None, [f"About {field}.", setting.question, *notes])))
    lines += [
        f"If {compact_json(rule.when)}, then {compact_json(rule.then)}."
        for rule in menu.constraints
    ]
    return Prompt(intent, system="\n".join(lines), max_tokens=REPLY_TOKENS)


def bare_json(reply: str) -> Any:
    """A written reply, read strictly: an application would not get past a code fence either."""
    try:
        return json.loads(reply)
    except (ValueError, RecursionError) as error:
        raise UnreadableReplyError("The model's reply is not bare JSON.") from error


def settle_written(reply: str, menu: Menu) -> dict[str, Chosen]:
    """A writer's decision, with as few fields changed as the constraints allow."""
    decision = bare_json(reply)
    if fault := menu.fault_in(decision):
        raise ModelError(f"The model's decision is invalid: {fault}.")
    scores = {
        field: {name: float(name == name_of(decision[field])) for name in setting.options}
        for field, setting in menu.fields.items()
    }
    return {
        field: Chosen(value=menu.fields[field].options[name].value)
        for field, name in best_combination(menu, scores).items()
    }

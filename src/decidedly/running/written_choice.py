"""Puts a menu to a model that writes, and reads the JSON that it replies with.

This is no task, since a task sees only probabilities.
"""

import json
from typing import Any

from decidedly.errors import ModelError
from decidedly.files.documents import unique_keys
from decidedly.models.interfaces import Prompt
from decidedly.names import name_of
from decidedly.protocol.questions import compact_json
from decidedly.tasks.choose.constraints import best_combination
from decidedly.tasks.choose.decision import Chosen
from decidedly.tasks.choose.intents import shortlist
from decidedly.tasks.choose.menu import Menu

REPLY_TOKENS = 200


class UnreadableReplyError(ModelError):
    """The model answered, but not in the format that it was asked for."""


def choice_prompt(intent: str, menu: Menu, slot: int = 0) -> Prompt:
    """Build the prompt that lists a menu's values, their descriptions and its constraints."""
    offered = {name: shortlist(intent, field, slot) for name, field in menu.fields.items()}
    values = {name: [option.value for option in options] for name, options in offered.items()}
    lines = [
        "Choose the settings that best fit the user's request. Reply with one JSON object and "
        "nothing else. Give it exactly these keys, each with one of its listed values:",
        compact_json(values),
    ]
    for name, field in menu.fields.items():
        notes = [field.question] if field.question else []
        described = [option for option in offered[name] if option.full_description]
        notes += [f"{option.name}: {option.full_description}." for option in described]
        if notes:
            lines.append(" ".join([f"About {name}.", *notes]))
    lines += [
        f"If {compact_json(constraint.when)}, then {compact_json(constraint.then)}."
        for constraint in menu.constraints
    ]
    return Prompt(intent, system="\n".join(lines), max_tokens=REPLY_TOKENS)


def bare_json(reply: str) -> Any:
    """Parse a reply as JSON and nothing else. An application would fail on a code fence too."""
    try:
        return json.loads(reply, object_pairs_hook=unique_keys)
    except (ValueError, RecursionError) as error:
        raise UnreadableReplyError("The model's reply is not bare JSON.") from error


def settle_written(reply: str, menu: Menu) -> dict[str, Chosen]:
    """Return a writer's decision, with as few fields changed as the constraints allow."""
    decision = menu.respelled(bare_json(reply))
    problem = menu.validation_error(decision)
    if problem:
        raise ModelError(f"The model's decision is invalid: {problem}.")
    scores = {
        name: dict.fromkeys(field.options, 0.0) | {name_of(decision[name]): 1.0}
        for name, field in menu.fields.items()
    }
    return {
        name: Chosen(value=menu.fields[name].options[winner].value)
        for name, winner in best_combination(menu, scores).items()
    }

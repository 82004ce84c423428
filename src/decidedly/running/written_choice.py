"""The same menu for a model that writes, which is no task: its reply is text."""

import json
from typing import Any

from decidedly.errors import ModelError
from decidedly.files.documents import unique_keys
from decidedly.models.interfaces import Prompt
from decidedly.names import name_of
from decidedly.protocol.questions import compact_json
from decidedly.tasks.choose.constraints import best_combination
from decidedly.tasks.choose.decision import Chosen, about
from decidedly.tasks.choose.intents import shortlist
from decidedly.tasks.choose.menu import Menu

REPLY_TOKENS = 200


class UnreadableReplyError(ModelError):
    """The model answered, but not in the format that it was asked for."""


def choice_prompt(intent: str, menu: Menu, slot: int = 0) -> Prompt:
    offered = {field: shortlist(intent, setting, slot) for field, setting in menu.fields.items()}
    lines = [
        "Choose the settings that best fit the user's request. Reply with one JSON object and "
        "nothing else. Give it exactly these keys, each with one of its listed values:",
        compact_json({field: [each.value for each in offered[field]] for field in offered}),
    ]
    for field, setting in menu.fields.items():
        notes = [f"{each.name}: {about(each)}." for each in offered[field] if about(each)]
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
        return json.loads(reply, object_pairs_hook=unique_keys)
    except (ValueError, RecursionError) as error:
        raise UnreadableReplyError("The model's reply is not bare JSON.") from error


def settle_written(reply: str, menu: Menu) -> dict[str, Chosen]:
    """A writer's decision, with as few fields changed as the constraints allow."""
    decision = menu.respelled(bare_json(reply))
    if fault := menu.validation_error(decision):
        raise ModelError(f"The model's decision is invalid: {fault}.")
    scores = {
        field: {name: float(name == name_of(decision[field])) for name in setting.options}
        for field, setting in menu.fields.items()
    }
    return {
        field: Chosen(value=menu.fields[field].options[name].value)
        for field, name in best_combination(menu, scores).items()
    }

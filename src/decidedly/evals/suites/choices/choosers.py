"""Gets a decision out of a decider, a model that writes, or an application's route."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing, asynccontextmanager
from functools import partial
from typing import Any, TypeAlias

from decidedly.evals.suites.choices.call_options import CallOptions
from decidedly.models.interfaces import Prompt, Written, usage_in
from decidedly.models.opening import open_writer
from decidedly.models.resolving import ResolvedModel
from decidedly.names import Scalar, name_of
from decidedly.progress import Progress
from decidedly.protocol.answers import Usage
from decidedly.running.ledger import Ledger
from decidedly.running.runner import Runner
from decidedly.running.written_choice import UnreadableReplyError, bare_json, choice_prompt
from decidedly.tasks.choose.decision import choose
from decidedly.tasks.choose.menu import Menu

# An invented value this short is recorded, to help find the fault. A longer one may quote the user.
_RECORDED_CHARS = 24

# A function from an intent to the fields that the decision adds to its row.
Chooser: TypeAlias = Callable[[str], Awaitable[dict[str, Any]]]


@asynccontextmanager
async def open_chooser(
    menu: Menu, model: ResolvedModel, calls: CallOptions, ledger: Ledger, progress: Progress
) -> AsyncIterator[Chooser]:
    """Open a model of any kind, and yield the function that has it choose from the menu."""
    if model.back_end.role == "route":
        from decidedly.models.route import Route

        async with aclosing(Route(model, calls.headers)) as route:

            async def post(intent: str) -> str:
                ledger.charge(model, 1, 0)  # what the application makes of an intent is not known
                return await route.post(intent)

            yield partial(_ask_route, post, menu, calls.paths)
    elif model.back_end.writes:
        async with open_writer(model) as writer:
            yield partial(_ask_writer, partial(ledger.write, writer, model), menu)
    else:
        async with Runner.open(model, progress=progress) as runner:
            yield partial(_ask_decider, runner, ledger, menu)


async def _ask_decider(runner: Runner, ledger: Ledger, menu: Menu, intent: str) -> dict[str, Any]:
    account = runner.account_in(ledger)
    fields = await account.run(choose(intent, menu))
    return {
        "decision": {name: chosen.value for name, chosen in fields.items()},
        "probabilities": {
            name: round(chosen.probability or 0, 4) for name, chosen in fields.items()
        },
        "usage": _recorded_usage(account.usage),
        "answered_by": account.answered_by,
        "modelled_tokens": account.spent.modelled_tokens,
    }


async def _ask_writer(
    write: Callable[[Prompt], Awaitable[Written]], menu: Menu, intent: str
) -> dict[str, Any]:
    written = await write(choice_prompt(intent, menu))
    usage = _recorded_usage(written.usage)
    try:
        decision = menu.respelled(bare_json(written.text))
    except UnreadableReplyError as error:
        written.check_whole()  # a reply that was cut off is a failed call, not a fault of format
        return {"error": str(error), "unreadable": True, "usage": usage}
    return {"decision": _redact(decision, menu, intent), "usage": usage}


async def _ask_route(
    post: Callable[[str], Awaitable[str]], menu: Menu, paths: Mapping[str, str], intent: str
) -> dict[str, Any]:
    try:
        reply = bare_json(await post(intent))
    except UnreadableReplyError as error:
        return {"error": str(error), "unreadable": True}
    decision = {}
    for name, field in menu.fields.items():
        value = _find_field(reply, name, paths.get(name))
        # An application may well send as a number what its menu lists as text.
        if isinstance(value, Scalar) and name_of(value) in field.options:
            value = field.options[name_of(value)].value
        if value is not None:
            decision[name] = value
    return {
        "decision": _redact(menu.respelled(decision), menu, intent),
        "usage": _recorded_usage(usage_in(reply)),
    }


def _find_field(reply: Any, name: str, path: str | None) -> Any:
    """Return what a reply holds at a path such as `config.sounds.0`, or None.

    With no path, the field is looked for in the reply's `decision`, or else at its top level.
    """
    if path:
        steps = path.split(".")
    elif isinstance(reply, dict) and isinstance(reply.get("decision"), dict):
        steps = ["decision", name]
    else:
        steps = [name]
    found = reply
    for step in steps:
        if isinstance(found, list):
            found = {str(index): item for index, item in enumerate(found)}
        if not isinstance(found, dict):
            return None
        found = found.get(step)
    return found


def _redact(decision: object, menu: Menu, intent: str) -> dict[str, Any] | None:
    """Return a decision that scores the same, without whatever else the model chose to say."""
    if not isinstance(decision, dict):
        return None
    redacted = {}
    for name, value in decision.items():
        if name in menu.fields:
            may_be_kept = _is_harmless(value, intent) or menu.fields[name].offers(value)
            redacted[name] = value if may_be_kept else None
    if len(redacted) < len(decision):
        redacted["(other fields)"] = None  # so that the decision stays invalid
    return redacted


def _is_harmless(value: object, intent: str) -> bool:
    """Return whether a value that a model invented is too short and plain to quote the user."""
    text = str(value)
    return isinstance(value, str | int) and len(text) <= _RECORDED_CHARS and intent not in text


def _recorded_usage(usage: Usage) -> dict[str, int] | None:
    """Return token counts under the names that records use, or None if one was not reported."""
    if usage.input_tokens is None or usage.output_tokens is None:
        return None
    return {"prompt_tokens": usage.input_tokens, "completion_tokens": usage.output_tokens}

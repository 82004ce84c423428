"""Gets a decision for each case out of a decider, a writer or an application's route."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

from decidedly.checks import quoted
from decidedly.errors import InputError, Setting
from decidedly.evals.recording import Plan, recording
from decidedly.evals.records import MAX_CASES, Record
from decidedly.evals.suites.choices.cases import ChoiceCases
from decidedly.evals.suites.choices.scorecard import ChoiceRow
from decidedly.models.back_ends import DEFAULT_MAX_CALLS
from decidedly.models.endpoints import usage_in
from decidedly.models.interfaces import Writer
from decidedly.models.opening import open_writer
from decidedly.models.resolving import ResolvedModel
from decidedly.names import Scalar, name_of
from decidedly.protocol.answers import Usage
from decidedly.running.runner import Runner
from decidedly.running.written_choice import UnreadableReplyError, bare_json, choice_prompt
from decidedly.tasks.choose.constraints import check_satisfiable
from decidedly.tasks.choose.decision import choose
from decidedly.tasks.choose.menu import Menu

if TYPE_CHECKING:
    from decidedly.models.route import Route

# An invented value this short helps to find the fault. A longer one may quote the user.
_KEPT_CHARS = 24

# From an intent to the fields of its row.
Chooser: TypeAlias = Callable[[str], Awaitable[dict[str, Any]]]


@dataclass(frozen=True)
class Calls:
    """Which calls a run makes, and for a route, how."""

    repeat: int = 1
    max_calls: int | None = None
    batch: int | None = None  # from 1
    headers: Mapping[str, str] = field(default_factory=dict)
    paths: Mapping[str, str] = field(default_factory=dict)  # where each field is in a reply

    def check(self, exam: ChoiceCases, model: ResolvedModel) -> None:
        counts = {"repeat": self.repeat, "max_calls": self.max_calls, "batch": self.batch}
        for name, count in counts.items():
            if count is not None and count < 1:
                raise InputError(Setting(name), f" must be at least 1, not {count}.")
        if self.repeat * len(exam.cases) > MAX_CASES:
            raise InputError(
                Setting("repeat"), f" {self.repeat} would pass the limit of {MAX_CASES:,} calls."
            )
        if (self.headers or self.paths) and model.back_end.role != "route":
            raise InputError(
                Setting("header"),
                " and ",
                Setting("map"),
                " go with ",
                Setting("model", "route:URL"),
                ".",
            )
        for name in self.paths.keys() - exam.menu.fields.keys():
            raise InputError(
                Setting("map"), f" names {quoted(name)}, which is not a field of the menu."
            )

    def in_batch(self, blanks: list[ChoiceRow]) -> list[ChoiceRow]:
        if self.batch is None:
            return blanks
        size = self.max_calls or DEFAULT_MAX_CALLS
        if batch := blanks[(self.batch - 1) * size : self.batch * size]:
            return batch
        raise InputError(
            "There is no ",
            Setting("batch"),
            f" {self.batch}; the last is {-(-len(blanks) // size)}.",
        )

    def check_covered(self, needed: int, model: ResolvedModel) -> None:
        most = self.max_calls or (DEFAULT_MAX_CALLS if model.back_end.bounded else needed)
        if needed > most:
            raise InputError(
                f"This run needs {needed} calls and ",
                Setting("max_calls"),
                f" is {most}, so nothing was sent. Raise it, or take {most} at a time with ",
                Setting("batch", "1"),
                ", ",
                Setting("batch", "2"),
                " and so on.",
            )


async def run_choices(
    exam: ChoiceCases, model: ResolvedModel, calls: Calls, plan: Plan
) -> Record[ChoiceRow]:
    """The decision cache plays no part: every row is a call."""
    calls.check(exam, model)
    check_satisfiable(exam.menu)
    settings = exam.settings(plan.output) | {"paths": dict(calls.paths)}
    head = Record[ChoiceRow]("choices", str(model.identity), settings)
    intents = {case.id: case.intent for case in exam.cases}
    blanks = [ChoiceRow(id=id_, sample=n) for id_ in intents for n in range(calls.repeat)]
    with recording(head, ChoiceRow, plan) as run:
        pending = run.pending(calls.in_batch(blanks))
        calls.check_covered(len(pending), model)
        if pending:
            async with _open_chooser(exam.menu, model, calls, plan) as chooser:

                async def answer(blank: ChoiceRow) -> ChoiceRow:
                    return blank.model_copy(update=await chooser(intents[blank.id]))

                await run.fill(pending, answer, model, "Choosing")
        return run.finish()


@asynccontextmanager
async def _open_chooser(
    menu: Menu, model: ResolvedModel, calls: Calls, plan: Plan
) -> AsyncIterator[Chooser]:
    if model.back_end.role == "route":
        from decidedly.models.route import Route

        async with aclosing(Route(model, calls.headers)) as route:
            yield partial(_by_route, route, menu, calls.paths)
    elif model.back_end.writes:
        async with open_writer(model) as writer:
            yield partial(_by_writer, writer, menu)
    else:
        async with Runner.open(model, progress=plan.progress) as runner:
            yield partial(_by_decider, runner, menu)


async def _by_decider(runner: Runner, menu: Menu, intent: str) -> dict[str, Any]:
    account = runner.account()
    fields = await account.run(choose(intent, menu))
    return {
        "decision": {name: chosen.value for name, chosen in fields.items()},
        "probabilities": {name: round(it.probability or 0, 4) for name, it in fields.items()},
        "usage": _usage(account.usage),
        "answered_by": account.answered_by,
        "modelled_tokens": account.spent.modelled_tokens,
    }


async def _by_writer(writer: Writer, menu: Menu, intent: str) -> dict[str, Any]:
    written = await writer.write(choice_prompt(intent, menu))
    try:
        decision = _discreet(menu.respelled(bare_json(written.text)), menu, intent)
    except UnreadableReplyError as error:
        written.check_whole()
        return {"error": str(error), "unreadable": True, "usage": _usage(written.usage)}
    return {"decision": decision, "usage": _usage(written.usage)}


async def _by_route(
    route: "Route", menu: Menu, paths: Mapping[str, str], intent: str
) -> dict[str, Any]:
    try:
        reply = bare_json(await route.post(intent))
    except UnreadableReplyError as error:
        return {"error": str(error), "unreadable": True}
    found = {}
    for name, setting in menu.fields.items():
        value = _field_in(reply, name, paths.get(name))
        # An application may well send as a number what its menu lists as text.
        option = setting.options.get(name_of(value)) if isinstance(value, Scalar) else None
        if value is not None:
            found[name] = option.value if option else value
    return {
        "decision": _discreet(menu.respelled(found), menu, intent),
        "usage": _usage(usage_in(reply)),
    }


def _field_in(reply: Any, name: str, path: str | None) -> Any:
    """What stands at a path such as `config.sounds.0`; by default at NAME or decision.NAME."""
    wrapped = isinstance(reply, dict) and isinstance(reply.get("decision"), dict)
    for step in path.split(".") if path else ["decision", name] if wrapped else [name]:
        if isinstance(reply, list):
            reply = {str(index): item for index, item in enumerate(reply)}
        reply = reply.get(step) if isinstance(reply, dict) else None
    return reply


def _discreet(decision: object, menu: Menu, intent: str) -> dict[str, Any] | None:
    """A decision that scores the same, without whatever else the model chose to say."""
    if not isinstance(decision, dict):
        return None

    def kept(name: str, value: Any) -> bool:
        text = str(value)
        harmless = isinstance(value, str | int) and len(text) <= _KEPT_CHARS and intent not in text
        return harmless or menu.fields[name].offers(value)

    known = {name: value for name, value in decision.items() if name in menu.fields}
    others = {"(other fields)": None} if len(known) < len(decision) else {}
    return {name: value if kept(name, value) else None for name, value in known.items()} | others


def _usage(usage: Usage) -> dict[str, int] | None:
    if usage.input_tokens is None or usage.output_tokens is None:
        return None
    return {"prompt_tokens": usage.input_tokens, "completion_tokens": usage.output_tokens}

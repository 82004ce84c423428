"""Runs `choose` for one intent, on a decider or a writer, through the decision cache."""

import time

from decidedly.checks import check_text
from decidedly.errors import InputError, Setting
from decidedly.models.opening import open_writer
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import Progress, quietly
from decidedly.running.budget import Budget
from decidedly.running.decision_cache import cached_decision
from decidedly.running.results import Selection, Spending
from decidedly.running.runner import Runner
from decidedly.running.written_choice import UnreadableReplyError, choice_prompt, settle_written
from decidedly.tasks.choose import decision
from decidedly.tasks.choose.constraints import check_satisfiable
from decidedly.tasks.choose.decision import MAX_INTENT_CHARS, Chosen
from decidedly.tasks.choose.menu import Menu


async def choose_from(
    menu: Menu,
    intent: str,
    judge: ResolvedModel,
    budget: Budget | None,
    *,
    cache: bool,
    progress: Progress = quietly,
) -> Selection:
    """Return the values of a menu that fit an intent. With `cache`, a recent decision is reused."""
    check_text(intent, "intent", MAX_INTENT_CHARS)

    async def decide(slot: int) -> Selection:
        check_satisfiable(menu)
        if judge.back_end.writes:
            if budget not in (None, Budget()):
                raise InputError(
                    f"Budgets are for deciders; {judge.name} gets one call, within ",
                    Setting("timeout_s"),
                    ".",
                )
            return await _by_writer(intent, menu, judge, slot)
        async with Runner.open(judge, budget, progress) as runner:
            return _selection(*await runner.run(decision.choose(intent, menu, slot)))

    return await (cached_decision(intent, menu, judge, decide, progress) if cache else decide(0))


async def _by_writer(intent: str, menu: Menu, model: ResolvedModel, slot: int) -> Selection:
    async with open_writer(model) as writer:
        started = time.monotonic()
        written = await writer.write(choice_prompt(intent, menu, slot))
    input_tokens = written.usage.input_tokens or 0
    spent = Spending(
        model=writer.name,
        requests=1,
        input_tokens=input_tokens,
        seconds=round(time.monotonic() - started, 3),
        cost_usd=None if model.price is None else input_tokens * model.price / 1e6,
    )
    try:
        return _selection(settle_written(written.text, menu), spent)
    except UnreadableReplyError:
        written.check_whole()
        raise


def _selection(fields: dict[str, Chosen], spent: Spending) -> Selection:
    values = {field: chosen.value for field, chosen in fields.items()}
    return Selection(decision=values, fields=fields, **spent.model_dump())

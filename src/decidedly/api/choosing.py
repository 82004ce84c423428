"""Choosing settings from Python."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from decidedly.errors import InputError
from decidedly.menus.cache import remembered
from decidedly.menus.choosing import (
    MAX_INTENT_CHARS,
    Chosen,
    Selection,
    choice_prompt,
    choice_request,
    settle,
    settle_written,
)
from decidedly.menus.constraints import check_satisfiable
from decidedly.menus.menu import Menu
from decidedly.models.deciders import open_decider
from decidedly.models.spec import Model, as_model
from decidedly.models.writers import is_writer, open_writer
from decidedly.progress import Progress, quietly
from decidedly.runs.blocking import blocking
from decidedly.runs.composing import check_text
from decidedly.runs.driver import Budget, Driver
from decidedly.runs.events import Spending


async def choose_async(
    intent: str,
    options: str | Path | Mapping[str, Any],
    *,
    model: str | Model | None = None,
    budget: Budget | None = None,
    cache: bool = True,
) -> Selection:
    """Give each field of `options` (a file or a mapping) the value that fits the intent.

    With `cache`, a decision is kept on disk for an hour, and a repeat of it opens no model.
    """
    return await choose_from(Menu.of(options), intent, as_model(model), budget, cache=cache)


choose = blocking(choose_async)


async def choose_from(
    menu: Menu,
    intent: str,
    model: Model,
    budget: Budget | None,
    *,
    cache: bool,
    progress: Progress = quietly,
) -> Selection:
    check_text(intent, "intent", MAX_INTENT_CHARS)
    judge = model.or_default("large")

    async def decide(slot: int) -> Selection:
        check_satisfiable(menu)
        if is_writer(judge):
            if budget not in (None, Budget()):
                raise InputError(
                    f"Budgets are for deciders; {judge.name} gets one call, within --timeout."
                )
            return await _by_writer(intent, menu, judge, slot)
        async with open_decider(judge, progress) as decider:
            driver = Driver(decider, budget, usd_per_million_tokens=judge.usd_per_million_tokens)
            response = await driver.ask(choice_request(intent, menu, slot))
            return _selection(settle(response, menu, slot), driver.spent)

    return await (remembered(intent, menu, judge, decide) if cache else decide(0))


async def _by_writer(intent: str, menu: Menu, model: Model, slot: int) -> Selection:
    async with open_writer(model) as writer:
        started = time.monotonic()
        written = await writer.write(choice_prompt(intent, menu, slot))
    spent = Spending(
        model=writer.name,
        requests=1,
        input_tokens=written.usage.input_tokens or 0,
        seconds=round(time.monotonic() - started, 3),
    )
    return _selection(settle_written(written.text, menu), spent)


def _selection(fields: dict[str, Chosen], spent: Spending) -> Selection:
    decision = {field: chosen.value for field, chosen in fields.items()}
    return Selection(decision=decision, fields=fields, **spent.model_dump())

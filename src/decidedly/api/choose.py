"""Chooses settings from a menu, from Python."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from decidedly.models.model import Model
from decidedly.running.blocking import blocking
from decidedly.running.budget import Budget
from decidedly.running.choosing import choose_from
from decidedly.running.results import Selection
from decidedly.running.task_files import read_menu
from decidedly.tasks.choose import decision
from decidedly.teaching.use import read_taught, resolve_judge


async def choose_async(
    intent: str,
    options: str | Path | Mapping[str, Any],
    *,
    model: str | Model | None = None,
    budget: Budget | None = None,
    cache: bool = True,
    taught: str | Path | None = None,
) -> Selection:
    """Give each field of `options` (a file or a mapping) the value that fits the intent.

    With `cache`, a decision is kept on disk for an hour, and a repeat of it opens no model.
    """
    menu = read_menu(options)
    judge = resolve_judge(model, decision.whole_questions(menu), read_taught(taught), writers=True)
    return await choose_from(menu, intent, judge, budget, cache=cache)


choose = blocking(choose_async)

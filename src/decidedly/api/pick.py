"""Picking values out of a text, from Python."""

from dataclasses import replace
from datetime import date

from decidedly.models.model import Model
from decidedly.models.resolving import resolve
from decidedly.running.blocking import blocking
from decidedly.running.budget import Budget
from decidedly.running.results import Picks
from decidedly.running.runner import Runner
from decidedly.running.single import run_pick
from decidedly.tasks.pick.conventions import Conventions
from decidedly.tasks.pick.job import FieldsLike, PickJob, Wanted


async def pick_async(
    text: str,
    fields: FieldsLike,
    *,
    model: str | Model | None = None,
    budget: Budget | None = None,
    locale: str | None = None,
    today: date | str | None = None,
    share_spans: bool = False,
) -> Picks:
    """Find each field's value in `text`.

    `fields` holds names, or names with descriptions. For typed values it is a Pydantic class or a
    JSON Schema, and `locale` and `today` settle numbers and dates that could be read in two ways.
    """
    conventions = Conventions.of(locale, today)
    wanted = replace(Wanted.of(fields), conventions=conventions, share_spans=share_spans)
    job, chosen = PickJob(text, wanted), resolve(model)
    async with Runner.open(chosen, budget) as runner:
        return await run_pick(job, runner)


pick = blocking(pick_async)

"""Picking values out of a text, from Python."""

from collections.abc import Iterable, Mapping

from decidedly.models.model import Model, as_model
from decidedly.running.blocking import blocking
from decidedly.running.budget import Budget
from decidedly.running.results import Picks
from decidedly.running.runner import Runner
from decidedly.tasks.pick.job import PickJob


async def pick_async(
    text: str,
    fields: Iterable[str] | Mapping[str, str | None],
    *,
    model: str | Model | None = None,
    budget: Budget | None = None,
) -> Picks:
    """Find each field's value in `text`. `fields` holds names, or names with descriptions."""
    job, chosen = PickJob.of(text, fields), as_model(model).or_default("judge").for_any_question()
    async with Runner.open(chosen, budget) as runner:
        return await run_pick(job, runner)


pick = blocking(pick_async)


async def run_pick(job: PickJob, runner: Runner) -> Picks:
    fields, spent = await runner.run(job.task())
    return Picks(fields=fields, **vars(spent))

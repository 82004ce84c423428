"""Runs `pick` for the page, which shows each field's value and marks its spans in the text."""

from dataclasses import replace
from typing import Any

from decidedly.running.runner import Runner
from decidedly.running.single import run_pick
from decidedly.tasks.pick.conventions import Conventions
from decidedly.tasks.pick.job import PickJob, Wanted
from decidedly.web.bodies import PickBody


def job_of(body: PickBody) -> PickJob:
    """Return the checked job that a request asks for."""
    conventions = Conventions.of(body.locale.strip() or None, body.today or None)
    wanted = replace(Wanted.of(body.fields), conventions=conventions, share_spans=body.share_spans)
    return PickJob(body.text, wanted)


async def pick(job: PickJob, runner: Runner) -> dict[str, Any]:
    """Pick the job's fields, and return them with the text that their spans refer to."""
    picks = await run_pick(job, runner)
    return {"text": job.text, **picks.model_dump()}

"""A pick as the page asks for it and shows it."""

from dataclasses import replace
from typing import Any

from decidedly.running.runner import Runner
from decidedly.running.single import run_pick
from decidedly.tasks.pick.conventions import Conventions
from decidedly.tasks.pick.job import PickJob, Wanted
from decidedly.web.bodies import PickBody
from decidedly.web.wording import without_flags


def job_of(body: PickBody) -> PickJob:
    conventions = Conventions.of(body.locale.strip() or None, body.today or None)
    wanted = replace(Wanted.of(body.fields), conventions=conventions, share_spans=body.share_spans)
    return PickJob(body.text, wanted)


async def pick(job: PickJob, runner: Runner) -> dict[str, Any]:
    picks = (await run_pick(job, runner)).model_dump()
    for field in picks["fields"].values():
        for picked in (field, *field["items"]):
            picked["reason"] = picked["reason"] and without_flags(picked["reason"])
    return {"text": job.text, **picks}

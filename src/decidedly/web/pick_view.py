"""Runs `pick` for the page, which shows each field's value and marks its spans in the text."""

from typing import Any

from decidedly.running.runner import Runner
from decidedly.running.single import run_pick
from decidedly.tasks.pick.fields import FieldValue
from decidedly.tasks.pick.job import PickJob, PickSpec
from decidedly.web.bodies import PickBody, UploadedDocument


def job_of(body: PickBody) -> PickJob:
    """Return the checked job that a request asks for."""
    spec = parse_schema(body.schema_file) if body.schema_file else PickSpec.of(body.fields)
    locale, today = body.locale.strip() or None, body.today or None
    return PickJob(body.text, spec.with_settings(locale, today, share_spans=body.share_spans))


def parse_schema(file: UploadedDocument) -> PickSpec:
    """Return the fields in an uploaded file."""
    return PickSpec.of_document(file.parse(), file.name)


def describe_fields(spec: PickSpec) -> list[dict[str, str]]:
    """Return each field's name, with what the model is told about it."""
    return [{"name": field.name, "description": field.described} for field in spec.fields]


async def pick(job: PickJob, runner: Runner) -> dict[str, Any]:
    """Pick the job's fields, and return them with the text that their spans refer to."""
    result = (await run_pick(job, runner)).model_dump()
    for picked in result["fields"].values():
        picked["shown"] = _shown(picked["value"])
    return {"text": job.text, **result}


def _shown(value: FieldValue) -> str:
    """Write a value out here, since JavaScript would change the digits of a large integer."""
    if isinstance(value, list):
        return " · ".join(map(_shown, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value)

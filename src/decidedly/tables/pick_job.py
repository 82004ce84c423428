"""Turns `pick` into a job for a table, with four columns for each field."""

import logging

from decidedly.checks import quoted
from decidedly.running.resuming import fingerprint
from decidedly.tables.cases import TextColumns
from decidedly.tables.jobs import Cells, TableJob
from decidedly.tables.table import Row
from decidedly.tasks.pick.fields import Picked
from decidedly.tasks.pick.job import PickJob, PickSpec
from decidedly.tasks.task import Task

# Why a user's class refused a row's values as a whole.
ROW_REASON = "decidedly_reason"

_SUFFIXES = ("answer", "probability", "text", "reason")

_log = logging.getLogger(__name__)


def pick_job(texts: TextColumns, spec: PickSpec) -> TableJob:
    """Return the job that picks fields out of each row."""
    names = [field.name for field in spec.fields]
    warned_of: set[str] = set()

    def task(row: Row) -> Task[Cells]:
        return _cells((yield from PickJob(texts.plain_text(row), spec).picks()))

    def derive(row: Row, stored: Cells) -> Cells:
        # A class's validators are code, which no fingerprint covers, so they run on every call.
        form = spec.filled({name: _picked(name, stored) for name in names})
        for name, picked in form.fields.items():
            if picked.text and picked.reason and name not in warned_of:
                warned_of.add(name)
                text, column = quoted(picked.text), quoted(f"{name}_answer")
                _log.warning("%s is left out of %s. %s", text, column, picked.reason)
        return _cells(form.fields) | {ROW_REASON: form.reason}

    columns = [f"{name}_{suffix}" for name in names for suffix in _SUFFIXES]
    if spec.user_class:
        columns.append(ROW_REASON)
    return TableJob(
        columns, pick_settings(spec), texts.plain_text, task, derive, texts=texts, outcomes=_outcome
    )


def _outcome(name: str, cells: Cells) -> list[str]:
    """Return what became of a field, for a summary that must quote no value."""
    if cells[f"{name}_answer"] not in (None, []):
        return ["found"]
    return ["unclear" if cells[f"{name}_text"] else "not found"]


def pick_settings(spec: PickSpec) -> dict[str, object]:
    """Return all that a pick depends on, apart from the model and the text."""
    today = spec.conventions.today
    return {
        "fields": fingerprint({field.name: field.described for field in spec.fields}),
        "schema": None if spec.schema is None else fingerprint(spec.schema),
        "locale": spec.conventions.locale,
        "today": today.isoformat() if today else None,
        "share_spans": spec.share_spans,
    }


def _cells(picks: dict[str, Picked]) -> Cells:
    cells: Cells = {}
    for name, picked in picks.items():
        values = (picked.value, round(picked.probability, 4), picked.text, picked.reason)
        cells |= {
            f"{name}_{suffix}": value for suffix, value in zip(_SUFFIXES, values, strict=True)
        }
    return cells


def _picked(name: str, stored: Cells) -> Picked:
    """Return a field's result as far as a row's cells keep it, which is without its offsets."""
    value, probability, text, reason = (stored.get(f"{name}_{suffix}") for suffix in _SUFFIXES)
    return Picked(
        text=text, start=None, end=None, probability=probability or 0, value=value, reason=reason
    )

"""What the page is told about a table. Lists keep their order, where JavaScript's keys do not."""

from collections.abc import Iterator
from typing import Any

from decidedly.checks import quoted
from decidedly.errors import InputError, shortened
from decidedly.evals.statistics import Share
from decidedly.tables.jobs import Cells
from decidedly.tasks.ask.question_set import outcomes
from decidedly.teaching.reports import Tally
from decidedly.web.table.changes import ACCURACIES, usable_columns
from decidedly.web.table.forms import Form
from decidedly.web.table.sheet import Sheet, has_questions
from decidedly.web.table.shelf import Folder
from decidedly.web.table.work import Outcome

_SHOWN_CHARS = 4000


def listed(folder: Folder) -> dict[str, Any]:
    try:
        work = folder.work()
    except InputError as error:
        return {"id": folder.id, "problem": str(error)}
    changed = folder.path.stat().st_mtime
    return {"id": folder.id, "name": work.name, "rows": work.rows, "changed": changed}


def rows_of(sheet: Sheet) -> list[list[str | None]]:
    """Each row's number as messages give it, its text, and any reason that it cannot be asked."""
    return [
        [
            row.place.split()[-1],
            shortened(sheet.texts.plain_text(row), _SHOWN_CHARS),
            sheet.validation_error(row),
        ]
        for row in sheet.rows
    ]


def state_of(sheet: Sheet) -> dict[str, Any]:
    work, back_end = sheet.work, sheet.untaught.back_end
    return {
        "id": sheet.folder.id,
        "name": work.name,
        "setup": sheet.setup,
        "key": sheet.key,
        "columns": usable_columns(sheet.table),
        "text_columns": work.text_columns,
        "model": sheet.model_name,
        "local": back_end.local,
        "embedded": back_end.embedded,
        "accuracy": work.accuracy,
        "accuracies": ACCURACIES,
        "questions": [_question(sheet, name) for name in work.questions],
        "answers": [cells and answers_in(sheet, cells) for cells in sheet.answers()],
        "taught": bool(sheet.rounds),
        "relabelled": is_relabelled(sheet),
        "notices": list(_notices(sheet)),
    }


def answers_in(sheet: Sheet, cells: Cells) -> list[list[Any] | None]:
    """An answer and its probability for each question."""
    return [
        [cells[f"{name}_answer"], cells[f"{name}_probability"]]
        if name in sheet.answerable
        else None
        for name in sheet.work.questions
    ]


def is_relabelled(sheet: Sheet) -> bool:
    return bool(sheet.rounds) and sheet.rounds[-1].labels != sheet.labels_mark


def _question(sheet: Sheet, name: str) -> dict[str, Any]:
    question, rounds = sheet.work.questions[name], sheet.rounds
    taught = bool(rounds) and name in rounds[-1].questions
    return {
        **Form.of(name, question).model_dump(),
        "outcomes": outcomes(question),
        "answerable": name in sheet.answerable,
        "labels": sheet.labels[name].by_row,
        "rounds": [
            _figures(it.questions[name]) for it in rounds if taught and name in it.questions
        ],
    }


def _figures(outcome: Outcome) -> dict[str, Any]:
    def measured(tally: Tally) -> dict[str, Any]:
        share = Share(tally.correct, tally.n)
        return {"rate": share.rate, "interval": share.interval, "n": tally.n}

    before = measured(outcome.before) if outcome.before else None
    return outcome.model_dump() | {"before": before, "after": measured(outcome.after)}


def _notices(sheet: Sheet) -> Iterator[str]:
    if sheet.model_name != sheet.work.model:
        yield f"{sheet.work.model} is not on offer now, so {sheet.model_name} takes its place."
    if any(map(has_questions, sheet.table.rows())):
        yield "Rows of this table bring their own questions. Here, all get the same ones."
    for name, labels in sheet.labels.items():
        if labels.strays:
            index, cell = next(iter(labels.strays.items()))
            more = f", like {count:,} more" if (count := len(labels.strays) - 1) else ""
            yield (
                f"{quoted(cell)} in {sheet.rows[index].place} is not an answer to {name}, so that "
                f"label is set aside{more}."
            )

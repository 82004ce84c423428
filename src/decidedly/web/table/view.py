"""Describes a table as the JSON that the page draws.

Whatever has an order is sent as a list, since JavaScript reorders keys that look like numbers.
"""

from collections.abc import Iterator
from typing import Any

from decidedly.checks import quoted
from decidedly.errors import InputError, shortened
from decidedly.evals.statistics import Share
from decidedly.tables.jobs import Cells
from decidedly.tasks.ask.question_set import outcomes
from decidedly.web.table.changes import TARGET_ACCURACIES, uniquely_named_columns
from decidedly.web.table.document import CorrectCount, TaughtFigures
from decidedly.web.table.forms import QuestionForm
from decidedly.web.table.snapshot import TableSnapshot, has_own_questions
from decidedly.web.table.storage import TableFolder

# A longer text is shortened for the page. The model still reads all of it.
_MAX_SHOWN_CHARS = 4000


def describe_folder(folder: TableFolder) -> dict[str, Any]:
    """Return a table's entry in the list of stored tables, or the reason that it cannot open."""
    try:
        document = folder.read_document()
    except InputError as error:
        return {"id": folder.id, "problem": str(error)}
    changed = folder.path.stat().st_mtime
    return {"id": folder.id, "name": document.name, "rows": document.rows, "changed": changed}


def describe_rows(snapshot: TableSnapshot) -> list[list[str | None]]:
    """Return each row's number as messages give it, its text, and why it cannot be asked, if so."""
    return [
        [
            row.place.split()[-1],
            shortened(snapshot.texts.plain_text(row), _MAX_SHOWN_CHARS),
            snapshot.validation_error(row),
        ]
        for row in snapshot.rows
    ]


def describe_table(snapshot: TableSnapshot) -> dict[str, Any]:
    """Return everything that the page shows of an open table, except the rows' texts."""
    document, back_end = snapshot.document, snapshot.model.back_end
    return {
        "id": snapshot.folder.id,
        "name": document.name,
        "setup": snapshot.setup,
        "answers_key": snapshot.answers_key,
        "columns": uniquely_named_columns(snapshot.table),
        "text_columns": document.text_columns,
        "model": snapshot.model_name,
        "local": back_end.local,
        "embedded": back_end.embedded,
        "accuracy": document.accuracy,
        "accuracies": TARGET_ACCURACIES,
        "questions": [_describe_question(snapshot, name) for name in document.questions],
        "answers": [
            describe_answers(snapshot, cells) if cells else None
            for cells in snapshot.read_answers()
        ],
        "taught": snapshot.last_round is not None,
        "relabelled": is_relabelled(snapshot),
        "notices": list(_notices(snapshot)),
    }


def describe_answers(snapshot: TableSnapshot, cells: Cells) -> list[list[Any] | None]:
    """Return a row's answer and its probability for each question, or None if it is not asked."""
    return [
        [cells[f"{name}_answer"], cells[f"{name}_probability"]]
        if name in snapshot.answerable_questions
        else None
        for name in snapshot.document.questions
    ]


def is_relabelled(snapshot: TableSnapshot) -> bool:
    """Return whether the labels have changed since the table was last taught."""
    last_round = snapshot.last_round
    return last_round is not None and last_round.labels != snapshot.labels_fingerprint


def _describe_question(snapshot: TableSnapshot, name: str) -> dict[str, Any]:
    question = snapshot.document.questions[name]
    history = []
    # If the last round left this question untaught, its earlier figures no longer hold.
    if snapshot.last_round and name in snapshot.last_round.questions:
        history = [past.questions[name] for past in snapshot.rounds if name in past.questions]
    return {
        **QuestionForm.of(name, question).model_dump(),
        "outcomes": outcomes(question),
        "answerable": name in snapshot.answerable_questions,
        "labels": snapshot.labels[name].by_row,
        "rounds": [_describe_figures(figures) for figures in history],
    }


def _describe_figures(figures: TaughtFigures) -> dict[str, Any]:
    return {
        "labels": figures.labels,
        "before": _describe_accuracy(figures.before) if figures.before else None,
        "after": _describe_accuracy(figures.after),
        "features": figures.evidence,
        "thresholds": [threshold.model_dump() for threshold in figures.promised],
        "warnings": figures.warnings,
    }


def _describe_accuracy(count: CorrectCount) -> dict[str, Any]:
    share = Share(count.correct, count.n)
    return {"rate": share.rate, "interval": share.interval, "n": count.n}


def _notices(snapshot: TableSnapshot) -> Iterator[str]:
    """Yield a sentence for each way in which the table is not used as it was stored."""
    stored_model = snapshot.document.model
    if snapshot.model_name != stored_model:
        yield f"{stored_model} is not available now, so {snapshot.model_name} takes its place."
    if any(map(has_own_questions, snapshot.table.rows())):
        yield "Rows of this table bring their own questions. Here, all get the same ones."
    for name, labels in snapshot.labels.items():
        if labels.invalid_by_row:
            (index, cell), *others = labels.invalid_by_row.items()
            more = f", like {len(others):,} more" if others else ""
            yield (
                f"{quoted(cell)} in {snapshot.rows[index].place} is not an answer to {name}, so "
                f"that label is set aside{more}."
            )

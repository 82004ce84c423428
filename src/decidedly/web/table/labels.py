"""Reads a question's labels. Those given on the page override those that the table came with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from decidedly.errors import InputError
from decidedly.protocol.questions import Question
from decidedly.tables.cases import is_empty, label_of
from decidedly.tables.table import Table
from decidedly.tasks.ask.question_set import outcomes


@dataclass(frozen=True)
class QuestionLabels:
    """One question's labels by row, and the would-be labels that are none of its answers."""

    by_row: dict[int, str] = field(default_factory=dict)
    invalid_by_row: dict[int, Any] = field(default_factory=dict)


def read_labels(
    table: Table, name: str, question: Question, page_labels: Mapping[int, str | None]
) -> QuestionLabels:
    """Return a question's labels. None among the `page_labels` clears the table's own label."""
    column, valid_answers = table.column(name), set(outcomes(question))
    labels = QuestionLabels()
    # Refusing a cell is slow, and most cells repeat, so each distinct one is parsed once.
    parsed: dict[tuple[str, bool], str | None] = {}
    for index, row in enumerate(table.rows()):
        if index in page_labels:
            label = page_labels[index]
            if label in valid_answers:
                labels.by_row[index] = label
            elif label is not None:
                labels.invalid_by_row[index] = label
            continue
        # A JSON row may hold its labels in an object, where a Score's level is an index.
        in_object = isinstance(row.values.get("labels"), dict)
        if in_object:
            cell = row.values["labels"].get(name)
        else:
            cell = row.values.get(column) if column else None
        if is_empty(cell):
            continue
        key = (repr(cell), in_object)
        if key not in parsed:
            parsed[key] = _label_or_none(cell, name, question, by_index=in_object)
        label = parsed[key]
        if label is None:
            labels.invalid_by_row[index] = cell
        else:
            labels.by_row[index] = label
    return labels


def _label_or_none(cell: Any, name: str, question: Question, *, by_index: bool) -> str | None:
    try:
        return label_of(cell, name, question, by_index=by_index)
    except InputError:
        return None

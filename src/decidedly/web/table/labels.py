"""Reads a question's labels. Those given on the page override those that the table came with."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from decidedly.errors import InputError
from decidedly.tables.cases import empty_cells_in, is_empty, label_of
from decidedly.tables.table import Table
from decidedly.tables.tag_labels import EmptyCells, tags_in
from decidedly.tasks.ask.tags import SEPARATOR, joined
from decidedly.web.table.questions import PageQuestion, Tags


@dataclass(frozen=True)
class QuestionLabels:
    """One question's labels by row, and the would-be labels that are none of its answers.

    `own_cells` has the cells of the table's own labels, whether or not the page overrides them.
    """

    by_row: dict[int, str] = field(default_factory=dict)
    invalid_by_row: dict[int, Any] = field(default_factory=dict)
    own_cells: dict[int, Any] = field(default_factory=dict)


def label_column(table: Table, name: str, names: Collection[str]) -> str | None:
    """Return the column with the labels of one of these questions, as `teach` would choose it."""
    corrected = None if f"{name}_label" in names else table.column(f"{name}_label")
    return corrected or table.column(name)


def read_labels(
    table: Table,
    column: str | None,
    name: str,
    question: PageQuestion,
    page_labels: Mapping[int, str | None],
) -> QuestionLabels:
    """Return a question's labels. None among the `page_labels` hides the table's own label."""
    labels = QuestionLabels()
    empty_cell: object = None
    if column and isinstance(question, Tags):
        meaning = empty_cells_in(table, column, question.criteria)
        empty_cell = [] if meaning is EmptyCells.NO_TAGS else None
    # Refusing a cell is slow, and most cells repeat, so each distinct one is parsed once.
    parsed: dict[tuple[str, bool], str | None] = {}
    for index, row in enumerate(table.rows()):
        # A JSON row may hold its labels in an object, where a Score's level may be an index.
        in_object = isinstance(row.values.get("labels"), dict)
        if in_object:
            cell = row.values["labels"].get(name)
        else:
            cell = row.values.get(column) if column else None
        if is_empty(cell):
            cell = empty_cell
        if cell is not None:
            labels.own_cells[index] = cell
        if index in page_labels:
            cell = _as_cell(page_labels[index], question)
        if cell is None:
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


def _as_cell(page_label: str | None, question: PageQuestion) -> object:
    """Return a stored label as a cell. A tag that has been removed leaves the others standing."""
    if page_label is None or not isinstance(question, Tags):
        return page_label
    return [tag for tag in page_label.split(SEPARATOR) if tag in question.criteria]


def _label_or_none(cell: Any, name: str, question: PageQuestion, *, by_index: bool) -> str | None:
    try:
        if isinstance(question, Tags):
            applying = tags_in(cell, name, question.criteria)
            return joined(tag for tag in question.criteria if tag in applying)
        return label_of(cell, name, question, by_index=by_index)
    except InputError:
        return None

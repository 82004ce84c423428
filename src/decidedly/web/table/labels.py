"""A question's labels: those that the table came with, under those given on the page."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from decidedly.errors import InputError
from decidedly.protocol.questions import Question
from decidedly.tables.cases import is_empty, label_of
from decidedly.tables.table import Table
from decidedly.tasks.ask.question_set import outcomes


@dataclass(frozen=True)
class Labels:
    by_row: dict[int, str]
    strays: dict[int, Any]  # what stands in a label's place, but is none of the question's answers

    @classmethod
    def of(
        cls, table: Table, name: str, question: Question, given: Mapping[int, str | None]
    ) -> "Labels":
        column, known = table.column(name), set(outcomes(question))
        labels = cls({}, {})
        read: dict[tuple[str, bool], str | None] = {}  # a miss is slow, and most cells repeat
        for index, row in enumerate(table.rows()):
            if index in given:
                if (label := given[index]) is not None:
                    (labels.by_row if label in known else labels.strays)[index] = label
                continue
            apart = isinstance(row.values.get("labels"), dict)
            cell = row.values["labels"].get(name) if apart else column and row.values.get(column)
            if is_empty(cell):
                continue
            if (key := (repr(cell), apart)) not in read:
                read[key] = _label_or_none(cell, name, question, by_index=apart)
            if (label := read[key]) is None:
                labels.strays[index] = cell
            else:
                labels.by_row[index] = label
        return labels


def _label_or_none(cell: Any, name: str, question: Question, *, by_index: bool) -> str | None:
    try:
        return label_of(cell, name, question, by_index=by_index)
    except InputError:
        return None

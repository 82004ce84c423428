"""What a table's rows say: the text of each, the questions to put to it, and its labels."""

import json
import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from decidedly.checks import check_spelling, nearest, quoted, slip_for
from decidedly.errors import InputError, Setting
from decidedly.names import Scalar, name_of
from decidedly.protocol.questions import Content, Noul, Question, Score
from decidedly.tables.delimited import plain
from decidedly.tables.table import TEXT, Row, Table
from decidedly.tasks.ask.question_set import NO, YES, Questions, outcomes, parse_questions

# `teach --suggest` says in this column how it chose each row: at random, or for being hard.
DRAWN_COLUMN = "decidedly_drawn"
DRAWN_AT_RANDOM, DRAWN_AS_HARD = "random", "hard"

_log = logging.getLogger(__name__)

_YES_OR_NO = {"true": YES, "false": NO, "1": YES, "0": NO, "y": YES, "n": NO}


class TextColumns:
    """Where a table keeps its text. Several columns form an object."""

    def __init__(self, table: Table, named: Sequence[str] = ()) -> None:
        if named or not table.columns:
            self.columns = [table.require(name) for name in named if table.columns]
        elif (usual := table.column(TEXT, exact_wins=False)) is not None:
            self.columns = [usual]
        elif table.dialect is None and "state" in table.columns:
            self.columns = ["state"]
        elif len(table.columns) == 1:
            self.columns = list(table.columns)
        else:
            self.columns = [
                table.require(TEXT, "Name the text's column with ", Setting("text_column"), ".")
            ]

    def of(self, row: Row) -> Content | None:
        if len(self.columns) == 1:
            return _content(row.values.get(self.columns[0]))
        return {name.strip(): _content(row.values.get(name)) for name in self.columns}

    def plain_text(self, row: Row) -> str:
        """For a task that takes no object."""
        content = self.of(row) or ""
        if isinstance(content, dict):
            return "\n".join(f"{name}: {value}" for name, value in content.items() if value)
        return content if isinstance(content, str) else "\n".join(map(str, content))


def _content(cell: Any) -> Content | None:
    if is_empty(cell):
        return None
    if isinstance(cell, str):
        return cell.replace("\r\n", "\n")
    return cell if isinstance(cell, dict | list) else str(cell)


def is_empty(cell: Any) -> bool:
    if isinstance(cell, float):
        return math.isnan(cell)  # as pandas holds an empty cell
    return cell is None or (isinstance(cell, str) and not cell.strip())


def questions_for(table: Table, row: Row, shared: Questions | None) -> Questions:
    """A JSON Lines row may bring its own."""
    objects = {key: value for key, value in row.values.items() if isinstance(value, dict)}
    with table.blaming(row):
        if "questions" in objects:
            return _parsed(json.dumps(objects["questions"]))
        nested = [key for key, it in objects.items() if dict in map(type, it.values())]
        check_spelling(nested, ["questions"])
    if shared is None:
        raise InputError(
            f"{table.name}, {row.place}: there is no question to ask; give ",
            Setting("questions", "FILE"),
            ".",
        )
    return shared


@lru_cache(64)
def _parsed(questions: str) -> Questions:
    return parse_questions(json.loads(questions), "questions")


@dataclass(frozen=True)
class LabelledCase:
    """A row with labels. `questions` holds only those that it has a label for."""

    id: str
    place: str
    state: Content | None
    questions: Questions
    labels: Mapping[str, str]
    drawn_at_random: bool = True  # only such rows give an estimate of accuracy


def labelled_cases(
    table: Table, texts: TextColumns, shared: Questions | None
) -> list[LabelledCase]:
    """Return the rows of a table that have a label for any question."""
    columns: dict[str, str] = {}
    drawn_column = table.column(DRAWN_COLUMN)
    cases = []
    names = list(shared or {})
    _check_stray_keys(table, [*names, *(f"{name}_label" for name in names), "labels"])
    for id_, row in zip(_ids(table), table.rows(), strict=True):
        questions = questions_for(table, row, shared)
        given = row.values.get("labels")
        apart = isinstance(given, dict) or (
            table.dialect is None and "state" in row.values and "labels" in table.columns
        )
        if not apart:
            for name in questions.keys() - columns.keys():
                columns[name] = _label_column(table, name, questions)
            given = {name: row.values.get(columns[name]) for name in questions}
        with table.blaming(row):
            labels = _labels(given or {}, questions, by_index=apart)
            at_random = drawn_column is None or _is_random(row.values.get(drawn_column))
        if labels:
            asked = {name: questions[name] for name in labels}
            cases.append(LabelledCase(id_, row.place, texts.of(row), asked, labels, at_random))
    if not cases:
        raise InputError(f"{table.name} holds no labels.")
    return cases


def _label_column(table: Table, name: str, questions: Questions) -> str:
    """Return the column with a question's labels: `NAME_label` if there is one, or else `NAME`."""
    corrected = table.column(f"{name}_label")
    if corrected is None or f"{name}_label" in questions:
        return table.require(name, "A question's labels go under its name.")
    original = table.column(name)
    if original is not None:
        _log.warning("The labels are read from %s, not %s.", quoted(corrected), quoted(original))
    return corrected


def _is_random(cell: Any) -> bool:
    """Read a cell of `DRAWN_COLUMN`. A row with an empty one is not known to be random."""
    if is_empty(cell):
        return False
    drawn = plain(str(cell))
    if drawn not in (DRAWN_AT_RANDOM, DRAWN_AS_HARD):
        raise InputError(
            f"{DRAWN_COLUMN} must be {DRAWN_AT_RANDOM} or {DRAWN_AS_HARD}, not {quoted(cell)}."
        )
    return drawn == DRAWN_AT_RANDOM


def _check_stray_keys(table: Table, wanted: Sequence[str]) -> None:
    """In JSON each row spells its keys anew, and a slip in one would pass for a missing label."""
    if table.dialect is not None:
        return
    known = {column for name in wanted if (column := table.column(name))}
    strays = {it: meant for it in set(table.columns) - known if (meant := slip_for(it, known))}
    for row in table.rows() if strays else ():  # two keys of one row are two things
        strays = {it: meant for it, meant in strays.items() if not {it, meant} <= row.values.keys()}
    for row in table.rows() if strays else ():
        with table.blaming(row):
            check_spelling(strays.keys() & row.values.keys(), strays.values())


def _ids(table: Table) -> Iterator[str]:
    """The table's own, if they tell its rows apart; otherwise their places, from 1."""
    column = next((name for name in table.columns if plain(name) == "id"), "id")
    own = [_content(row.values.get(column)) for row in table.rows()]
    usable = all(isinstance(it, str) for it in own) and len(set(map(str, own))) == len(own)
    return map(str, own if usable else range(1, len(own) + 1))


def _labels(given: object, questions: Questions, *, by_index: bool) -> dict[str, str]:
    if not isinstance(given, dict):
        raise InputError("labels must be an object, from a question's name to its answer.")
    for name in given.keys() - questions.keys():
        raise InputError(f"there is a label for {quoted(name)}, but no such question.")
    return {
        name: label_of(given[name], name, question, by_index=by_index)
        for name, question in questions.items()
        if not is_empty(given.get(name))
    }


def label_of(cell: Any, name: str, question: Question, *, by_index: bool) -> str:
    known = outcomes(question)
    if by_index and isinstance(question, Score) and type(cell) is int:
        if 0 <= cell < len(known):
            return known[cell]
        raise InputError(f"{name} has levels 0 to {len(known) - 1}, and no level {quoted(cell)}.")
    text = name_of(cell) if isinstance(cell, Scalar) else str(cell)
    if text in known:
        return text
    # A spreadsheet guards "+1" with a quote, and pandas writes 1 as 1.0 in a column with gaps.
    typed = plain(text)
    forms = {typed, typed.removeprefix("'"), typed.removesuffix(".0")}
    if isinstance(question, Noul):
        forms = {_YES_OR_NO.get(form, form) for form in forms}
    if len(alike := [it for it in known if plain(it) in forms]) == 1:
        return alike[0]
    meant = nearest(text, known)
    listed = ", ".join(map(quoted, known[:10])) + (" and more" if len(known) > 10 else "")
    hint = f"did you mean {quoted(meant)}?" if meant else f"there are {listed}."
    raise InputError(f"{quoted(text)} is not a label of {name}; {hint}")

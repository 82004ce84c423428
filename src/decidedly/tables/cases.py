"""Reads what each row of a table says: its text, the questions to put to it, and its labels."""

import json
import logging
import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from decidedly.checks import check_spelling, nearest, quoted, slip_for
from decidedly.errors import InputError, Setting
from decidedly.names import Scalar, name_of
from decidedly.protocol.questions import Content, Noul, Question, Score
from decidedly.tables.formats.cell_text import cell_text, json_value
from decidedly.tables.table import TEXT, Row, Table, name_key
from decidedly.tables.tag_labels import EmptyCells, meaning_of_empty, no_tags_word, tags_in
from decidedly.tasks.ask.question_set import NO, YES, Questions, outcomes, parse_questions
from decidedly.tasks.ask.tags import tag_groups, users_names

# `teach --suggest` says in this column how it chose each row: at random, or for being hard.
DRAWN_COLUMN = "decidedly_drawn"
DRAWN_AT_RANDOM, DRAWN_AS_HARD = "random", "hard"

_log = logging.getLogger(__name__)

_YES_OR_NO = {"true": YES, "false": NO, "1": YES, "0": NO, "y": YES, "n": NO}
_ZERO_DECIMALS = re.compile(r"(?<=\d)[.,]0+\Z")
_LISTED_LABELS = 10


class TextColumns:
    """The columns in which a table keeps its text. Several columns form an object."""

    def __init__(self, table: Table, named: Sequence[str] = ()) -> None:
        if not table.columns:
            self.columns = []
        elif named:
            self.columns = [table.require(name) for name in named]
        else:
            self.columns = [_usual_text_column(table)]

    def of(self, row: Row) -> Content | None:
        """Return a row's state, or None if its one text column is empty."""
        if len(self.columns) == 1:
            return _content(row.values.get(self.columns[0]))
        return {name.strip(): _content(row.values.get(name)) for name in self.columns}

    def plain_text(self, row: Row) -> str:
        """Return a row's state as lines of text, for a task that takes no object."""
        content = self.of(row) or ""
        if isinstance(content, dict):
            return "\n".join(f"{name}: {value}" for name, value in content.items() if value)
        return content if isinstance(content, str) else "\n".join(map(str, content))


def _usual_text_column(table: Table) -> str:
    """Return the text's column where the user has named none, or ask for its name."""
    usual = table.column(TEXT, exact_wins=False)
    if usual is not None:
        return usual
    if _holds_requests(table):
        return "state"
    if len(table.columns) == 1:
        return table.columns[0]
    return table.require(TEXT, "Name the text's column with ", Setting("text_column"), ".")


def _holds_requests(table: Table) -> bool:
    """Return whether rows are shaped like requests, so that `state` is no part of an address."""
    if table.has_header or "state" not in table.columns:
        return False
    others = set(table.columns) - {"id", "state"}
    return not others or not others.isdisjoint({"questions", "labels"})


def _content(cell: Any) -> Content | None:
    if is_empty(cell):
        return None
    if isinstance(cell, str):
        return cell.replace("\r\n", "\n")
    if isinstance(cell, dict | list):
        nested: Content = json_value(cell)
        return nested
    return cell.decode(errors="surrogateescape") if isinstance(cell, bytes) else str(cell)


def is_empty(cell: Any) -> bool:
    """Return whether a cell holds no value, or only white space."""
    if isinstance(cell, float):
        return math.isnan(cell)  # as pandas holds an empty cell
    return cell is None or (isinstance(cell, str) and not cell.strip())


def questions_for(table: Table, row: Row, shared: Questions | None) -> Questions:
    """Return the questions that a JSON row brings with it, or else the `shared` ones."""
    objects = {key: value for key, value in row.values.items() if isinstance(value, dict)}
    with table.blaming(row):
        if "questions" in objects:
            return _parsed(json.dumps(objects["questions"]))
        nested = [key for key, value in objects.items() if dict in map(type, value.values())]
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
    empty_cells: dict[str, object] = {}  # what an empty cell stands for, where that is a label
    drawn_column = table.column(DRAWN_COLUMN)
    cases = []
    names = users_names(shared or {})
    check_stray_keys(table, [*names, *(f"{name}_label" for name in names), "labels"])
    for case_id, row in zip(case_ids(table), table.rows(), strict=True):
        questions = questions_for(table, row, shared)
        given = row.values.get("labels")
        in_object = isinstance(given, dict) or (
            not table.has_header and "state" in row.values and "labels" in table.columns
        )
        if not in_object:
            names = users_names(questions)
            for name in names:
                if name not in columns:
                    columns[name] = label_column(table, name, names)
                    tags = tag_groups(questions).get(name)
                    if tags and _empty_is_a_label(table, columns[name], tags):
                        empty_cells[name] = []
            cells = {name: row.values.get(columns[name]) for name in names}
            given = {
                name: empty_cells.get(name) if is_empty(cell) else cell
                for name, cell in cells.items()
            }
        with table.blaming(row):
            labels = _labels(given or {}, questions, by_index=in_object)
            at_random = drawn_column is None or _is_random(row.values.get(drawn_column))
        if labels:
            asked = {name: questions[name] for name in labels}
            cases.append(LabelledCase(case_id, row.place, texts.of(row), asked, labels, at_random))
    if not cases:
        raise InputError(f"{table.name} holds no labels.")
    return cases


def label_column(table: Table, name: str, names: Collection[str]) -> str:
    """Return the column with the labels of one of the `names`: `NAME_label`, or else `NAME`."""
    corrected = table.column(f"{name}_label")
    if corrected is None or f"{name}_label" in names:
        return table.require(name, "A question's labels go under its name.")
    original = table.column(name)
    if original is not None:
        _log.warning("The labels are read from %s, not %s.", quoted(corrected), quoted(original))
    return corrected


def empty_cells_in(table: Table, column: str, tags: Collection[str]) -> EmptyCells:
    """Return what the empty cells in a column of tags mean."""
    # The page writes these two columns, and spells it out wherever no tag applies.
    if name_key(column).endswith("_label") and table.column(DRAWN_COLUMN):
        return EmptyCells.NO_LABEL
    cells = (row.values.get(column) for row in table.rows())
    return meaning_of_empty([None if is_empty(cell) else cell for cell in cells], tags)


def _empty_is_a_label(table: Table, column: str, tags: Collection[str]) -> bool:
    """Return whether an empty cell says that no tag applies, and refuse if that is unclear."""
    meaning = empty_cells_in(table, column, tags)
    advice = f"{no_tags_word(tags)} wherever no tag applies, and an empty cell is then no label."
    if meaning is EmptyCells.UNCLEAR:
        raise InputError(
            f"{table.name}: {quoted(column)} ends in many empty cells, so those rows may have no "
            f"label yet. Write {advice}"
        )
    if meaning is EmptyCells.NO_TAGS:
        _log.warning(
            "The empty cells of %s are taken to mean that no tag applies. If some rows have no "
            "label yet, write %s",
            quoted(column),
            advice,
        )
    return meaning is EmptyCells.NO_TAGS


def _is_random(cell: Any) -> bool:
    """Read a cell of `DRAWN_COLUMN`. A row with an empty one is not known to be random."""
    if is_empty(cell):
        return False
    drawn = name_key(str(cell))
    if drawn not in (DRAWN_AT_RANDOM, DRAWN_AS_HARD):
        raise InputError(
            f"{DRAWN_COLUMN} must be {DRAWN_AT_RANDOM} or {DRAWN_AS_HARD}, not {quoted(cell)}."
        )
    return drawn == DRAWN_AT_RANDOM


def check_stray_keys(table: Table, wanted: Sequence[str]) -> None:
    """Refuse a mistyped key in a JSON row, which would otherwise pass for a missing label."""
    if table.has_header:
        return
    known = {column for name in wanted if (column := table.column(name))}
    meant_by_stray = {
        key: meant for key in set(table.columns) - known if (meant := slip_for(key, known))
    }
    if not meant_by_stray:
        return
    for row in table.rows():  # two keys that stand in one row are two different things
        for stray, meant in list(meant_by_stray.items()):
            if stray in row.values and meant in row.values:
                del meant_by_stray[stray]
    for row in table.rows():
        with table.blaming(row):
            check_spelling(meant_by_stray.keys() & row.values.keys(), meant_by_stray.values())


def case_ids(table: Table) -> Iterator[str]:
    """Return the table's own ids if they tell its rows apart, and otherwise numbers from 1."""
    column = next((name for name in table.columns if name_key(name) == "id"), "id")
    own = [_content(row.values.get(column)) for row in table.rows()]
    are_usable = all(isinstance(row_id, str) for row_id in own) and len(set(own)) == len(own)
    return map(str, own if are_usable else range(1, len(own) + 1))


def _labels(given: object, questions: Questions, *, by_index: bool) -> dict[str, str]:
    if not isinstance(given, dict):
        raise InputError("labels must be an object, from a question's name to its answer.")
    given = dict(given)
    for name, nouls in tag_groups(questions).items():
        cell = given.pop(name, None)
        if cell is not None:
            applying = tags_in(cell, name, nouls)
            given |= {noul: YES if tag in applying else NO for tag, noul in nouls.items()}
    for name in given.keys() - questions.keys():
        raise InputError(f"there is a label for {quoted(name)}, but no such question.")
    return {
        name: label_of(given[name], name, question, by_index=by_index)
        for name, question in questions.items()
        if not is_empty(given.get(name))
    }


def label_of(cell: Any, name: str, question: Question, *, by_index: bool) -> str:
    """Return the outcome that a cell names, or raise an error that lists the outcomes.

    With `by_index`, a number that spells no level's name is a Score's level, counted from 0.
    """
    known = outcomes(question)
    text = name_of(cell) if isinstance(cell, Scalar) else cell_text(cell)
    if text in known:
        return text
    # A spreadsheet guards "+1" with a quote, and pandas writes 1 as 1.0 in a column with gaps.
    typed = name_key(text)
    forms = {typed, typed.removeprefix("'"), _ZERO_DECIMALS.sub("", typed)}
    if isinstance(question, Noul):
        forms = {_YES_OR_NO.get(form, form) for form in forms}
    alike = [outcome for outcome in known if name_key(outcome) in forms]
    if not alike:
        alike = [outcome for outcome in known if _ZERO_DECIMALS.sub("", outcome) in forms]
    if len(alike) == 1:
        return alike[0]
    if by_index and isinstance(question, Score) and type(cell) in (int, float):
        if cell in range(len(known)):
            return known[int(cell)]
        raise InputError(f"{name} has levels 0 to {len(known) - 1}, and no level {quoted(cell)}.")
    meant = nearest(text, known)
    listed = ", ".join(map(quoted, known[:_LISTED_LABELS]))
    more = " and more" if len(known) > _LISTED_LABELS else ""
    hint = f"did you mean {quoted(meant)}?" if meant else f"there are {listed}{more}."
    raise InputError(f"{quoted(text)} is not a label of {name}; {hint}")

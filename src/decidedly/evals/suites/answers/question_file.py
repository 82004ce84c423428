"""Reads the questions that composers answer, and tells whether a reply holds an accepted answer."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from decidedly.checks import check_spelling, check_text
from decidedly.errors import InputError, first_problem
from decidedly.evals.records import check_case_count
from decidedly.files.documents import filled_lines, holds_json, json_entries
from decidedly.files.text import read_text
from decidedly.names import Names
from decidedly.running.resuming import fingerprint
from decidedly.tables.formats.cell_text import cell_text
from decidedly.tables.layout import Layout
from decidedly.tables.reading import open_table
from decidedly.tables.table import TEXT, Row, Table, name_key
from decidedly.tasks.compose.job import MAX_QUESTION_CHARS

# The twelve test questions of zie1ony/jev-talks. The accepted answers of three are model-labelled.
BUNDLED_QUESTIONS = Path(__file__).with_name("twelve.jsonl")

# From this length an accepted answer may be a stem, as "scatter" is of "scattering".
_STEM_CHARS = 4
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")
_ANSWER_COLUMN = re.compile(r"answers?[ _.]?\d*")
_THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3})")
_WORD_OR_DECIMAL = re.compile(r"(?:[^\W_]|(?<=\d)\.(?=\d))+")


class OpenQuestion(BaseModel, frozen=True, str_strip_whitespace=True):
    """A question to be answered in free text, with the answers that count as right, if any."""

    question: str
    answers: Names = Field(default=(), validation_alias=AliasChoices("answers", "answer"))


def questions_fingerprint(questions: Mapping[str, OpenQuestion]) -> str:
    """Return the fingerprint by which a resumed run knows that it has the same questions."""
    # Stored records hold the fingerprint of exactly this spelling, so it must not change.
    spelled = {
        question_id: f"Question(question={entry.question!r}, answers={entry.answers!r})"
        for question_id, entry in questions.items()
    }
    return fingerprint(spelled)


def read_questions(path: Path, layout: Layout | None = None) -> dict[str, OpenQuestion]:
    """Return the questions of a file by their ids, which are their places in it, from 1."""
    entries = _read_entries(path, layout or Layout())
    check_case_count(len(entries), path, "questions")
    questions = {}
    for number, (place, entry) in enumerate(entries.items(), 1):
        try:
            parsed = _parse_entry(entry)
        except ValidationError as error:
            raise InputError(f"{path}, {place}: {first_problem(error)}.") from error
        except InputError as error:
            raise InputError(f"{path}, {place}: ", error) from error
        check_text(parsed.question, f"question at {place} of {path}", MAX_QUESTION_CHARS)
        questions[str(number)] = parsed
    return questions


def _read_entries(path: Path, layout: Layout) -> Mapping[str, Any]:
    """Return what a file of JSON, a table or a plain list holds, by places such as "line 3"."""
    if path.suffix.lower() in _TABLE_SUFFIXES or layout != Layout():
        with open_table(path, ["question", TEXT], layout) as table:
            if table.format == "JSON":
                return {row.place: row.values for row in table.rows()}
            return _table_entries(table)
    text = read_text(path)
    if holds_json(text):
        return json_entries(text, path)
    return {f"line {number}": line for number, line in filled_lines(text).items()}


def _parse_entry(entry: object) -> OpenQuestion:
    if isinstance(entry, str):
        return OpenQuestion(question=entry)
    if isinstance(entry, dict):
        has_answers = "answer" in entry or "answers" in entry
        check_spelling(entry, ["question"] if has_answers else ["question", "answers", "answer"])
    return OpenQuestion.model_validate(entry)


def _table_entries(table: Table) -> dict[str, Any]:
    """Return a table's questions. Columns such as `answers` or `answer 2` hold accepted answers."""
    question_column = table.column("question") or table.column(TEXT)
    if question_column is None and len(table.columns) == 1 and not table.column("answers"):
        return _single_column_entries(table)
    question_column = question_column or table.require("question")
    names = [name_key(column) for column in table.columns]
    answer_places = [place for place, name in enumerate(names) if _ANSWER_COLUMN.fullmatch(name)]
    if not answer_places:
        with table.blaming(Row("header", {})):
            check_spelling(names, ["answers"])
    entries = {}
    for row in table.rows():
        cells = [row.cells[place] for place in answer_places]
        parts = [part.strip() for cell in cells for part in _accepted_answers(cell)]
        entries[row.place] = {
            "question": cell_text(row.values[question_column]),
            "answers": [part for part in parts if part],
        }
    return entries


def _accepted_answers(cell: object) -> list[str]:
    return list(map(cell_text, cell)) if isinstance(cell, list) else cell_text(cell).split("|")


def _single_column_entries(table: Table) -> dict[str, Any]:
    """Return a plain list of questions. A first row of several words is one too, not a header."""
    [column] = table.columns
    entries = {"row 1": column} if " " in column.strip() else {}
    return entries | {row.place: cell_text(row.values[column]) for row in table.rows()}


def holds_answer(reply: str, accepted: str) -> bool:
    """Return whether an accepted answer stands in a reply.

    Letter case, accents and punctuation do not matter, and "53" is not in "1953" or "53.5".
    """
    answer = _normalise(accepted)
    if not answer:
        return False
    may_be_stem = len(answer) >= _STEM_CHARS and answer[-1].isalpha()
    ending = "" if may_be_stem else "(?:st|nd|rd|th|s)?(?: |$)"
    return re.search(f"(?:^| ){re.escape(answer)}{ending}", _normalise(reply)) is not None


def _normalise(text: str) -> str:
    """Return a text's words and numbers in lower case, without accents, joined by spaces."""
    decomposed = unicodedata.normalize("NFKD", text)
    unaccented = "".join(char for char in decomposed if not unicodedata.combining(char))
    return " ".join(_WORD_OR_DECIMAL.findall(_THOUSANDS_COMMA.sub("", unaccented.casefold())))

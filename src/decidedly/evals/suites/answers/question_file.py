"""Questions, and whether a reply holds one of their accepted answers."""

import re
import unicodedata
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from decidedly.checks import check_spelling, check_text
from decidedly.errors import InputError, first_problem
from decidedly.evals.records import check_case_count
from decidedly.files.documents import filled_lines, holds_json, json_entries
from decidedly.files.text import read_text
from decidedly.names import Names
from decidedly.tables.delimited import plain
from decidedly.tables.table import TEXT, Row, open_table
from decidedly.tasks.compose.job import MAX_QUESTION_CHARS

# The test questions of zie1ony/jev-talks. The accepted answers of three are model-labelled.
TWELVE = Path(__file__).with_name("twelve.jsonl")

# From this length an accepted answer may be a stem, as "scatter" is of "scattering".
_STEM_CHARS = 4
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
_ANSWERS = re.compile(r"answers?[ _.]?\d*")


class Question(BaseModel, frozen=True, str_strip_whitespace=True):
    question: str
    answers: Names = Field(default=(), validation_alias=AliasChoices("answers", "answer"))


def read_questions(path: Path) -> dict[str, Question]:
    """The questions by id, which is their place in the file, from 1."""
    suffix = path.suffix.lower()
    if suffix != ".xlsx" and holds_json(text := read_text(path)):
        entries = json_entries(text, path)
    elif suffix in _TABLE_SUFFIXES:
        entries = _table_entries(path)
    else:
        entries = {f"line {number}": line for number, line in filled_lines(text).items()}
    check_case_count(len(entries), path, "questions")
    questions = {}
    for number, (place, entry) in enumerate(entries.items(), 1):
        given = {"question": entry} if isinstance(entry, str) else entry
        try:
            if isinstance(given, dict):
                answered = "answer" in given or "answers" in given
                check_spelling(given, ["question", *([] if answered else ["answers", "answer"])])
            questions[str(number)] = question = Question.model_validate(given)
        except (ValidationError, InputError) as error:
            problem = f"{first_problem(error)}." if isinstance(error, ValidationError) else error
            raise InputError(f"{path}, {place}: {problem}") from error
        check_text(question.question, f"question at {place} of {path}", MAX_QUESTION_CHARS)
    return questions


def _table_entries(path: Path) -> dict[str, Any]:
    """Each column named `answer` or `answers` holds accepted ones, with `|` between several."""
    with open_table(path, ["question", TEXT]) as table:
        asked = table.column("question") or table.column(TEXT)
        if asked is None and len(table.columns) == 1 and not table.column("answers"):
            # A plain list of questions has no header.
            first = {"row 1": table.columns[0]} if " " in table.columns[0].strip() else {}
            return first | {row.place: row.values[table.columns[0]] for row in table.rows()}
        asked = asked or table.require("question")
        places = [n for n, name in enumerate(table.columns) if _ANSWERS.fullmatch(plain(name))]
        if not places:
            with table.blaming(Row("header", {})):
                check_spelling([plain(name) for name in table.columns], ["answers"])
        return {
            row.place: {
                "question": row.values[asked],
                "answers": [
                    it.strip() for n in places for it in row.cells[n].split("|") if it.strip()
                ],
            }
            for row in table.rows()
        }


def holds_answer(reply: str, accepted: str) -> bool:
    """Letter case, accents and punctuation do not matter; "53" is not in "1953" or "53.5"."""
    answer = _comparable(accepted)
    may_go_on = len(answer) >= _STEM_CHARS and answer[-1].isalpha()
    ending = "" if may_go_on else "(?:st|nd|rd|th|s)?(?: |$)"
    return bool(answer and re.search(f"(?:^| ){re.escape(answer)}{ending}", _comparable(reply)))


def _comparable(text: str) -> str:
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    plain = re.sub(r"(?<=\d),(?=\d{3})", "", "".join(letters).casefold())
    return " ".join(re.findall(r"(?:[^\W_]|(?<=\d)\.(?=\d))+", plain))

"""Questions, and whether a reply holds one of their accepted answers."""

import re
import unicodedata
from pathlib import Path

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from decidedly.checks import check_text
from decidedly.errors import InputError, first_problem
from decidedly.evals.records import check_case_count
from decidedly.files.documents import filled_lines, holds_json, json_entries
from decidedly.files.text import read_text
from decidedly.names import Names
from decidedly.tasks.compose.job import MAX_QUESTION_CHARS

# The test questions of zie1ony/jev-talks. The accepted answers of three are model-labelled.
TWELVE = Path(__file__).with_name("twelve.jsonl")

# From this length an accepted answer may be a stem, as "scatter" is of "scattering".
_STEM_CHARS = 4


class Question(BaseModel, frozen=True, str_strip_whitespace=True):
    question: str
    answers: Names = Field(default=(), validation_alias=AliasChoices("answers", "answer"))


def read_questions(path: Path) -> dict[str, Question]:
    """The questions by id, which is their place in the file, from 1."""
    text = read_text(path)
    if holds_json(text):
        entries = json_entries(text, path)
    else:
        entries = {f"line {number}": line for number, line in filled_lines(text).items()}
    check_case_count(len(entries), path, "questions")
    questions = {}
    for number, (place, entry) in enumerate(entries.items(), 1):
        given = {"question": entry} if isinstance(entry, str) else entry
        try:
            questions[str(number)] = question = Question.model_validate(given)
        except ValidationError as error:
            raise InputError(f"{path}, {place}: {first_problem(error)}.") from error
        check_text(question.question, f"question at {place} of {path}", MAX_QUESTION_CHARS)
    return questions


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

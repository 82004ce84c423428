"""Converts between questions and the plain texts that the page's form holds."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.protocol.questions import Choice, Content, Noul, Question, compact_json
from decidedly.tables.table import name_key
from decidedly.tasks.ask.question_set import Questions, outcomes, parse_questions


class QuestionForm(BaseModel, frozen=True, extra="forbid"):
    """One question as the user sees and edits it."""

    name: str
    type: Literal["choice", "noul", "score"]
    instructions: str
    options: str  # one to a line; a Choice's option may be followed by `= description`
    previous_name: str | None = None  # its name when the form was opened, or None if it is new

    @classmethod
    def of(cls, name: str, question: Question) -> "QuestionForm":
        """Return the form that shows an existing question."""
        return cls(
            name=name,
            type=question.type,
            instructions=_as_text(question.instructions),
            options="\n".join(_option_lines(question)),
            previous_name=name,
        )


def parse_forms(forms: Sequence[QuestionForm], previous: Questions) -> dict[str, Question]:
    """Return the questions that the forms describe, given those that they were opened with."""
    document: dict[str, Any] = {}
    for number, form in enumerate(forms, 1):
        name = form.name.strip()
        if not name:
            raise InputError(f"Question {number} needs a name, to head its column.")
        if name_key(name) in map(name_key, document):
            raise InputError(f"Two questions are named {quoted(name)}.")
        document[name] = _question_entry(form, previous.get(form.previous_name or ""))
    if not document:
        raise InputError("Add a question.")
    return parse_questions(document, "The form")


def _option_lines(question: Question) -> list[str]:
    if isinstance(question, Noul):
        return []
    if not isinstance(question, Choice):
        return list(outcomes(question))
    lines = []
    for option, description in question.criteria.items():
        one_line = " ".join(_as_text(description).split())
        lines.append(f"{option} = {one_line}" if description else option)
    return lines


def _question_entry(form: QuestionForm, previous: Question | None) -> dict[str, Any]:
    """Return a form as an entry of a questions file.

    A file can say more than a form can show, so a part that was not edited stays as it was.
    """
    entry: dict[str, Any] = {"type": form.type, "instructions": form.instructions.strip()}
    if previous and previous.type == form.type:
        unedited = QuestionForm.of(form.name, previous)
        if form.instructions == unedited.instructions:
            entry["instructions"] = previous.instructions
        if form.options == unedited.options:
            return entry | {"criteria": previous.criteria}
    return entry | {"criteria": _parse_criteria(form)}


def _parse_criteria(form: QuestionForm) -> list[str] | dict[str, str | None] | None:
    """Return a Score's levels, a Choice's options with their descriptions, or None for a Noul."""
    if form.type == "noul":
        return None
    lines = [line.strip() for line in form.options.splitlines() if line.strip()]
    # One option makes no question, so a single line is taken for a list with commas.
    if len(lines) == 1 and "=" not in lines[0]:
        lines = [item.strip() for item in lines[0].split(",") if item.strip()]
    if len(lines) < 2:
        noun = "options" if form.type == "choice" else "levels"
        raise InputError(f"{quoted(form.name)} needs at least two {noun}, one to a line.")
    if form.type == "score":
        return lines
    criteria: dict[str, str | None] = {}
    for line in lines:
        separator = " = " if " = " in line else "="
        option, _, description = map(str.strip, line.partition(separator))
        if option in criteria:
            raise InputError(f"{quoted(form.name)} offers {quoted(option)} twice.")
        criteria[option] = description or None
    return criteria


def _as_text(content: Content | None) -> str:
    if isinstance(content, str):
        return content
    return compact_json(content) if content else ""

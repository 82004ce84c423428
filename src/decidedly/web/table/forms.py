"""Converts between questions and the plain texts that the page's form holds."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import BaseModel, Json

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.protocol.questions import Choice, Content, Noul, Score, compact_json
from decidedly.tables.table import name_key
from decidedly.tasks.ask.question_set import parse_questions
from decidedly.web.table.questions import PageQuestion, Tags, as_written, options_of

# The spaces are needed, since an option such as `<=100` may hold the sign itself.
_BEFORE_DESCRIPTION = " = "
_OPTION_NOUNS = {"choice": "options", "score": "levels", "tags": "tags"}


class QuestionForm(BaseModel, frozen=True, extra="forbid"):
    """One question as the user sees and edits it."""

    name: str
    type: Literal["choice", "noul", "score", "tags"]
    instructions: str
    options: str  # one to a line; an option or a tag may be followed by ` = description`
    previous_name: str | None = None  # its name when the form was opened, or None if it is new
    # The question that a file filled the form with. The page holds it as text, to keep its order.
    loaded: Json[PageQuestion] | None = None

    @classmethod
    def of(cls, name: str, question: PageQuestion) -> "QuestionForm":
        """Return the form that shows an existing question."""
        return cls(
            name=name,
            type=question.type,
            instructions=_as_text(question.instructions),
            options="\n".join(_option_lines(question)),
            previous_name=name,
        )


def parse_forms(
    forms: Sequence[QuestionForm], previous: Mapping[str, PageQuestion]
) -> dict[str, PageQuestion]:
    """Return the questions that the forms describe, given those that they were opened with."""
    if not forms:
        raise InputError("Add a question.")
    questions: dict[str, PageQuestion] = {}
    for number, form in enumerate(forms, 1):
        name = form.name.strip()
        if not name:
            raise InputError(f"Question {number} needs a name, to head its column.")
        if name_key(name) in map(name_key, questions):
            raise InputError(f"Two questions are named {quoted(name)}.")
        entry = _question_entry(form, form.loaded or previous.get(form.previous_name or ""))
        [question] = as_written(parse_questions({name: entry}, "The form")).values()
        questions[name] = question
    return questions


def _option_lines(question: PageQuestion) -> list[str]:
    if isinstance(question, Noul):
        return []
    if isinstance(question, Score):
        return options_of(question)
    return [_option_line(option, description) for option, description in question.criteria.items()]


def _option_line(option: str, description: Content | None) -> str:
    one_line = " ".join(_as_text(description).split())
    return f"{option}{_BEFORE_DESCRIPTION}{one_line}" if description else option


def _question_entry(form: QuestionForm, previous: PageQuestion | None) -> dict[str, Any]:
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
    return entry | {"criteria": _parse_criteria(form, previous)}


def _parse_criteria(
    form: QuestionForm, previous: PageQuestion | None
) -> list[str] | dict[str, Content | None] | None:
    """Return a Score's levels, options or tags with their descriptions, or None for a Noul."""
    if form.type == "noul":
        return None
    lines = [line.strip() for line in form.options.splitlines() if line.strip()]
    # One option makes no question, so a single line is taken for a list with commas.
    if len(lines) == 1 and _BEFORE_DESCRIPTION not in lines[0]:
        lines = [item.strip() for item in lines[0].split(",") if item.strip()]
    if len(lines) < 2:
        noun = _OPTION_NOUNS[form.type]
        raise InputError(f"{quoted(form.name)} needs at least two {noun}, one to a line.")
    if form.type == "score":
        return lines
    unedited = {}
    if isinstance(previous, Choice | Tags):
        unedited = dict(zip(_option_lines(previous), previous.criteria.items(), strict=True))
    criteria: dict[str, Content | None] = {}
    for line in lines:
        typed_option, _, typed_description = map(str.strip, line.partition(_BEFORE_DESCRIPTION))
        option, description = unedited.get(line, (typed_option, typed_description or None))
        if option in criteria:
            raise InputError(f"{quoted(form.name)} offers {quoted(option)} twice.")
        criteria[option] = description
    return criteria


def _as_text(content: Content | None) -> str:
    if isinstance(content, str):
        return content
    return compact_json(content) if content else ""

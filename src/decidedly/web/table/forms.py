"""Questions as the page's form holds them: four plain texts each."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.protocol.questions import Choice, Content, Noul, Question, compact_json
from decidedly.tables.delimited import plain
from decidedly.tasks.ask.question_set import Questions, outcomes, parse_questions


class Form(BaseModel, frozen=True, extra="forbid"):
    name: str
    type: Literal["choice", "noul", "score"]
    instructions: str
    options: str  # one to a line; a Choice's may go on with `= description`
    was: str | None = None  # its name when the form was opened

    @classmethod
    def of(cls, name: str, question: Question) -> "Form":
        lines = [] if isinstance(question, Noul) else outcomes(question)
        if isinstance(question, Choice):
            lines = [
                f"{option} = {' '.join(_text(about).split())}" if about else option
                for option, about in question.criteria.items()
            ]
        asked, options = _text(question.instructions), "\n".join(lines)
        return cls(name=name, type=question.type, instructions=asked, options=options, was=name)


def questions_in(forms: Sequence[Form], earlier: Questions) -> dict[str, Question]:
    document: dict[str, Any] = {}
    for number, form in enumerate(forms, 1):
        if not (name := form.name.strip()):
            raise InputError(f"Question {number} needs a name, to head its column.")
        if plain(name) in map(plain, document):
            raise InputError(f"Two questions are named {quoted(name)}.")
        document[name] = _question(form, earlier.get(form.was or ""))
    if not document:
        raise InputError("Add a question.")
    return parse_questions(document, "The form")


def _question(form: Form, earlier: Question | None) -> dict[str, Any]:
    """A file can say more than a form, so what was not touched stays as it was."""
    question: dict[str, Any] = {"type": form.type, "instructions": form.instructions.strip()}
    if earlier and earlier.type == form.type:
        shown = Form.of(form.name, earlier)
        if form.instructions == shown.instructions:
            question["instructions"] = earlier.instructions
        if form.options == shown.options:
            return question | {"criteria": earlier.criteria}
    return question | {"criteria": _criteria(form)}


def _criteria(form: Form) -> object:
    if form.type == "noul":
        return None
    lines = [line.strip() for line in form.options.splitlines() if line.strip()]
    if len(lines) == 1 and "=" not in lines[0]:  # one alone is no question, so it is a list
        lines = [each.strip() for each in lines[0].split(",") if each.strip()]
    if len(lines) < 2:
        what = "options" if form.type == "choice" else "levels"
        raise InputError(f"{quoted(form.name)} needs at least two {what}, one to a line.")
    if form.type == "score":
        return lines
    criteria: dict[str, str | None] = {}
    for line in lines:
        option, _, about = map(str.strip, line.partition(" = " if " = " in line else "="))
        if option in criteria:
            raise InputError(f"{quoted(form.name)} offers {quoted(option)} twice.")
        criteria[option] = about or None
    return criteria


def _text(content: Content | None) -> str:
    return content if isinstance(content, str) else compact_json(content) if content else ""

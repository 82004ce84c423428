"""Draft questions: ordinary questions whose structure says which place in a text they are about.

Jev reads them as it reads anything. The embedded engine reads only the structure and answers by
likelihood. `docs/draft-questions.md` is the specification.
"""

from typing import Any, Literal, TypeAlias, TypeVar

from pydantic import BaseModel, Field, ValidationError

from decidedly.protocol.questions import Content

BLANK = "___"

PlaceKind: TypeAlias = Literal[
    "fill", "soon", "anywhere", "lean", "best", "status", "fits", "misfit", "complete", "quality"
]
Role: TypeAlias = Literal["skip", "end", "other", "reject", "complete", "incomplete", "invalid"]


class Message(BaseModel, frozen=True):
    role: Literal["system", "user", "assistant"]
    content: str


class DraftState(BaseModel, frozen=True):
    """The part of a request's state that draft questions refer to."""

    messages: tuple[Message, ...] = Field(min_length=1)
    draft: str = ""
    words: tuple[str, ...] = ()  # what the blanks may be filled with


class Place(BaseModel, frozen=True):
    """A draft question's instructions."""

    question: str
    kind: PlaceKind
    before: str | None = None  # None stands for the state's draft
    text: str = ""
    after: str = ""
    within: int | None = Field(default=None, ge=1, le=16)
    wildcard: str = ""  # ends the name of a bare option that stands for the words that start so

    def content(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)


class Option(BaseModel, frozen=True):
    """The description of a draft question's option. With none, the option's name is its word."""

    role: Role | None = None
    meaning: str = ""  # the role in words
    starts: str = ""  # narrows the role `other`, or a quotation, to what begins so
    text: str | None = None  # exactly this stands in the gap
    reply: str | None = None  # the whole resulting text, which may end inside a word

    def content(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)


class Form(BaseModel, frozen=True):
    """The state of questions about a text's values."""

    text: str
    fields: dict[str, str]  # each one's description, which may be empty
    found: dict[str, str | list[str] | None] = {}  # what they have taken so far

    def content(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)


class Quote(BaseModel, frozen=True):
    """Instructions about a value that the state, a form or a bare text, may spell out."""

    question: str
    kind: Literal["quote", "opening", "stated"]
    field: str
    meaning: str = ""

    def content(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)


Structure = TypeVar("Structure", bound=BaseModel)


def read_as(structure: type[Structure], content: Content | None) -> Structure | None:
    """`content` as that structure, or None: anything else is a plain question, not a mistake."""
    if not isinstance(content, dict):
        return None
    try:
        return structure.model_validate(content)
    except ValidationError:
        return None

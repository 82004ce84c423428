"""Draft questions: ordinary questions whose structure says which place in a text they are about.

Jev reads their words, as it reads anything. The embedded engine reads only the structure and
answers by likelihood. `docs/draft-questions.md` is the specification.

Composers send a `DraftState` with `Place` instructions, and `pick` sends a `Form` with `Quote`
instructions. In both, an `Option` describes an option of a Choice.
"""

from typing import Any, Literal, TypeAlias, TypeVar

from pydantic import BaseModel, Field, ValidationError

from decidedly.protocol.questions import Content

# This stands in a draft for a word that is not known yet.
BLANK = "___"

PlaceKind: TypeAlias = Literal[
    "fill", "soon", "anywhere", "lean", "best", "status", "fits", "misfit", "complete", "quality"
]
Role: TypeAlias = Literal["skip", "end", "other", "reject", "complete", "incomplete", "invalid"]


class _StructuredContent(BaseModel, frozen=True):
    """A structure that travels as a JSON object, in a state, instructions or a description."""

    def content(self) -> dict[str, Any]:
        """Return the object to send. Defaults are left out, since every token is billed."""
        return self.model_dump(exclude_defaults=True)


class Message(BaseModel, frozen=True):
    """One turn of a conversation."""

    role: Literal["system", "user", "assistant"]
    content: str


class DraftState(BaseModel, frozen=True):
    """The part of a request's state that draft questions refer to."""

    messages: tuple[Message, ...] = Field(min_length=1)
    draft: str = ""  # the next reply, as far as it is written
    words: tuple[str, ...] = ()  # what the blanks may be filled with


class Place(_StructuredContent, frozen=True):
    """The instructions of a draft question: what is asked, and about which place in the draft."""

    question: str  # in words, for a model that reads nothing else
    kind: PlaceKind
    before: str | None = None  # the text ahead of the place; None stands for the state's draft
    text: str = ""  # the span to judge
    after: str = ""  # the text behind the place
    within: int | None = Field(default=None, ge=1, le=16)  # how many words ahead `soon` looks
    wildcard: str = ""  # with "…" here, the option "pa…" stands for any word that starts with "pa"


class Option(_StructuredContent, frozen=True):
    """The description of an option. An option that has none is the word that its name spells."""

    role: Role | None = None
    meaning: str = ""  # the role in words
    starts: str = ""  # narrows the role `other`, or a quotation, to what begins with this
    text: str | None = None  # exactly this stands in the gap
    reply: str | None = None  # the whole resulting text, which may end inside a word


class Form(_StructuredContent, frozen=True):
    """The state of questions about a text's values: the text, and the fields to fill from it."""

    text: str
    fields: dict[str, str]  # each field's description, which may be empty
    found: dict[str, str | list[str] | None] = {}  # the values that fields have taken so far


class Quote(_StructuredContent, frozen=True):
    """The instructions of a question about the value that a form's text gives to one field."""

    question: str  # in words, for a model that reads nothing else
    kind: Literal["quote", "opening", "stated"]
    field: str
    meaning: str = ""


Structure = TypeVar("Structure", bound=BaseModel)


def read_as(structure: type[Structure], content: Content | None) -> Structure | None:
    """Parse content as a structure, or return None if it has another shape.

    Another shape is no mistake: it makes the question a plain one.
    """
    if not isinstance(content, dict):
        return None
    try:
        return structure.model_validate(content)
    except ValidationError:
        return None

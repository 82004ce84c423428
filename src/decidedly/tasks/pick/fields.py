"""What is asked for, and what is found."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from pydantic import BaseModel

from decidedly.names import Scalar
from decidedly.tasks.rivals import Rival

Kind: TypeAlias = Literal["string", "integer", "number", "date", "time", "option"]
FieldValue: TypeAlias = Scalar | list[Scalar] | None

_HINTS = {"integer": "a whole number", "number": "a number", "date": "a date", "time": "a time"}


@dataclass(frozen=True)
class Field:
    name: str
    meaning: str = ""
    kind: Kind = "string"
    options: Mapping[str, Scalar] = field(default_factory=dict)  # of an enum or a boolean, by name
    many: bool = False
    required: bool = False
    nullable: bool = False
    validation_error: Callable[[FieldValue], str | None] = lambda _: None

    @property
    def described(self) -> str:
        hints = [_HINTS.get(self.kind), " or ".join(self.options), "a list" * self.many]
        return "; ".join(filter(None, [self.meaning, *hints]))


class Picked(BaseModel, frozen=True):
    """A field's span, `text[start:end]`, or all None and the probability that it is absent.

    `value` is the span as the field's type. Where there is none, `reason` may say why. A list's
    span reaches from the first of its `items` to the last.
    """

    text: str | None
    start: int | None
    end: int | None
    probability: float
    rivals: tuple[Rival, ...] = ()
    value: FieldValue = None
    reason: str | None = None
    items: tuple["Picked", ...] = ()

    @classmethod
    def absent(cls, probability: float, reason: str | None = None) -> "Picked":
        rounded = round(probability, 4)
        return cls(text=None, start=None, end=None, probability=rounded, reason=reason)

    def refused(self, reason: str) -> "Picked":
        return self.model_copy(update={"value": None, "reason": reason})

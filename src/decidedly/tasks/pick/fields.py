"""A field that is asked for, and what is found for it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from pydantic import BaseModel

from decidedly.names import Scalar
from decidedly.tasks.rivals import Rival

# A decimal is a number whose every digit must be kept. An option is of an enum or a boolean.
Kind: TypeAlias = Literal["string", "integer", "number", "decimal", "date", "time", "option"]
FieldValue: TypeAlias = Scalar | list[Scalar] | None

_HINTS = {
    "integer": "a whole number",
    "number": "a number",
    "decimal": "a number",
    "date": "a date",
    "time": "a time",
}


@dataclass(frozen=True)
class PickField:
    """Describes one value to find. `validate` returns what is wrong with a value, or None."""

    name: str
    description: str = ""
    kind: Kind = "string"
    options: Mapping[str, Scalar] = field(default_factory=dict)  # by the name that a model sees
    option_descriptions: Mapping[str, str] = field(default_factory=dict)
    is_list: bool = False
    required: bool = False
    nullable: bool = False
    validate: Callable[[FieldValue], str | None] = lambda _value: None

    @property
    def described(self) -> str:
        """The description with the field's type and options, which is what a model is told."""
        options = [
            f"{name} ({self.option_descriptions[name]})"
            if name in self.option_descriptions
            else name
            for name in self.options
        ]
        parts = [self.description, _HINTS.get(self.kind), " or ".join(options)]
        if self.is_list:
            parts.append("a list")
        return "; ".join(filter(None, parts))


class Parsed(NamedTuple):
    """Holds a span's typed value, or None and the reason why it has none."""

    value: Scalar | None
    reason: str | None = None


class Picked(BaseModel, frozen=True):
    """Holds a field's span, `text[start:end]`, or all None and the probability that it is absent.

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
        """Return the result for a field that the text does not give."""
        rounded = round(probability, 4)
        return cls(text=None, start=None, end=None, probability=rounded, reason=reason)

    def refused(self, reason: str) -> "Picked":
        """Return the same span with no value, and the reason."""
        return self.model_copy(update={"value": None, "reason": reason})

"""What an application offers: fields, their values, and the constraints between them."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    model_validator,
)

from decidedly.errors import InputError, first_problem
from decidedly.names import Name, Names, Scalar, Value, name_of

MAX_FIELDS = 200
MAX_VALUES = 10_000
MAX_CONSTRAINTS = 1_000

# `*` stands for any words. Each phrase may also end in "please".
OPEN_PHRASES = (
    "surprise me",
    "surprise me with *",
    "anything",
    "anything is fine",
    "choose for me",
    "choose * for me",
    "pick for me",
    "pick * for me",
    "recommend something",
    "recommend me something",
    "what should I read",
    "I don't know what to read",
)


class Option(BaseModel, frozen=True, extra="forbid"):
    value: Value
    description: str = ""
    aliases: Names = ()

    @property
    def name(self) -> str:
        return name_of(self.value)


def _options(values: object) -> object:
    """A list of values, or a mapping from each value to its description or to its details."""
    if isinstance(values, Mapping):
        return [
            {**about, "value": value}
            if isinstance(about, Mapping)
            else {"value": value, "description": about or ""}
            for value, about in values.items()
        ]
    if not isinstance(values, list | tuple):
        raise ValueError("list the values that it offers")
    return [each if isinstance(each, Mapping | Option) else {"value": each} for each in values]


class Setting(BaseModel, frozen=True, extra="forbid"):
    """One field of a menu."""

    values: Annotated[tuple[Option, ...], BeforeValidator(_options)]
    question: str = ""
    shortlist: int | None = Field(default=None, ge=2)

    @model_validator(mode="before")
    @classmethod
    def _from_bare_values(cls, given: object) -> object:
        return given if isinstance(given, Mapping) else {"values": given}

    @model_validator(mode="after")
    def _offers_distinct_values(self) -> Self:
        if not 0 < len(self.values) <= MAX_VALUES:
            raise ValueError(f"it has {len(self.values):,} values; give 1 to {MAX_VALUES:,}")
        [(name, times)] = Counter(option.name for option in self.values).most_common(1)
        if times > 1:
            raise ValueError(f"{name!r} is offered twice")
        return self

    @cached_property
    def options(self) -> dict[str, Option]:
        return {option.name: option for option in self.values}

    def offers(self, value: object) -> bool:
        """Where the menu says "100", the number 100 is not an offered value."""
        option = self.options.get(name_of(value)) if isinstance(value, Scalar) else None
        return option is not None and (isinstance(value, str) or value == option.value)


class Constraint(BaseModel, frozen=True, extra="forbid", validate_by_name=True):
    """When every field in `when` has one of its values there, so must every field in `then`."""

    when: dict[Name, Names] = Field(alias="if", min_length=1)
    then: dict[Name, Names] = Field(min_length=1)

    def allows(self, names: Mapping[str, str]) -> bool:
        def holds(side: Mapping[str, tuple[str, ...]]) -> bool:
            return all(names[field] in values for field, values in side.items())

        return holds(self.then) or not holds(self.when)


class Menu(BaseModel, frozen=True, extra="forbid"):
    """The settings on offer. `Menu.of` makes one from what an options file holds."""

    version: Literal[1] = 1
    fields: dict[Name, Setting] = Field(min_length=1, max_length=MAX_FIELDS)
    constraints: tuple[Constraint, ...] = Field(default=(), max_length=MAX_CONSTRAINTS)
    open_phrases: Names = OPEN_PHRASES

    @classmethod
    def of(cls, document: object, source: str = "The options") -> "Menu":
        if not isinstance(document, Mapping):
            raise InputError(f'{source}: expected fields with values, as {{"size": ["s", "m"]}}.')
        whole = isinstance(document.get("fields"), Mapping)
        try:
            return cls.model_validate(document if whole else {"fields": document})
        except ValidationError as error:
            raise InputError(
                f"{source}: {first_problem(error).removeprefix('fields.')}."
            ) from error

    @model_validator(mode="after")
    def _constrains_what_it_offers(self) -> Self:
        for number, rule in enumerate(self.constraints, 1):
            for field, names in (*rule.when.items(), *rule.then.items()):
                if field not in self.fields:
                    raise ValueError(f"constraint {number} names {field!r}, which is not a field")
                for name in set(names) - self.fields[field].options.keys():
                    raise ValueError(f"constraint {number}: {field} does not offer {name!r}")
        return self

    def offered(self) -> dict[str, list[Scalar]]:
        """The menu in its plain form."""
        return {field: [each.value for each in it.values] for field, it in self.fields.items()}

    def fault_in(self, decision: object) -> str | None:
        """Why a decision is invalid, or None if it gives every field an offered value."""
        if not isinstance(decision, dict):
            return "the decision is not an object"
        for field, setting in self.fields.items():
            if field not in decision:
                return f"{field} is missing"
            if not setting.offers(decision[field]):
                return f"{field} has a value that is not offered"
        return None if len(decision) == len(self.fields) else "it has a field that is not offered"

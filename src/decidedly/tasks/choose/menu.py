"""What an application offers: fields, their values, and the constraints between them."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from decidedly.checks import check_spelling, nearest, quoted, slip_for, spelling_checked
from decidedly.errors import InputError, first_problem
from decidedly.names import Name, Names, Scalar, Value, name_of

MAX_FIELDS = 200
MAX_VALUES = 10_000
MAX_CONSTRAINTS = 1_000

_MENU_KEYS = ("version", "fields", "constraints", "open_phrases")
_RULE_KEYS = ("if", "when", "then")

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


class MenuOption(BaseModel, frozen=True, extra="forbid"):
    value: Value
    description: str = ""
    aliases: Names = ()

    _spelling = spelling_checked("value", "description", "aliases")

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
    return [each if isinstance(each, Mapping | MenuOption) else {"value": each} for each in values]


def _stands_for_values(key: object, given: object) -> bool:
    """Whether an entry of a field holds its values, and so is not one value with its details."""
    if isinstance(given, Mapping):
        details = any(slip_for(name, MenuOption.model_fields) for name in given)
        return bool(nearest(key, ["values"]) or (given and not details))
    return isinstance(given, list) or str(key).casefold() == "values"


class MenuField(BaseModel, frozen=True, extra="forbid"):
    """One field of a menu."""

    values: Annotated[tuple[MenuOption, ...], BeforeValidator(_options)]
    question: str = ""
    shortlist: int | None = Field(default=None, ge=2)

    @model_validator(mode="before")
    @classmethod
    def _from_bare_values(cls, given: object) -> object:
        if not isinstance(given, Mapping):
            return {"values": given}
        # A mapping without `values` describes each value, unless that key has been misnamed.
        if "values" in given or not given.keys() - {"question", "shortlist"}:
            check_spelling(given, cls.model_fields)
            return given
        for key, value in given.items():
            if _stands_for_values(key, value):
                raise ValueError(f"{quoted(key)} is not a key; list what it offers under 'values'")
        if str(given.get("question")).endswith("?") or isinstance(given.get("shortlist"), int):
            raise ValueError("beside a question or shortlist, list what it offers under 'values'")
        return {"values": given}

    @model_validator(mode="after")
    def _offers_distinct_values(self) -> Self:
        if not 0 < len(self.values) <= MAX_VALUES:
            raise ValueError(f"it has {len(self.values):,} values; give 1 to {MAX_VALUES:,}")
        _check_distinct(option.name for option in self.values)
        return self

    @cached_property
    def options(self) -> dict[str, MenuOption]:
        return {option.name: option for option in self.values}

    @cached_property
    def spellings(self) -> dict[str, str]:
        return {_composed(name): name for name in self.options}

    def offers(self, value: object) -> bool:
        """Where the menu says "100", the number 100 is not an offered value."""
        option = self.options.get(name_of(value)) if isinstance(value, Scalar) else None
        return option is not None and (isinstance(value, str) or value == option.value)


class Constraint(BaseModel, frozen=True, extra="forbid", validate_by_name=True):
    """When every field in `when` has one of its values there, so must every field in `then`."""

    when: dict[Name, Names] = Field(alias="if", min_length=1)
    then: dict[Name, Names] = Field(min_length=1)

    _spelling = spelling_checked(*_RULE_KEYS)

    def allows(self, names: Mapping[str, str]) -> bool:
        def holds(side: Mapping[str, tuple[str, ...]]) -> bool:
            return all(names[field] in values for field, values in side.items())

        return holds(self.then) or not holds(self.when)


class Menu(BaseModel, frozen=True, extra="forbid"):
    """The settings on offer. `Menu.of` makes one from what an options file holds."""

    version: Literal[1] = 1
    fields: dict[Name, MenuField] = Field(min_length=1, max_length=MAX_FIELDS)
    constraints: tuple[Constraint, ...] = Field(default=(), max_length=MAX_CONSTRAINTS)
    open_phrases: Names = OPEN_PHRASES

    _spelling = spelling_checked(*_MENU_KEYS)

    @classmethod
    def of(cls, document: object, source: str = "The options") -> "Menu":
        if not isinstance(document, Mapping) or not document:
            raise InputError(f'{source}: expected fields with values, as {{"size": ["s", "m"]}}.')
        whole = isinstance(document.get("fields"), Mapping)
        if not whole and (slip := _slip_in(document)):
            raise InputError(f"{source}: {slip}.")
        try:
            return cls.model_validate(document if whole else {"fields": document})
        except ValidationError as error:
            raise InputError(
                f"{source}: {first_problem(error).removeprefix('fields.')}."
            ) from error

    @field_validator("constraints")
    @classmethod
    def _respell(cls, rules: tuple[Constraint, ...], info: ValidationInfo) -> object:
        fields = info.data.get("fields", {})
        return tuple(
            rule.model_copy(update={side: _respelled(names, fields) for side, names in rule})
            for rule in rules
        )

    @model_validator(mode="after")
    def _constrains_what_it_offers(self) -> Self:
        _check_distinct(self.fields)
        for number, rule in enumerate(self.constraints, 1):
            for field, names in (*rule.when.items(), *rule.then.items()):
                if field not in self.fields:
                    raise ValueError(
                        f"constraint {number} names {quoted(field)}, which is not a field"
                    )
                for name in set(names) - self.fields[field].options.keys():
                    raise ValueError(f"constraint {number}: {field} does not offer {quoted(name)}")
        return self

    def respelled(self, by_field: Any) -> Any:
        """Fields with a value or values each, in the Unicode normal form that the menu uses."""
        return _respelled(by_field, self.fields) if isinstance(by_field, dict) else by_field

    def offered(self) -> dict[str, list[Scalar]]:
        """The menu in its plain form."""
        return {field: [each.value for each in it.values] for field, it in self.fields.items()}

    def validation_error(self, decision: object) -> str | None:
        """Why a decision is invalid, or None if it gives every field an offered value."""
        if not isinstance(decision, dict):
            return "the decision is not an object"
        for field, setting in self.fields.items():
            if field not in decision:
                return f"{field} is missing"
            if not setting.offers(decision[field]):
                return f"{field} has a value that is not offered"
        return None if len(decision) == len(self.fields) else "it has a field that is not offered"


def _slip_in(plain: Mapping[Any, Any]) -> str | None:
    """What shows that a plain menu, whose keys are its fields, was meant to be a full one."""
    meant = {key: slip_for(key, _MENU_KEYS) for key in plain}
    if "fields" in plain and not (_lists_values(plain["fields"]) and None in meant.values()):
        return "'fields' must map each field to its values, as fields: {size: [s, m]}"
    for key, value in plain.items():
        inner = value.values() if isinstance(value, Mapping) and "values" not in value else ()
        if meant[key] == "fields" and any(isinstance(it, list | Mapping) for it in inner):
            return f"{quoted(key)} is not a key (did you mean 'fields'?)"
    for key, value in plain.items():
        items = value if isinstance(value, list) else [value]
        if any(isinstance(it, Mapping) and {"then"} < it.keys() & _RULE_KEYS for it in items):
            return f"{quoted(key)} goes beside 'fields', under the name 'constraints'"
        if (
            (key == "constraints" and not value)
            or meant[key] == "open_phrases"
            or (meant[key] == "version" and isinstance(value, Scalar))
        ):
            return f"{quoted(key)} goes beside 'fields', so put the fields under that key"
    return None


def _lists_values(given: object) -> bool:
    return isinstance(given, list | tuple) and all(isinstance(it, Scalar) for it in given)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _check_distinct(names: Iterable[str]) -> None:
    [(name, times)] = Counter(map(_composed, names)).most_common(1)
    if times > 1:
        raise ValueError(f"{quoted(name)} is offered twice")


def _respelled(by_field: Mapping[str, Any], fields: Mapping[str, MenuField]) -> dict[str, Any]:
    def spelled(value: Any, setting: MenuField | None) -> Any:
        if isinstance(value, tuple):
            return tuple(spelled(each, setting) for each in value)
        known = setting.spellings if setting else {}
        return known.get(_composed(value), value) if isinstance(value, str) else value

    own = {_composed(field): field for field in fields}
    renamed = {own.get(_composed(field), field): value for field, value in by_field.items()}
    return {field: spelled(value, fields.get(field)) for field, value in renamed.items()}

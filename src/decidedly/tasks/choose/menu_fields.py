"""One field of a menu and the values that it offers, in each form that an options file may use.

- A list of values: `sound: [rain, jazz]`.
- Values with a description or details: `sound: {rain: falling rain, jazz: {aliases: [swing]}}`.
- The full form, with either of those under `values`: `sound: {values: [rain], question: Which?}`.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from decidedly.checks import check_spelling, nearest, quoted, slip_for, spelling_checked
from decidedly.names import Names, Scalar, Value, in_nfc, name_of, repeated_name

MAX_VALUES = 10_000


class MenuOption(BaseModel, frozen=True, extra="forbid"):
    """One value that a field offers, with the words that may describe or name it."""

    value: Value
    description: str = ""
    aliases: Names = ()

    _spelling = spelling_checked("value", "description", "aliases")

    @property
    def name(self) -> str:
        """The value as text, which is how the model sees it."""
        return name_of(self.value)

    @property
    def full_description(self) -> str:
        """The description followed by the aliases. It is empty if there is neither."""
        aliases = f"(also: {', '.join(self.aliases)})" if self.aliases else ""
        return f"{self.description} {aliases}".strip()


def _as_options(values: object) -> list[object]:
    """Bring a list or a mapping of values into the shape of a list of `MenuOption`."""
    if isinstance(values, list | tuple):
        return [
            value if isinstance(value, Mapping | MenuOption) else {"value": value}
            for value in values
        ]
    if not isinstance(values, Mapping):
        raise ValueError("list the values that it offers")
    options: list[object] = []
    for value, details in values.items():
        if isinstance(details, Mapping):
            options.append({**details, "value": value})
        else:
            options.append({"value": value, "description": details or ""})
    return options


class MenuField(BaseModel, frozen=True, extra="forbid"):
    """One field of a menu. With `shortlist`, a request offers only so many of its values."""

    values: Annotated[tuple[MenuOption, ...], BeforeValidator(_as_options)]
    question: str = ""
    shortlist: int | None = Field(default=None, ge=2)

    @model_validator(mode="before")
    @classmethod
    def _accept_short_forms(cls, given: object) -> object:
        """Put a field's values under `values`, if it was written as nothing but its values."""
        if not isinstance(given, Mapping):
            return {"values": given}
        if "values" in given or given.keys() <= {"question", "shortlist"}:
            check_spelling(given, cls.model_fields)
            return given
        # Each key should now be a value. It must not be part of a full form that has a mistake.
        for key, entry in given.items():
            if _was_meant_as_values(key, entry):
                raise ValueError(f"{quoted(key)} is not a key; list what it offers under 'values'")
        if str(given.get("question")).endswith("?") or isinstance(given.get("shortlist"), int):
            raise ValueError("beside a question or shortlist, list what it offers under 'values'")
        return {"values": given}

    @model_validator(mode="after")
    def _offers_distinct_values(self) -> Self:
        if not 0 < len(self.values) <= MAX_VALUES:
            raise ValueError(f"it has {len(self.values):,} values; give 1 to {MAX_VALUES:,}")
        check_distinct(option.name for option in self.values)
        return self

    @cached_property
    def options(self) -> dict[str, MenuOption]:
        """The field's values by name."""
        return {option.name: option for option in self.values}

    @cached_property
    def _names_by_nfc(self) -> dict[str, str]:
        return {in_nfc(name): name for name in self.options}

    def respelled(self, value: object) -> object:
        """Return a value, or a tuple of them, in the Unicode normal form that this field uses."""
        if isinstance(value, tuple):
            return tuple(self.respelled(item) for item in value)
        if isinstance(value, str):
            return self._names_by_nfc.get(in_nfc(value), value)
        return value

    def offers(self, value: object) -> bool:
        """Tell whether a value is on offer. Where the menu has the text "100", 100 is not."""
        if not isinstance(value, Scalar) or name_of(value) not in self.options:
            return False
        return isinstance(value, str) or value == self.options[name_of(value)].value


def check_distinct(names: Iterable[str]) -> None:
    """Raise ValueError if a name is given twice."""
    repeated = repeated_name(names)
    if repeated is not None:
        raise ValueError(f"{quoted(repeated)} is offered twice")


def _was_meant_as_values(key: object, entry: object) -> bool:
    """Tell whether an entry holds a field's values under a wrong key, and is not one value."""
    if not isinstance(entry, Mapping):
        return isinstance(entry, list) or str(key).casefold() == "values"
    if nearest(key, ["values"]):
        return True
    describes_one_value = any(slip_for(name, MenuOption.model_fields) for name in entry)
    return bool(entry) and not describes_one_value

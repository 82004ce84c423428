"""What to pick, and what comes of it as one object."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from decidedly.checks import check_text, quoted
from decidedly.errors import InputError, Setting
from decidedly.tasks.pick.conventions import Conventions
from decidedly.tasks.pick.fields import Field, Picked
from decidedly.tasks.pick.passages import pick
from decidedly.tasks.pick.schema import fields_of
from decidedly.tasks.pick.sheet import Sheet
from decidedly.tasks.task import Task

MAX_TEXT_CHARS = 20_000
MAX_FIELDS = 50
MAX_FIELD_CHARS = 500

# Names, names with descriptions, a JSON Schema, or a class that Pydantic can describe.
FieldsLike: TypeAlias = Iterable[str] | Mapping[str, Any] | type


class Filled(NamedTuple):
    fields: dict[str, Picked]
    value: Any
    missing: tuple[str, ...]


@dataclass(frozen=True)
class Wanted:
    """Making one checks it, so that bad input fails before any model loads."""

    fields: Sequence[Field]
    conventions: Conventions = field(default_factory=Conventions)
    share_spans: bool = False
    shape: TypeAdapter[Any] | None = None

    def __post_init__(self) -> None:
        if not 1 <= (count := len(self.fields)) <= MAX_FIELDS:
            raise InputError(
                f"Name from 1 to {MAX_FIELDS} fields (",
                Setting("field", "NAME"),
                f"), not {count}.",
            )
        for it in self.fields:
            check_text(it.name, "field name", MAX_FIELD_CHARS)
            check_text(it.name + it.meaning, f"description of {quoted(it.name)}", MAX_FIELD_CHARS)

    @classmethod
    def of(cls, given: FieldsLike) -> "Wanted":
        if isinstance(given, type):
            try:
                shape = TypeAdapter[Any](given)
                return cls(fields_of(shape.json_schema(), given.__name__), shape=shape)
            except PydanticUserError as error:
                raise InputError(f"Pydantic cannot describe {given.__name__}.") from error
        if not isinstance(given, Iterable):
            raise InputError(f"Give names of fields, a schema or a class, not {quoted(given)}.")
        if not isinstance(given, Mapping):
            given = dict.fromkeys([given] if isinstance(given, str) else given)
        if isinstance(given.get("properties"), Mapping):
            return cls(fields_of(given, "The schema"))
        for name, meaning in given.items():
            if not isinstance(name, str) or not isinstance(meaning, str | None):
                raise InputError(
                    f"The field {quoted(name)} needs a name and a description that are text. "
                    "For types, give a Pydantic class or a JSON Schema."
                )
        return cls([Field(name, (meaning or "").strip()) for name, meaning in given.items()])

    def filled(self, picks: dict[str, Picked]) -> Filled:
        missing = tuple(f.name for f in self.fields if f.required and picks[f.name].value is None)
        values = {name: picked.value for name, picked in picks.items()}
        if self.shape is None or missing:
            return Filled(picks, None if self.shape else values, missing)
        # An absent field that may not be null keeps its default.
        kept = {
            f.name: values[f.name] for f in self.fields if f.nullable or values[f.name] is not None
        }
        try:
            return Filled(picks, self.shape.validate_json(json.dumps(kept)), ())
        except ValidationError as error:
            faults = {str(it["loc"][0]): it["msg"] for it in error.errors() if it["loc"]}
            refused = {
                name: picks[name].refused(f"{fault}.")
                for name, fault in faults.items()
                if values.get(name) is not None
            }
            if not refused:  # the class's own rule about the whole
                raise
            return self.filled(picks | refused)


@dataclass(frozen=True)
class PickJob:
    text: str
    wanted: Wanted

    def __post_init__(self) -> None:
        check_text(self.text, "text", MAX_TEXT_CHARS)

    @classmethod
    def of(cls, text: str, fields: FieldsLike) -> "PickJob":
        return cls(text, Wanted.of(fields))

    def task(self) -> Task[Filled]:
        wanted = self.wanted
        sheet = partial(
            Sheet,
            fields=wanted.fields,
            conventions=wanted.conventions,
            share_spans=wanted.share_spans,
        )
        return wanted.filled((yield from pick(self.text, wanted.fields, sheet)))

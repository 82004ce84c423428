"""The fields to pick with their settings, and the result as one object."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, NamedTuple, TypeAlias

from decidedly.checks import check_text, quoted
from decidedly.errors import InputError, Setting
from decidedly.tasks.pick.classes import UserClass
from decidedly.tasks.pick.conventions import Conventions
from decidedly.tasks.pick.fields import Picked, PickField
from decidedly.tasks.pick.passages import pick
from decidedly.tasks.pick.schema import fields_of
from decidedly.tasks.task import Task

MAX_TEXT_CHARS = 20_000
MAX_FIELDS = 50
MAX_FIELD_CHARS = 500

# Names, names with descriptions, a JSON Schema, or a class that Pydantic can describe.
FieldsLike: TypeAlias = Iterable[str] | Mapping[str, Any] | type


class FilledForm(NamedTuple):
    """Holds each field's result, their values as one object, and what that object lacks."""

    fields: dict[str, Picked]
    value: Any
    missing: tuple[str, ...]
    reason: str | None = None


@dataclass(frozen=True)
class PickSpec:
    """Says what to pick and how to read it. Making one checks it, before any model loads."""

    fields: Sequence[PickField]
    conventions: Conventions = Conventions()  # noqa: RUF009 (it is frozen)
    share_spans: bool = False
    user_class: UserClass | None = None
    schema: object = None  # that the fields were read from, if any

    def __post_init__(self) -> None:
        if not 1 <= len(self.fields) <= MAX_FIELDS:
            raise InputError(
                f"Name from 1 to {MAX_FIELDS} fields (",
                Setting("field", "NAME"),
                f"), not {len(self.fields)}.",
            )
        for field in self.fields:
            check_text(field.name, "field name", MAX_FIELD_CHARS)
            what = f"description of {quoted(field.name)}"
            check_text(field.name + field.description, what, MAX_FIELD_CHARS)

    @classmethod
    def of(cls, given: FieldsLike) -> "PickSpec":
        """Return the fields that a caller gave in any of the forms that `pick` takes."""
        if isinstance(given, type):
            user_class = UserClass(given)
            return cls(user_class.fields, user_class=user_class, schema=user_class.schema)
        if not isinstance(given, Iterable):
            raise InputError(f"Give names of fields, a schema or a class, not {quoted(given)}.")
        if not isinstance(given, Mapping):
            given = dict.fromkeys([given] if isinstance(given, str) else given)
        if isinstance(given.get("properties"), Mapping):
            return cls(fields_of(given, "The schema"), schema=given)
        for name, description in given.items():
            if not isinstance(name, str) or not isinstance(description, str | None):
                raise InputError(
                    f"The field {quoted(name)} needs a name and a description that are text. "
                    "For types, give a Pydantic class or a JSON Schema."
                )
        return cls([PickField(name, (text or "").strip()) for name, text in given.items()])

    @classmethod
    def of_document(cls, document: object, source: str) -> "PickSpec":
        """Return the fields in a file: a JSON Schema, or a map of names to descriptions."""
        if isinstance(document, Mapping) and _is_map_of_descriptions(document):
            return cls.of(document)
        return cls(fields_of(document, source), schema=document)

    def with_settings(
        self, locale: str | None, today: date | str | None, *, share_spans: bool
    ) -> "PickSpec":
        """Return the same fields, to be read under this locale and day."""
        return replace(self, conventions=Conventions.of(locale, today), share_spans=share_spans)

    def filled(self, picks: dict[str, Picked]) -> FilledForm:
        """Gather the fields' results into a dict of values, or an instance of the user's class."""
        if self.user_class is None:
            value, reason = {name: picked.value for name, picked in picks.items()}, None
        else:
            picks, value, reason = self.user_class.validated(picks)
        required = (field.name for field in self.fields if field.required)
        return FilledForm(
            picks, value, tuple(name for name in required if picks[name].value is None), reason
        )


def _is_map_of_descriptions(document: Mapping[str, object]) -> bool:
    """Tell such a map from a schema, even one that lacks its `properties`."""
    is_schema = "$schema" in document or document.get("type") == "object"
    return not is_schema and all(isinstance(text, str | None) for text in document.values())


@dataclass(frozen=True)
class PickJob:
    """Holds one text and the fields to pick from it."""

    text: str
    spec: PickSpec

    def __post_init__(self) -> None:
        check_text(self.text, "text", MAX_TEXT_CHARS)

    @classmethod
    def of(cls, text: str, fields: FieldsLike) -> "PickJob":
        """Return a job with no locale or day, in which fields do not share spans."""
        return cls(text, PickSpec.of(fields))

    def picks(self) -> Task[dict[str, Picked]]:
        """Return each field's span and value, before a user's class has validated them."""
        spec = self.spec
        return pick(self.text, spec.fields, spec.conventions, share_spans=spec.share_spans)

    def task(self) -> Task[FilledForm]:
        """Pick the fields, and gather their values."""
        return self.spec.filled((yield from self.picks()))

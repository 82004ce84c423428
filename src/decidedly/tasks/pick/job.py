"""What to pick."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from decidedly.checks import check_text, quoted
from decidedly.errors import InputError
from decidedly.tasks.pick.fields import Picked, pick
from decidedly.tasks.task import Task

MAX_TEXT_CHARS = 20_000
MAX_FIELDS = 50
MAX_FIELD_CHARS = 500


@dataclass(frozen=True)
class PickJob:
    """Making one checks it, so that bad input fails before any model loads."""

    text: str
    meanings: Mapping[str, str]

    @classmethod
    def of(cls, text: str, fields: Iterable[str] | Mapping[str, str | None]) -> "PickJob":
        check_text(text, "text", MAX_TEXT_CHARS)
        return cls(text, checked_fields(fields))

    def task(self) -> Task[dict[str, Picked]]:
        return pick(self.text, self.meanings)


def checked_fields(fields: Iterable[str] | Mapping[str, str | None]) -> dict[str, str]:
    if not isinstance(fields, Mapping):
        fields = dict.fromkeys([fields] if isinstance(fields, str) else fields)
    if not 1 <= len(fields) <= MAX_FIELDS:
        raise InputError(f"Name from 1 to {MAX_FIELDS} fields (--field NAME), not {len(fields)}.")
    for name, meaning in fields.items():
        check_text(name, "field name", MAX_FIELD_CHARS)
        check_text(name + (meaning or ""), f"description of {quoted(name)}", MAX_FIELD_CHARS)
    return {name: (meaning or "").strip() for name, meaning in fields.items()}

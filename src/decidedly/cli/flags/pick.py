"""The flags that name the fields to pick, and say how their values are read."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, TypeAlias

from decidedly.checks import quoted
from decidedly.cli.flags.groups import Group, option
from decidedly.errors import InputError
from decidedly.files.documents import read_document
from decidedly.tasks.pick.job import FieldsLike, PickSpec


@dataclass(frozen=True)
class FieldOptions:
    """The flags that `pick` and `eval pick` share."""

    fields: Annotated[
        list[str] | None,
        option("--field", "NAME[=DESCRIPTION]", "A value to find. Repeat it for more."),
    ] = None
    schema: Annotated[
        Path | None,
        option("--schema", "FILE", "A flat JSON Schema, or a map of names to descriptions."),
    ] = None
    locale: Annotated[
        str | None,
        option("--locale", "NAME", "The language, and how 1,234 and 03/04 are read: en-GB."),
    ] = None
    today: Annotated[
        str | None, option("--today", "YYYY-MM-DD", "The day that 'tomorrow' counts from.")
    ] = None
    share_spans: Annotated[
        bool, option("--share-spans", "", "Let one span serve several fields.")
    ] = False

    def spec(self, own_fields: FieldsLike | None = None) -> PickSpec:
        """Return what is to be picked: the flags' fields, or those that a batch's line brings."""
        spec = PickSpec.of(own_fields) if own_fields else self._flagged
        return spec.with_settings(self.locale, self.today, share_spans=self.share_spans)

    @cached_property
    def _flagged(self) -> PickSpec:
        if self.schema is None:
            return PickSpec.of(described_fields(self.fields or []))
        if self.fields:
            raise InputError("Give --field or --schema, not both.")
        return PickSpec.of_document(read_document(self.schema), str(self.schema))


def described_fields(given: list[str]) -> dict[str, str]:
    """Return the description of each field that is given as NAME or NAME=DESCRIPTION."""
    descriptions: dict[str, str] = {}
    for name, _, description in (field.partition("=") for field in given):
        if descriptions.setdefault(name.strip(), description) != description:
            raise InputError(f"The field {quoted(name.strip())} is given twice.")
    return descriptions


FieldFlags: TypeAlias = Annotated[FieldOptions, Group(FieldOptions)]

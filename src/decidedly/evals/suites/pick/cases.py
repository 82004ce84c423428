"""Reads the cases of `eval pick`: a table of texts, with a column of labels for each field."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.evals.records import check_case_count
from decidedly.evals.sampling import seeded_sample
from decidedly.names import Scalar, name_of
from decidedly.tables.cases import TextColumns, case_ids, check_stray_keys, is_empty, label_column
from decidedly.tables.table import Table
from decidedly.tasks.pick.conventions import Conventions
from decidedly.tasks.pick.fields import FieldValue, PickField
from decidedly.tasks.pick.job import PickJob, PickSpec
from decidedly.tasks.pick.spans import Span

_BOOLEANS = {"true": "yes", "1": "yes", "y": "yes", "false": "no", "0": "no", "n": "no"}
_LIST_SEPARATOR = "|"


@dataclass(frozen=True)
class PickCase:
    """A text with the fields to pick from it, and the right value of each."""

    job: PickJob
    labels: dict[str, FieldValue]


def pick_cases(
    table: Table, texts: TextColumns, spec: PickSpec, limit: int | None
) -> dict[str, PickCase]:
    """Return at most `limit` of a table's rows, by their ids. All of them are checked."""
    check_case_count(table.size, table.name, "rows")
    names = [field.name for field in spec.fields]
    check_stray_keys(table, [*names, *(f"{name}_label" for name in names)])
    columns = {name: label_column(table, name, names) for name in names}
    cases = {}
    for case_id, row in zip(case_ids(table), table.rows(), strict=True):
        with table.blaming(row):
            labels = {
                field.name: _label(row.values.get(columns[field.name]), field, spec.conventions)
                for field in spec.fields
            }
            cases[case_id] = PickCase(PickJob(texts.plain_text(row), spec), labels)
    return seeded_sample(cases, limit, seed=0)


def _label(cell: Any, field: PickField, conventions: Conventions) -> FieldValue:
    if is_empty(cell):
        return None
    if not field.is_list:
        return _value(cell, field, conventions)
    items = [item for item in _items(cell) if not is_empty(item)]
    return [_value(item, field, conventions) for item in items] or None


def _items(cell: Any) -> list[Any]:
    """Return the items of a list that a cell holds as JSON, or with `|` between them."""
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    if isinstance(cell, list):
        return cell
    return list(cell.split(_LIST_SEPARATOR)) if isinstance(cell, str) else [cell]


def _value(cell: Any, field: PickField, conventions: Conventions) -> Scalar:
    """Read one label as its field's type, in the way that the same words in a text are read."""
    if isinstance(cell, list | dict):
        raise InputError(f"{field.name} takes one value, not {quoted(cell)}.")
    text = (name_of(cell) if isinstance(cell, Scalar) else str(cell)).strip()
    if re.match(r"'[-+=@]", text):  # a spreadsheet guards such a cell with a quote
        text = text[1:]
    if field.kind == "string":
        return text
    if field.kind == "option":
        return _option(text, field)
    is_plain_number = not conventions.locale and re.fullmatch(r"-?\d{1,48}\.\d{1,48}", text)
    is_stored_number = isinstance(cell, int | float | Decimal) and not isinstance(cell, bool)
    if field.kind in ("number", "decimal") and (is_plain_number or is_stored_number):
        conventions = Conventions("en")  # as programs write numbers
    from decidedly.tasks.pick.values.reader import read_value  # it is slow to import

    value, reason = read_value(field.kind, text, Span(0, len(text)), conventions)
    if value is None:
        raise InputError(f"{quoted(text)} is not a label of {field.name}. {reason}")
    return value


def _option(text: str, field: PickField) -> Scalar:
    if text in field.options:
        return field.options[text]
    typed = text.casefold().removesuffix(".0")
    spellings = (typed, _BOOLEANS.get(typed))
    alike = [value for name, value in field.options.items() if name.casefold() in spellings]
    if len(alike) != 1:
        known = quoted(list(field.options))
        raise InputError(f"{quoted(text)} is not a label of {field.name}, which has {known}.")
    return alike[0]

"""Turns rows that a Python caller holds into a table."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

from decidedly.errors import InputError
from decidedly.tables.table import TEXT, Row, Table


def table_of(rows: Any) -> Table:
    """Strings, mappings or a DataFrame. No row is skipped, so that results line up with them."""
    if isinstance(rows, str | bytes | PathLike | Mapping) or not isinstance(rows, Iterable):
        raise InputError("The rows must be a list of strings or of mappings, or a DataFrame.")
    if hasattr(rows, "columns") and hasattr(rows, "to_dict"):
        rows = rows.to_dict(orient="records")
    listed = [
        Row(
            f"row {n}",
            {str(k): v for k, v in it.items()} if isinstance(it, Mapping) else {TEXT: it},
        )
        for n, it in enumerate(rows, 1)
    ]
    return Table.of("The table", lambda: iter(listed))

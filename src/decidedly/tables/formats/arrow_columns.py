"""Gives a column of Python values the one Arrow type that holds them all, or else makes it text."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from decidedly.files.outputs import encoded
from decidedly.tables.formats.cell_text import cell_text

# This is what pyarrow raises for values that fit no one type.
_MIXED_TYPES = (pa.ArrowException, OverflowError, UnicodeError)


def widened_type(column_type: Any, values: Sequence[Any]) -> Any:
    """Return a type that holds these values too, or None if only text will do.

    A column with no values yet has the type `pyarrow.null()`.
    """
    # Objects are kept as JSON text, since a struct would give each row every other row's keys.
    if column_type is None or any(isinstance(value, dict) for value in values):
        return None
    try:
        schemas = [pa.schema({"column": kind}) for kind in (column_type, pa.array(values).type)]
        widened = pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except _MIXED_TYPES:
        return None
    return None if "struct" in str(widened) else widened


def arrow_column(values: Sequence[Any], column_type: Any) -> Any:
    """Return values as an array of their `widened_type`. A column of only nulls is text."""
    if column_type is not None and not pa.types.is_null(column_type):
        return pa.array(values, column_type)
    texts = [None if value is None else encoded(cell_text(value)) for value in values]
    return pa.array(texts, pa.string())

"""Reads the DataFrames of pandas, Polars and their like through narwhals, and adds columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
from narwhals.dependencies import get_numpy, get_pandas
from narwhals.exceptions import DuplicateError

from decidedly.errors import InputError
from decidedly.tables.table import TEXT

Frame: TypeAlias = nw.DataFrame[Any]

# These hold numbers even where no row has an answer, so that all parts of a table have one schema.
_NUMBER_COLUMN = re.compile(r".+_(probability|yes|score|p_.+)")


def as_frame(rows: object) -> Frame | None:
    """Return a DataFrame, or a Series of texts as the column `text`. Anything else gives None."""
    try:
        wrapped = nw.from_native(rows, pass_through=True, allow_series=True)
    except DuplicateError as error:
        raise InputError("The DataFrame has two columns of one name; rename one.") from error
    if isinstance(wrapped, nw.LazyFrame):
        raise InputError(
            "A lazy DataFrame has no rows to read yet. Collect it first or, in Dask, "
            "make this call on each partition with map_partitions."
        )
    if isinstance(wrapped, nw.Series):
        holds_rows = any(isinstance(cell, Mapping) for cell in wrapped)
        return None if holds_rows else wrapped.alias(TEXT).to_frame()
    return wrapped if isinstance(wrapped, nw.DataFrame) else None


def frame_rows(frame: Frame) -> Iterator[dict[str, Any]]:
    """Yield each row's cells by the name of their column."""
    names = [str(name) for name in frame.columns]
    for cells in frame.iter_rows():
        yield dict(zip(names, cells, strict=True))


def python_value(cell: Any) -> Any:
    """Return None for pandas' missing values, and a list or a number for what numpy holds."""
    pandas, numpy = get_pandas(), get_numpy()
    if pandas and (cell is pandas.NA or cell is pandas.NaT):
        return None
    if numpy and isinstance(cell, numpy.ndarray | numpy.number | numpy.bool_):
        return cell.tolist()
    return cell


def with_columns(frame: Frame, columns: Mapping[str, Sequence[Any]]) -> Any:
    """Return a copy of the caller's own kind of DataFrame, with these columns set by position."""
    import pyarrow as pa

    from decidedly.tables.formats.arrow_columns import arrow_column, widened_type

    arrays = {}
    for name, values in columns.items():
        is_empty = all(value is None for value in values)
        column_type = pa.float64() if is_empty and _NUMBER_COLUMN.fullmatch(name) else pa.null()
        arrays[name] = arrow_column(values, widened_type(column_type, values))
    if frame.implementation.is_pandas():
        # By default, a gap would turn whole numbers into floats, which drop a long one's digits.
        pandas = get_pandas()
        with_gaps = {pa.int64(): pandas.Int64Dtype(), pa.bool_(): pandas.BooleanDtype()}
        added = nw.from_native(pa.table(arrays).to_pandas(types_mapper=with_gaps.get))
    else:
        added = nw.from_arrow(pa.table(arrays), backend=frame.implementation)
    return frame.with_columns(*added.iter_columns()).to_native()

"""Reads and writes Parquet with pyarrow, a batch of rows at a time."""

import pickle
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from decidedly.errors import InputError
from decidedly.tables.formats.arrow_columns import arrow_column, widened_type
from decidedly.tables.formats.interface import OutputPlan
from decidedly.tables.layout import Layout
from decidedly.tables.table import Row, Table, TableFile

_BATCH_ROWS = 1024
_ROW_GROUP_ROWS = 4 * _BATCH_ROWS
# Without a buffer, pyarrow reads a whole row group, which may be the whole file.
_BUFFER_BYTES = 2**16


def read(file: TableFile, known_columns: Sequence[str], layout: Layout) -> Table:
    """Check every row of a Parquet file, and return its table. No row counts as blank."""
    with _opened(file) as parquet:
        columns = parquet.schema_arrow.names

    def rows() -> Iterator[Row]:
        number = 0
        for batch in _batches(file):
            for cells in zip(*map(_python_values, batch.columns), strict=True):
                number += 1
                yield Row(f"row {number}", dict(zip(columns, cells, strict=True)), cells, number)

    return Table(file.name, columns, sum(1 for _ in rows()), rows)


@contextmanager
def _opened(file: TableFile) -> Iterator[Any]:
    with file.open() as opened:
        try:
            yield pq.ParquetFile(opened, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        except (pa.ArrowException, OSError) as error:
            cause = str(error).partition("\n")[0].rstrip(". ")
            raise InputError(f"{file.name} cannot be read as Parquet: {cause}.") from error


def _batches(file: TableFile) -> Iterator[Any]:
    with _opened(file) as parquet:
        yield from parquet.iter_batches(_BATCH_ROWS, use_threads=False)


def _python_values(column: Any) -> list[Any]:
    """Return a column's values. One that Python has no type for, as a nanosecond, becomes text."""
    try:
        values: list[Any] = column.to_pylist()
    except (ValueError, OverflowError):
        try:
            values = column.cast(pa.string()).to_pylist()
        except pa.ArrowException as error:
            raise InputError(f"A column of type {column.type} cannot be read.") from error
    return values


class TableWriter:
    """Collects the rows in a temporary file, since a column's type depends on all of its values.

    From Parquet to Parquet, the input's own columns are copied as Arrow data, so that their types
    stay exactly as they were.
    """

    def __init__(self, file: BinaryIO, plan: OutputPlan) -> None:
        self._file, self._plan = file, plan
        table = plan.table
        self._source = table.file if plan.in_place and table.format == "Parquet" else None
        self._spool = TemporaryFile()  # noqa: SIM115  (`finish` closes it)
        self._batch: list[Row] = []
        self._spooled_batches = 0
        # This has the type of each column that is built from Python's values. None stands for text.
        self._types: dict[str, Any] = {}
        for name in plan.written if self._source else plan.columns:
            self._types[name] = pa.null()

    @staticmethod
    def check(plan: OutputPlan) -> None:
        """Refuse a table in which two columns with values have one name."""
        plan.check_names_differ("Parquet")

    def add(self, row: Row, new_cells: Mapping[str, Any]) -> None:
        self._batch.append(Row(row.place, {**row.values, **new_cells}, number=row.number))
        if len(self._batch) == _BATCH_ROWS:
            self._spool_batch()

    def finish(self) -> None:
        self._spool_batch()
        with self._spool:
            self._spool.seek(0)
            _write_row_groups(self._file, self._tables())

    def _spool_batch(self) -> None:
        columns = {name: [row.values.get(name) for row in self._batch] for name in self._types}
        for name, values in columns.items():
            self._types[name] = widened_type(self._types[name], values)
        pickle.dump(([row.number for row in self._batch], columns), self._spool)
        self._spooled_batches += 1
        self._batch = []

    def _tables(self) -> Iterator[Any]:
        """Yield the output in pieces, of which there is at least one."""
        own_rows = _RowCursor(self._source) if self._source else None
        for _ in range(self._spooled_batches):
            numbers, columns = pickle.load(self._spool)
            arrays = {
                name: arrow_column(values, self._types[name]) for name, values in columns.items()
            }
            if own_rows is None:
                yield pa.table(arrays)
                continue
            table = own_rows.take(numbers)
            for name, array in arrays.items():
                if name in table.column_names:
                    table = table.set_column(table.column_names.index(name), name, array)
                else:
                    table = table.append_column(name, array)
            yield table


class _RowCursor:
    """Goes through a Parquet file once, and hands out the rows that it is asked for."""

    def __init__(self, file: TableFile) -> None:
        self._name = file.name
        self._batches = _batches(file)
        with _opened(file) as parquet:
            self._schema = parquet.schema_arrow
        self._batch: Any = []
        self._first_number = 1

    def take(self, numbers: Sequence[int]) -> Any:
        """Return the rows with these numbers, which ascend from those of the call before."""
        pieces = []
        done = 0
        while done < len(numbers):
            end = bisect_left(numbers, self._first_number + len(self._batch))
            if end == done:
                self._advance()
                continue
            offsets = [number - self._first_number for number in numbers[done:end]]
            if offsets[-1] - offsets[0] + 1 == len(offsets):
                pieces.append(self._batch.slice(offsets[0], len(offsets)))
            else:  # `take` would be simpler, but it does not know every type
                pieces += [self._batch.slice(offset, 1) for offset in offsets]
            done = end
        return pa.Table.from_batches(pieces, self._schema)

    def _advance(self) -> None:
        self._first_number += len(self._batch)
        self._batch = next(self._batches, None)
        if self._batch is None:
            raise InputError(f"{self._name} changed while it was being answered.")


def _write_row_groups(file: BinaryIO, tables: Iterator[Any]) -> None:
    group = [next(tables)]
    with pq.ParquetWriter(file, group[0].schema) as writer:
        for table in tables:
            if sum(map(len, group)) >= _ROW_GROUP_ROWS:
                writer.write_table(pa.concat_tables(group))
                group = []
                pa.default_memory_pool().release_unused()  # or the allocator holds on to it
            group.append(table)
        writer.write_table(pa.concat_tables(group))

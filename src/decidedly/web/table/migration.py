"""Brings a stored table of version 1, which did not say how its file was read, up to date.

Its labels go by row, so the file must be read as it was then. The document does hold the number of
rows and the names of the text's columns, and the reading is the one that agrees with those. Its
answers and teachings are brought up to date by `old_work`.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import product

from decidedly.errors import InputError
from decidedly.tables.formats.csv_layout import USUAL_SEPARATORS, sample_rows
from decidedly.tables.layout import NO_SEPARATOR, Layout
from decidedly.tables.reading import read_table
from decidedly.tables.table import TableFile
from decidedly.web.table.document import VERSION, TableDocument

# Version 1 looked for the header among this many rows.
_HEADER_ROWS = 40


def migrated(document: TableDocument, file: TableFile) -> TableDocument:
    """Return a document of version 1 as one of the present version."""
    layout = _agreeing_layout(file, document.rows, frozenset(document.text_columns))
    changes = {"version": VERSION, "layout": layout, "labels": _without_leftovers(document)}
    return document.model_copy(update=changes)


def _without_leftovers(document: TableDocument) -> dict[str, dict[int, str | None]]:
    """Return the labels, less the copies that a renamed question left under its old name."""
    in_use = [document.labels.get(name, {}).items() for name in document.questions]
    return {
        name: labels
        for name, labels in document.labels.items()
        if name in document.questions or not any(labels.items() <= copy for copy in in_use)
    }


@lru_cache
def _agreeing_layout(file: TableFile, rows: int, columns: frozenset[str]) -> Layout:
    for layout in _possible_layouts(file, columns):
        with suppress(InputError):
            table = read_table(file, layout=layout)
            if table.size == rows and columns.issubset(table.columns):
                return table.layout
    return Layout()  # the reader will say what is wrong with the file


def _possible_layouts(file: TableFile, columns: frozenset[str]) -> Iterator[Layout]:
    """Yield the reading that needs no settings, and then each whose header has these columns."""
    yield Layout()
    for quoting, separator in product(("csv", "none"), (*USUAL_SEPARATORS, NO_SEPARATOR)):
        with suppress(InputError):
            sample = sample_rows(file, Layout(separator=separator, quoting=quoting))
            for row in sample[:_HEADER_ROWS]:
                if columns.issubset(row.cells):
                    yield Layout(header_row=row.number, separator=separator, quoting=quoting)

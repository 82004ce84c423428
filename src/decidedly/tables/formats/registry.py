"""Lists the formats, and says which one a file is read or written in."""

import re
from contextlib import closing
from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from typing import cast

from decidedly.errors import InputError
from decidedly.tables.formats.interface import FormatModule
from decidedly.tables.formats.text_lines import read_lines
from decidedly.tables.layout import Layout
from decidedly.tables.table import Table, TableFile


@dataclass(frozen=True)
class TableFormat:
    """A format, and the fields of `Layout` that apply to it.

    A binary format has a `signature`, with which each of its files begins.
    """

    name: str
    module_name: str
    suffixes: tuple[str, ...]
    settings: tuple[str, ...]
    signature: bytes | None = None

    def module(self) -> FormatModule:
        """Import the format's module. That is done late, since some need heavy packages."""
        return cast(FormatModule, import_module(f"{__package__}.{self.module_name}"))


CSV = TableFormat(
    "CSV", "delimited", (".csv", ".tsv"), ("header_row", "separator", "encoding", "quoting")
)
JSON = TableFormat("JSON", "json_rows", (".jsonl", ".ndjson", ".json"), ("encoding",))
FORMATS = (
    CSV,
    JSON,
    TableFormat("Excel", "excel", (".xlsx",), ("sheet", "header_row"), b"PK\x03\x04"),
    TableFormat("Parquet", "parquet", (".parquet",), (), b"PAR1\x15"),
)

_FORMAT_BY_SUFFIX = {suffix: entry for entry in FORMATS for suffix in entry.suffixes}
_SUFFIXES_OF_ANY_TEXT = ("", ".txt")
_UNREADABLE_SUFFIXES = (".xls", ".xlsm", ".xlsb", ".ods", ".numbers", ".zip", ".gz", ".feather")
_JSON_START = re.compile(r'\[\s*\{|\{\s*["}]')


def input_format(file: TableFile, layout: Layout) -> TableFormat:
    """Return a file's format, going by its first bytes where its suffix does not settle it."""
    if file.suffix in _UNREADABLE_SUFFIXES:
        raise InputError(
            f"{file.name}: {file.suffix} files cannot be read; save it as .xlsx or CSV UTF-8."
        )
    by_suffix = _FORMAT_BY_SUFFIX.get(file.suffix, CSV)
    if by_suffix is not CSV:
        return by_suffix
    with file.open() as opened:
        start = opened.read(8)
    for entry in FORMATS:
        if entry.signature and start.startswith(entry.signature):
            return entry
    if layout.separator is not None:
        return CSV
    with closing(read_lines(file, layout.encoding)) as lines:
        opening = "".join(islice(filter(str.strip, lines), 2)).lstrip()
    return JSON if _JSON_START.match(opening) else CSV


def output_format(table: Table, suffix: str) -> TableFormat:
    """Return the format that a suffix names, or else the text format nearest the input."""
    if suffix in _SUFFIXES_OF_ANY_TEXT:
        return CSV if table.has_header else JSON
    if suffix not in _FORMAT_BY_SUFFIX:
        raise InputError(
            f"{suffix} files cannot be written. End the output's name in one of "
            f"{', '.join(_FORMAT_BY_SUFFIX)}."
        )
    return _FORMAT_BY_SUFFIX[suffix]

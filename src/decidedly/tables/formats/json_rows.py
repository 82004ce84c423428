"""Reads and writes JSON Lines, and JSON that is a list of objects. Only the list is held whole."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any, BinaryIO

from decidedly.errors import InputError
from decidedly.files.documents import json_entries, parse_json
from decidedly.files.outputs import encoded
from decidedly.files.text import MAX_FILE_BYTES
from decidedly.tables.formats.cell_text import json_value
from decidedly.tables.formats.interface import OutputPlan
from decidedly.tables.formats.text_lines import read_lines
from decidedly.tables.layout import Layout
from decidedly.tables.table import Row, Table, TableFile, name_key


def read(file: TableFile, known_columns: Sequence[str], layout: Layout) -> Table:
    """Check every row of a JSON or JSON Lines file, and return its table."""

    def json_lines() -> Iterator[tuple[str, Any]]:
        for number, line in enumerate(read_lines(file, layout.encoding), 1):
            if line.strip():
                yield f"line {number}", parse_json(line.rstrip(), file.name, number)

    with closing(read_lines(file, layout.encoding, MAX_FILE_BYTES)) as lines:
        opening = [line.strip() for line in islice(filter(str.strip, lines), 2)]
    if not opening:
        raise InputError(f"{file.name} is empty.")
    if opening[0].startswith("["):
        entries = json_entries(_whole_text(file, layout), file.name)
    elif opening[0] == "{" or len(opening) == 1:
        entries = {"line 1": parse_json(_whole_text(file, layout), file.name)}
        _check_is_one_row(entries["line 1"], file, known_columns)
    else:
        return replace(Table.of(file.name, lambda: _rows(json_lines(), file)), layout=layout)
    return replace(Table.of(file.name, lambda: _rows(entries.items(), file)), layout=layout)


def _whole_text(file: TableFile, layout: Layout) -> str:
    lines, length = [], 0
    for line in read_lines(file, layout.encoding, MAX_FILE_BYTES):
        lines.append(line)
        length += len(line)
        if length > MAX_FILE_BYTES:
            raise InputError(
                f"{file.name} is over {MAX_FILE_BYTES >> 20} MiB; save it as JSON Lines or Parquet."
            )
    return "".join(lines)


def _rows(entries: Iterable[tuple[str, Any]], file: TableFile) -> Iterator[Row]:
    for place, entry in entries:
        if not isinstance(entry, dict):
            raise InputError(
                f'{file.name}, {place}: expected an object, such as {{"text": "..."}}.'
            )
        if any(value not in (None, "") for value in entry.values()):
            yield Row(place, entry)


def _check_is_one_row(content: Any, file: TableFile, known_columns: Sequence[str]) -> None:
    """Refuse a file's only object if it is a whole table in another layout, and not one row."""
    if not isinstance(content, dict) or not content or "questions" in content:
        return
    values = list(content.values())
    by_index = all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values)
    if file.suffix in (".jsonl", ".ndjson"):  # the name says that an object is a row
        is_table = by_index and all(key.isdigit() for key in values[0])
    else:
        has_text = not set(map(name_key, content)).isdisjoint(map(name_key, known_columns))
        wraps_rows = any(isinstance(value, list) and dict in map(type, value) for value in values)
        only_lists = all(isinstance(value, list) for value in values)
        is_table = by_index or only_lists or (wraps_rows and not has_text)
    if is_table:
        raise InputError(
            f"{file.name} is laid out as one object that holds the whole table. Save it as a list "
            'with an object for each row; in pandas, that is to_json(orient="records").'
        )


class TableWriter:
    """Writes each row as it comes: as a line of its own, and under `.json` as a list's item."""

    def __init__(self, file: BinaryIO, plan: OutputPlan) -> None:
        self._file = file
        self._is_list = plan.suffix == ".json"
        self._has_rows = False
        if self._is_list:
            file.write(b"[")

    @staticmethod
    def check(plan: OutputPlan) -> None:
        """Refuse a table in which two columns with values have one name."""
        plan.check_names_differ("JSON")

    def add(self, row: Row, new_cells: Mapping[str, Any]) -> None:
        line = json.dumps(json_value({**row.values, **new_cells}), ensure_ascii=False)
        if self._is_list:
            line = f",\n{line}" if self._has_rows else f"\n{line}"
        else:
            line += "\n"
        self._file.write(encoded(line))
        self._has_rows = True

    def finish(self) -> None:
        if self._is_list:
            self._file.write(b"\n]\n")

"""Splits the lines of a CSV file into rows, and refuses quotes that would merge rows."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence

from decidedly.errors import InputError, Setting
from decidedly.tables.formats.header import GridRow
from decidedly.tables.formats.text_lines import MAX_LINE_CHARS
from decidedly.tables.layout import NO_SEPARATOR, TAB, Layout

# Excel reads this first line as the file's separator.
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)

# The parser needs some separator, so it is given a character that decoding never lets through.
_ABSENT_CHARACTER = "\udc80"
# A table that was copied from a chat stands between two of these.
_CODE_FENCE = re.compile(r"```\w*")


class BadQuoteError(InputError):
    """A file breaks CSV's rules for quotes."""


def split_rows(
    lines: Iterable[str], table_name: str, layout: Layout, *, strict: bool
) -> Iterator[GridRow]:
    """Yield each row that is not blank, from the header on if the layout says where that is."""
    assert layout.separator is not None
    csv.field_size_limit(max(MAX_LINE_CHARS, csv.field_size_limit()))
    reader = csv.reader(
        lines,
        delimiter=_ABSENT_CHARACTER if layout.separator == NO_SEPARATOR else layout.separator,
        quoting=csv.QUOTE_NONE if layout.quoting == "none" else csv.QUOTE_MINIMAL,
        strict=strict,
    )
    number, is_fenced = 0, False
    try:
        for number, cells in enumerate(reader, 1):
            joined = "".join(cells)
            if (number == 1 or is_fenced) and _CODE_FENCE.fullmatch(joined):
                is_fenced = True
            elif number == 1 and SEPARATOR_LINE.fullmatch(layout.separator.join(cells)):
                continue
            elif joined.strip() and number >= (layout.header_row or 1):
                yield GridRow(number, cells)
    except csv.Error as error:
        raise BadQuoteError(
            f"{table_name}, row {number + 1}: a quote is not closed, or not doubled inside a "
            "cell. If quotes are part of the text, give ",
            Setting("quoting", "none"),
            ".",
        ) from error


def check_no_rows_swallowed(row: GridRow, separator: str, table_name: str) -> None:
    """Refuse a row whose quoted cell holds line breaks, if each of its lines looks like a row.

    A text that starts with a quote, and a later one that ends in an inch mark, make valid CSV in
    which all the rows from one to the other are a single cell.
    """
    lines = [line for line in separator.join(row.cells).splitlines() if line.strip()]
    split_lines = [line.split(separator) for line in lines]
    if len(lines) < 2 or any(len(cells) != len(row.cells) for cells in split_lines):
        return
    # Prose has commas of its own, so there it also takes a column whose cells are all alike.
    if separator == TAB or any(map(_are_alike, zip(*split_lines, strict=True))):
        raise InputError(
            f"{table_name}, row {row.number}: a quote makes one cell of {len(lines)} lines that "
            "look like rows. Give ",
            Setting("quoting", "none"),
            " if they are rows, or ",
            Setting("quoting", "csv"),
            " if they are one cell.",
        )


def _are_alike(cells: Sequence[str]) -> bool:
    """Return whether the cells are single words of one pattern, as ids, dates and labels are."""
    patterns = {re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", cell)) for cell in cells}
    return len(patterns) == 1 and not patterns.pop().startswith((" ", "a "))

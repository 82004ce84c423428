"""CSV and TSV as spreadsheets save them: which separator, and which row is the header."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeAlias

from decidedly.errors import InputError

MAX_CHARS = 2**24  # in a line or a cell

_SEPARATORS = ",\t;|"
# A table of one column has none, and its cells may hold any of them unquoted.
NO_SEPARATOR = "\x1f"
_SAMPLE_ROWS = 40
_EXCEL_HINT = re.compile(r'"?sep=."?\s*', re.IGNORECASE)
_CODE_FENCE = re.compile(r"```\w*")  # around a table that was copied from a chat

Sample: TypeAlias = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Dialect:
    separator: str = ","
    line_end: str = "\n"
    marked: bool = False  # with the byte-order mark by which Excel knows UTF-8
    header_row: int = 1
    quoted: bool = True


class _QuotingError(InputError):
    pass


def plain(name: str) -> str:
    """What two ways of typing one name have in common."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def survey(
    lines: Callable[[], Iterator[str]], name: str, known_columns: Sequence[str], *, marked: bool
) -> tuple[Dialect, list[str], int]:
    """The table's dialect, its header and its number of rows. Every row is checked."""
    csv.field_size_limit(max(MAX_CHARS, csv.field_size_limit()))
    samples = {
        separator: list(islice(_records(lines(), name, Dialect(separator)), _SAMPLE_ROWS))
        for separator in (*_SEPARATORS, NO_SEPARATOR)
    }
    separator, row, header = _named_header(samples, known_columns) or _likely_header(samples, name)
    line_end = "\r\n" if next(lines()).endswith("\r\n") else "\n"
    dialect = Dialect(separator, line_end, marked, row)

    def size() -> int:
        return sum(1 for _ in body(lines(), name, dialect, len(header)))

    try:
        return dialect, header, size()
    except _QuotingError:
        if separator not in ("\t", NO_SEPARATOR):
            raise
    dialect = replace(dialect, quoted=False)  # Sheets quotes nothing in TSV, nor does a plain list
    return dialect, header, size()


def body(
    lines: Iterable[str], name: str, dialect: Dialect, width: int
) -> Iterator[tuple[int, list[str]]]:
    """The rows under the header, each with its number in a spreadsheet."""
    for number, cells in _records(lines, name, dialect, strict=True):
        if number <= dialect.header_row:
            continue
        if _filled(cells[width:]):
            raise InputError(
                f"{name}, row {number}: {len(cells)} cells under a header of {width}. "
                f"A cell that holds {dialect.separator!r} needs quotes around it."
            )
        yield number, cells[:width] + [""] * (width - len(cells))


def _records(
    lines: Iterable[str], name: str, dialect: Dialect, *, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    quoting: Any = csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=dialect.separator, quoting=quoting, strict=strict)
    number, fenced = 0, False
    try:
        for number, cells in enumerate(reader, 1):
            hint = number == 1 and _EXCEL_HINT.fullmatch(dialect.separator.join(cells))
            fence = (number == 1 or fenced) and _CODE_FENCE.fullmatch("".join(cells))
            fenced |= bool(fence)
            if _filled(cells) and not hint and not fence:
                yield number, cells
    except csv.Error as error:
        raise _QuotingError(
            f"{name}, row {number + 1}: a quote is not closed, or not doubled inside a cell."
        ) from error


def _filled(cells: Iterable[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _named_header(
    samples: dict[str, Sample], known_columns: Sequence[str]
) -> tuple[str, int, list[str]] | None:
    """The first row that names a known column, if what stands above it looks like a title."""
    known = set(map(plain, known_columns))
    found = []
    for separator, sample in samples.items():
        for index, (number, cells) in enumerate(sample):
            if known.isdisjoint(map(plain, cells)):
                continue
            above = sample[:index]
            narrower = all(_filled(title) < max(2, _filled(cells)) for _, title in above)
            set_apart = bool(above) and above[-1][0] < number - 1
            if (narrower or set_apart) and (len(cells) > 1 or separator == NO_SEPARATOR):
                found.append((separator, number, cells))
            break
    return min(found, key=lambda it: (it[1], -len(it[2])), default=None)


def _likely_header(samples: dict[str, Sample], name: str) -> tuple[str, int, list[str]]:
    """With no known name to go by: the first of the rows that mostly share a width, if any do."""
    if not samples[NO_SEPARATOR]:
        raise InputError(f"{name} is empty.")
    for separator in _SEPARATORS:
        sample = samples[separator]
        widths = Counter(len(cells) for _, cells in sample)
        for width, count in widths.most_common(1):
            number, cells = next(it for it in sample if len(it[1]) == width)
            # Under a single name, most sentences may hold one comma. A space follows theirs.
            prose = number != sample[0][0] and any(cell.startswith(" ") for cell in cells)
            if width > 1 and count > len(sample) / 2 and not prose:
                return separator, number, cells
        if sample and len(sample[0][1]) > 1:
            return separator, *sample[0]
    return NO_SEPARATOR, *samples[NO_SEPARATOR][0]

"""Finds a CSV file's separator and header, or says that it has more than one reading.

A sniffer always gives an answer. Here the file is split at each usual separator, and a reading is
taken only if the others are plainly worse.
"""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice

from decidedly.errors import InputError, Setting
from decidedly.tables.formats.csv_records import SEPARATOR_LINE, split_rows
from decidedly.tables.formats.header import SAMPLE_ROWS, GridRow, choose_header, likeliest_header
from decidedly.tables.formats.text_lines import read_lines
from decidedly.tables.layout import NO_SEPARATOR, TAB, Layout, spell_separator
from decidedly.tables.table import TableFile

USUAL_SEPARATORS = (",", TAB, ";", "|")


@dataclass(frozen=True)
class Split:
    """The first rows of a file as one separator splits them, and the header among them."""

    separator: str
    sample: Sequence[GridRow]
    header: GridRow

    @property
    def regularity(self) -> float:
        """The share of the rows under the header that have as many cells as it has."""
        below = [row for row in self.sample if row.number > self.header.number]
        if not below:
            return 1.0 if self.header is self.sample[0] else 0.0
        return sum(len(row.cells) == len(self.header.cells) for row in below) / len(below)


def choose_split(file: TableFile, known_columns: Sequence[str], layout: Layout) -> Split:
    """Return the one plain reading of a file, within what `layout` settles."""
    with closing(read_lines(file, layout.encoding)) as lines:
        declared = SEPARATOR_LINE.fullmatch(next(lines, ""))
    separator = layout.separator or (declared[1] if declared else None)
    if separator is not None:
        return _split(file, known_columns, replace(layout, separator=separator))

    splits = []
    for separator in USUAL_SEPARATORS:
        sample = sample_rows(file, replace(layout, separator=separator))
        if not sample:
            continue
        header = sample[0] if layout.header_row else likeliest_header(sample, known_columns)
        splits.append(Split(separator, sample, header))
    splits = [split for split in splits if _is_table(split, known_columns)]
    named = [split for split in splits if split.header.names_any(known_columns)]
    if not named:
        as_list = replace(layout, separator=NO_SEPARATOR)
        if not splits or sample_rows(file, as_list)[0].names_any(known_columns):
            return _split(file, known_columns, as_list)
    best = _best_of(named or splits, file)
    if len(best) == 1 and (named or best[0].regularity > 0.5):
        return _split(file, known_columns, replace(layout, separator=best[0].separator))
    options = [spell_separator(split.separator) for split in best]
    if len(best) == 1:
        options.append(f"{NO_SEPARATOR} (it is one column)")
    raise InputError(
        f"{file.name}: the separator could be {' or '.join(options)}. Say which with ",
        Setting("separator"),
        ".",
    )


def _best_of(splits: Sequence[Split], file: TableFile) -> list[Split]:
    """Return the readings that no other is plainly better than."""
    regular = [split for split in splits if split.regularity == 1]
    mostly_regular = [split for split in splits if split.regularity > 0.5]
    best = regular or mostly_regular or list(splits)
    by_suffix = [split for split in best if split.separator == TAB and file.suffix == ".tsv"]
    return by_suffix or best


def _is_table(split: Split, known_columns: Sequence[str]) -> bool:
    """Return whether a reading has several columns, and is not a list whose texts were cut."""
    if len(split.header.cells) == 1:
        return False
    if len(split.sample[0].cells) > 1:
        return True
    # The first line has no separator, so it is either a title or the header of a list.
    is_prose = any(cell.startswith(" ") for cell in split.header.cells)
    return split.regularity > 0.5 and (split.header.names_any(known_columns) or not is_prose)


def _split(file: TableFile, known_columns: Sequence[str], layout: Layout) -> Split:
    assert layout.separator is not None
    sample = sample_rows(file, layout)
    header = choose_header(sample, known_columns, layout.header_row, file.name)
    return Split(layout.separator, sample, header)


def sample_rows(file: TableFile, layout: Layout) -> list[GridRow]:
    """Return the first rows that are not blank, as the layout's separator splits them."""
    with closing(read_lines(file, layout.encoding)) as lines:
        return list(islice(split_rows(lines, file.name, layout, strict=False), SAMPLE_ROWS))

"""Finds the header among the first rows of a grid, which is a sheet or a CSV file.

The header is the first row, unless the rows above a later one are plainly a title. A cell that
spells a known column's name is never enough, because data can spell it too.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from decidedly.errors import InputError, Setting
from decidedly.tables.table import Note, name_key

# This many rows that are not blank are looked at, of which the first few may be a title.
SAMPLE_ROWS = 200
_MAX_TITLE_ROWS = 20


class GridRow(NamedTuple):
    """A row's cells, and its number as a spreadsheet shows it."""

    number: int
    cells: list[Any]

    @property
    def width(self) -> int:
        """The number of cells up to the last one that is filled."""
        width = len(self.cells)
        while width and is_blank(self.cells[width - 1]):
            width -= 1
        return width

    @property
    def is_one_cell(self) -> bool:
        return sum(not is_blank(cell) for cell in self.cells) == 1

    def names_any(self, columns: Iterable[str]) -> bool:
        """Return whether one of the cells is the name of one of the columns."""
        names = {name_key(cell) for cell in self.cells if isinstance(cell, str)}
        return not names.isdisjoint(map(name_key, columns))


def is_blank(cell: Any) -> bool:
    """Return whether a cell holds nothing but white space."""
    return cell is None or (isinstance(cell, str) and not cell.strip())


def choose_header(
    sample: Sequence[GridRow], known_columns: Sequence[str], given: int | None, table_name: str
) -> GridRow:
    """Return the header among a grid's first rows that are not blank, or say what is in doubt.

    If the user has `given` the header's number, the sample starts there.
    """
    if given is not None:
        if not sample or sample[0].number != given:
            raise InputError(
                f"{table_name} has nothing in row {given}; check ", Setting("header_row"), "."
            )
        return sample[0]
    if not sample:
        raise InputError(f"{table_name} is empty.")
    if all(row.is_one_cell and row.width == sample[0].width for row in sample):
        return _header_of_list(sample, known_columns, table_name)
    return likeliest_header(sample, known_columns)


def likeliest_header(sample: Sequence[GridRow], known_columns: Sequence[str]) -> GridRow:
    """Return the header of a grid of several columns that starts with these rows."""
    named = [
        row
        for index, row in enumerate(sample[:_MAX_TITLE_ROWS])
        if row.names_any(known_columns) and _may_be_header(sample, index, is_named=True)
    ]
    # A title may be a column's name too, as "Feedback" is above "ID, Feedback".
    if named:
        return next((row for row in named if not row.is_one_cell), named[0])
    possible = [
        row
        for index, row in enumerate(sample[:_MAX_TITLE_ROWS])
        if _may_be_header(sample, index, is_named=False)
    ]
    return max(possible, key=lambda row: row.width)


def _header_of_list(
    sample: Sequence[GridRow], known_columns: Sequence[str], table_name: str
) -> GridRow:
    """Return the header of a list, where a title has the shape of any other row."""
    first = sample[0]
    if first.names_any(known_columns):
        return first
    for index, row in enumerate(sample[1:_MAX_TITLE_ROWS], 1):
        if not row.names_any(known_columns):
            continue
        is_under_comments = all(str(title.cells[0]).startswith("# ") for title in sample[:index])
        if is_under_comments or (index == 1 and _follows_blank_row(sample, index)):
            return row
        if index == 1 or _follows_blank_row(sample, index):
            raise InputError(
                f"{table_name}: either row {first.number} or row {row.number} could be the "
                "header. Say which with ",
                Setting("header_row"),
                ".",
            )
    return first


def header_notes(
    header: GridRow, sample: Sequence[GridRow], known_columns: Sequence[str], table_name: str
) -> list[Note]:
    """Return a note on any row that was left out, or that may have been data and not a header."""
    if header is not sample[0]:
        taken = f"The header of {table_name} is taken to be row {header.number}; "
        return [(taken, Setting("header_row"), " names another.")]
    if not header.names_any(known_columns):
        return [(f"The first row of {table_name} is taken to be its header.",)]
    return []


def _may_be_header(sample: Sequence[GridRow], index: int, *, is_named: bool) -> bool:
    """Return whether all that is above a row is a title. `is_named` if it has a known name."""
    above, row, below = sample[:index], sample[index], sample[index + 1 :]
    if not above:
        return True
    if above[0].width >= row.width:
        return False
    as_wide = sum(title.width >= row.width for title in above)
    if not as_wide and all(title.is_one_cell for title in above):
        return True
    # A title of several cells may as well be a header that lacks its last names. It takes two
    # more signs to tell them apart.
    is_set_apart = _follows_blank_row(sample, index)
    if as_wide:
        return as_wide == 1 and is_named and is_set_apart
    widest_above = max(title.width for title in above)
    table_is_wider = sum(later.width > widest_above for later in below) > len(below) / 2
    return is_named + is_set_apart + table_is_wider >= 2


def _follows_blank_row(sample: Sequence[GridRow], index: int) -> bool:
    return sample[index - 1].number < sample[index].number - 1

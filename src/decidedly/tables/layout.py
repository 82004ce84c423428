"""The settings that say how a table lies in its file."""

import io
from dataclasses import dataclass, replace
from typing import Self, TypedDict

from decidedly.checks import quoted
from decidedly.errors import InputError, Setting

# A table of one column has no separator, and its cells may hold any of them without quotes.
NO_SEPARATOR = "none"
TAB = "\t"

_SEPARATOR_NAMES = {
    "comma": ",",
    "semicolon": ";",
    "tab": TAB,
    "\\t": TAB,
    "pipe": "|",
    "space": " ",
    NO_SEPARATOR: NO_SEPARATOR,
}
_QUOTINGS = ("csv", "none")


@dataclass(frozen=True)
class Layout:
    """Settles what a file leaves open. Whatever is None is found from the file, or asked for.

    `header_row` counts from 1, as a spreadsheet does. `quoting` is "csv" where quotes enclose
    cells, and "none" where they are part of the text.
    """

    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    encoding: str | None = None
    quoting: str | None = None

    def checked(self) -> Self:
        """Return the settings in their usual spelling, or raise an error about a bad one."""
        if self.header_row is not None and self.header_row < 1:
            raise InputError(Setting("header_row"), f" counts from 1, not {self.header_row}.")
        if self.quoting not in (None, *_QUOTINGS):
            raise InputError(Setting("quoting"), f" is csv or none, not {quoted(self.quoting)}.")
        if self.encoding is not None:
            _check_encoding(self.encoding)
        if self.separator is None:
            return self
        return replace(self, separator=_parse_separator(self.separator))


class LayoutSettings(TypedDict, total=False):
    """The fields of `Layout`, as the keywords of a function that reads a table's file."""

    sheet: str
    header_row: int
    separator: str
    encoding: str
    quoting: str


@dataclass(frozen=True)
class Dialect:
    """How a CSV or TSV file is written, so that its output can be written in the same way."""

    separator: str = ","
    line_end: str = "\n"
    # Excel takes a file for UTF-8 only if it starts with this mark.
    byte_order_mark: bool = False
    decimal_comma: bool = False


def spell_separator(separator: str) -> str:
    """Return a separator as a user can type it in any shell."""
    for name, character in _SEPARATOR_NAMES.items():
        if character == separator:
            return name
    return separator


def _parse_separator(given: str) -> str:
    separator = _SEPARATOR_NAMES.get(given.lower(), given)
    if separator != NO_SEPARATOR and (len(separator) != 1 or separator in '"\r\n'):
        raise InputError(
            Setting("separator"),
            f" takes one character, or comma, semicolon, tab, pipe or none, not {quoted(given)}.",
        )
    return separator


def _check_encoding(encoding: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except (LookupError, ValueError) as error:
        raise InputError(
            Setting("encoding"), f" takes a name such as cp1252 or utf-16, not {quoted(encoding)}."
        ) from error

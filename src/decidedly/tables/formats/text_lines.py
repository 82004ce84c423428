"""Decodes the text formats, a line at a time. An encoding is given or is UTF-8, never guessed."""

import io
import re
from collections.abc import Generator
from functools import partial

from decidedly.errors import InputError, Setting
from decidedly.tables.table import TableFile

MAX_LINE_CHARS = 2**24
BYTE_ORDER_MARK = "\ufeff"

# This is what `surrogateescape` makes of a byte that it cannot decode.
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


def read_lines(
    file: TableFile, encoding: str | None, max_chars: int = MAX_LINE_CHARS
) -> Generator[str, None, None]:
    """Yield a file's lines, with their line ends and without a byte-order mark."""
    with file.open() as opened:
        text = io.TextIOWrapper(opened, encoding or "utf-8", "surrogateescape", newline="")
        number = 0
        try:
            for number, line in enumerate(iter(partial(text.readline, max_chars), ""), 1):
                # Read as UTF-8, UTF-16 has a NUL beside each Latin letter and each line break.
                is_utf_16 = number == 1 and line.count("\0") > len(line) // 4
                if is_utf_16 or _UNDECODED_BYTE.search(line):
                    raise _wrong_encoding(file, number, encoding)
                if len(line) == max_chars:
                    raise InputError(f"{file.name}, line {number}: over {max_chars:,} characters.")
                yield line.removeprefix(BYTE_ORDER_MARK) if number == 1 else line
        except UnicodeError as error:  # the UTF-16 and UTF-32 decoders escape nothing
            raise _wrong_encoding(file, number + 1, encoding) from error


def _wrong_encoding(file: TableFile, line: int, encoding: str | None) -> InputError:
    return InputError(
        f"{file.name}, line {line}: not {encoding or 'UTF-8'} text. Name its encoding with ",
        Setting("encoding"),
        ', such as cp1252 or utf-16, or save it from Excel as "CSV UTF-8".',
    )

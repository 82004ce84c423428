"""Turns values into ones that a cell of a workbook holds without loss."""

import datetime
import math
import re
from decimal import Decimal
from typing import Any

from decidedly.tables.formats.cell_text import cell_text

MAX_CELL_CHARS = 32_767

# Excel rounds a number to this many digits, which would change a long id.
_MAX_DIGITS = 15
_FIRST_YEAR = 1900
# XML cannot hold these characters, so a workbook spells each as _xHHHH_. So it does the
# underscore of a text that would pass for such a spelling.
_NEEDS_ESCAPE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)"
)


def excel_value(cell: Any) -> Any:
    """Return the cell itself if Excel has its type, None if it is empty, and otherwise its text."""
    if _has_excel_type(cell):
        return cell
    text = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", cell_text(cell))
    return text or None


def _has_excel_type(cell: Any) -> bool:
    if isinstance(cell, float):
        return math.isfinite(cell)
    if isinstance(cell, int | Decimal):
        return len(Decimal(cell).as_tuple().digits) <= _MAX_DIGITS
    if isinstance(cell, datetime.date | datetime.time):
        has_zone = getattr(cell, "tzinfo", None) is not None
        return not has_zone and getattr(cell, "year", _FIRST_YEAR) >= _FIRST_YEAR
    return isinstance(cell, datetime.timedelta)

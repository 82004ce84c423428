"""Spells typed cells as text, for a model or for a format that lacks their type."""

import base64
import datetime
import json
import math
from typing import Any


def json_value(cell: Any) -> Any:
    """Return a cell with each part that JSON has no type for turned into text, and NaN to null."""
    if isinstance(cell, float) and not math.isfinite(cell):
        return None if math.isnan(cell) else str(cell)
    if cell is None or isinstance(cell, str | int | float):
        return cell
    if isinstance(cell, dict):
        return {str(key): json_value(value) for key, value in cell.items()}
    if isinstance(cell, list | tuple):
        return [json_value(value) for value in cell]
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat()
    if isinstance(cell, bytes):
        return base64.b64encode(cell).decode()
    return str(cell)


def cell_text(cell: Any) -> str:
    """Return a cell as text. An empty one is "", and a list or an object is spelled as JSON."""
    value = json_value(cell)
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)

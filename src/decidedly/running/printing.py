"""Lays results out as text, for `print` and for a notebook's cell."""

from collections.abc import Iterable, Sequence
from typing import Any


class Printable:
    """Has IPython and notebooks show an object as `print` does, in place of its `repr`."""

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def aligned(rows: Iterable[Sequence[object]]) -> str:
    """Return rows as lines, with their cells in columns."""
    texts = [[_on_one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in texts)


def percent(share: float | None) -> str:
    """Return a share as a whole percentage, or nothing if it is not known."""
    return "" if share is None else f"{share:4.0%}"


def duration(seconds: float) -> str:
    """Return a length of time in its two largest units, such as "3 min 20 s"."""
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours:,} h {minutes} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


def _on_one_line(cell: object) -> str:
    """Return a cell's text, with escapes for whatever would break a line or steer a terminal."""
    text = str(cell)
    return text if text.isprintable() else repr(text)

"""The flags that settle what a table's file leaves open. Each command that reads one has them."""

from typing import Annotated, TypeAlias

from decidedly.cli.flags.groups import Group, option
from decidedly.tables.layout import Layout

_PANEL = "Table file"


def _layout(
    sheet: Annotated[
        str | None, option("--sheet", "NAME", "The workbook's sheet, by name or number.", _PANEL)
    ] = None,
    header_row: Annotated[
        int | None, option("--header-row", "N", "The row with the columns' names.", _PANEL)
    ] = None,
    separator: Annotated[
        str | None,
        option("--separator", "CHAR", "Such as ';' or tab; none for one column.", _PANEL),
    ] = None,
    encoding: Annotated[
        str | None, option("--encoding", "NAME", "Such as cp1252; UTF-8 by default.", _PANEL)
    ] = None,
    quoting: Annotated[
        str | None,
        option("--quoting", "csv|none", "With none, quotes are part of the text.", _PANEL),
    ] = None,
) -> Layout:
    return Layout(sheet, header_row, separator, encoding, quoting).checked()


LayoutFlags: TypeAlias = Annotated[Layout, Group(_layout)]

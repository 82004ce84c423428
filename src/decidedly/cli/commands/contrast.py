"""The contrast command."""

import math
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from decidedly.cli.flags.groups import JsonFlag, command, option
from decidedly.cli.output import terminal
from decidedly.cli.output.printed_tables import print_table
from decidedly.errors import InputError
from decidedly.evals.contrast import ENHANCED_RATIO, Palette, read_palette

commands = typer.Typer()


@command(commands, "Decide")
def contrast(
    palette_file: Annotated[Path, typer.Argument(metavar="PALETTE", show_default=False)],
    least: Annotated[
        float, option("--min", "RATIO", "Exit 1 if a ratio is lower; 7 by default.")
    ] = ENHANCED_RATIO,
    as_json: JsonFlag = False,
) -> None:
    """Check that every ink of a palette can be read on every ground, by WCAG's contrast ratio.

    PALETTE is JSON or YAML: {"inks": {"ivory": "#F4EEE4"}, "grounds": {"night": "#08090F"}}.

    Example: decidedly contrast palette.json
    """
    if not 1 <= least <= 21:
        raise InputError(f"--min must be a ratio from 1 to 21, not {least:g}.")
    palette = read_palette(palette_file)
    ratios = palette.ratios()
    ink, ground = min(ratios, key=ratios.__getitem__)
    lowest = ratios[ink, ground]
    if as_json:
        grid = {one: {on: ratios[one, on] for on in palette.grounds} for one in palette.inks}
        terminal.print_json({"minimum": lowest, "passed": lowest >= least, "ratios": grid})
    else:
        _print_grid(palette, least)
        terminal.print_line(f"Lowest: {_shown(lowest, least)}, {ink} on {ground}.")
    if failing := sum(ratio < least for ratio in ratios.values()):
        terminal.warn(f"Gate missed: {failing} of {len(ratios)} pairs are below {least:g}.")
        raise typer.Exit(terminal.EXIT_FAILED)


def _print_grid(palette: Palette, least: float) -> None:
    ratios = palette.ratios()

    def swatch(ink: str, ground: str) -> Text:
        ratio = ratios[ink, ground]
        mark = "✗" if ratio < least else " "
        colours = f"{palette.inks[ink]} on {palette.grounds[ground]}"
        return Text.assemble((f" {_shown(ratio, least):>5} ", colours), (mark, "red"))

    rows = [
        [Text(terminal.safe(ink)), *(swatch(ink, ground) for ground in palette.grounds)]
        for ink in palette.inks
    ]
    print_table(["ink on ground", *palette.grounds], rows)


def _shown(ratio: float, least: float) -> str:
    """A ratio that fails is never rounded up to one that would pass."""
    return f"{math.floor(ratio * 100) / 100 if ratio < least else ratio:.2f}"

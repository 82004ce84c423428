"""The `contrast` command."""

import math
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from decidedly.cli.flags.groups import JsonFlag, command, option
from decidedly.cli.output import terminal
from decidedly.cli.output.printed_tables import print_table
from decidedly.errors import InputError
from decidedly.evals.contrast import ENHANCED_RATIO, HIGHEST_RATIO, Palette, read_palette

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
    if not 1 <= least <= HIGHEST_RATIO:
        raise InputError(f"--min must be a ratio from 1 to {HIGHEST_RATIO}, not {least:g}.")
    palette = read_palette(palette_file)
    ratios = palette.ratios()
    (worst_ink, worst_ground), lowest = min(ratios.items(), key=lambda item: item[1])
    if as_json:
        grid = {
            ink: {ground: ratios[ink, ground] for ground in palette.grounds} for ink in palette.inks
        }
        terminal.print_json({"minimum": lowest, "passed": lowest >= least, "ratios": grid})
    else:
        _print_grid(palette, least)
        terminal.print_line(
            f"Lowest: {_format_ratio(lowest, least)}, {worst_ink} on {worst_ground}."
        )
    failing = sum(ratio < least for ratio in ratios.values())
    if failing:
        terminal.warn(f"Gate missed: {failing} of {len(ratios)} pairs are below {least:g}.")
        raise typer.Exit(terminal.EXIT_FAILED)


def _print_grid(palette: Palette, least: float) -> None:
    ratios = palette.ratios()

    def swatch(ink: str, ground: str) -> Text:
        ratio = ratios[ink, ground]
        mark = "✗" if ratio < least else " "
        colours = f"{palette.inks[ink]} on {palette.grounds[ground]}"
        return Text.assemble((f" {_format_ratio(ratio, least):>5} ", colours), (mark, "red"))

    rows = [
        [Text(terminal.safe(ink)), *(swatch(ink, ground) for ground in palette.grounds)]
        for ink in palette.inks
    ]
    print_table(["ink on ground", *palette.grounds], rows)


def _format_ratio(ratio: float, least: float) -> str:
    """Round a ratio to two places, but never one that fails up to one that would pass."""
    if ratio < least:
        ratio = math.floor(ratio * 100) / 100
    return f"{ratio:.2f}"

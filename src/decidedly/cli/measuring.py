"""The commands that measure: eval, compare and report."""

import typer

commands = typer.Typer()

"""The ui command."""

import typer

commands = typer.Typer()

"""The choose and contrast commands."""

import typer

commands = typer.Typer()

"""The models command: list, fetch and remove local models."""

import asyncio
from typing import Annotated, TypeAlias

import typer
from rich.table import Table

from decidedly.cli.flags.groups import command
from decidedly.cli.output import terminal
from decidedly.errors import InputError
from decidedly.models.built_in import DOWNLOAD_MB
from decidedly.models.model import Model

commands = typer.Typer()
_models = typer.Typer()
commands.add_typer(_models, name="models", rich_help_panel="Serve and manage")

_Name: TypeAlias = Annotated[str, typer.Argument(metavar="MODEL", help="Such as local:small.")]


@_models.callback(invoke_without_command=True)
def overview(context: typer.Context) -> None:
    """List, fetch and remove local models.

    Example: decidedly models fetch local:xlarge
    """
    if context.invoked_subcommand is None:
        list_models()


@_models.command("list")
def list_models() -> None:
    """Show each local model and the disk space that it takes, and what a running Ollama offers.

    Example: decidedly models list
    """
    from decidedly.models import installed

    table = Table("model", "source", "download", "built", box=None, pad_edge=False)
    for model in installed.installed_models():
        expected = DOWNLOAD_MB.get(model.name.removeprefix("local:"))
        absent = f"({expected:,} MB)" if expected else "-"
        download = _megabytes(model.download_bytes) if model.download_bytes else absent
        built = _megabytes(model.built_bytes) if model.built_bytes else "not yet"
        table.add_row(terminal.safe(model.name), terminal.safe(model.source), download, built)
    terminal.out.print(table)
    _list_ollama_models()


def _list_ollama_models() -> None:
    from decidedly.models.ollama import usable_ollama_models

    table = Table("in Ollama", "kind", "size", box=None, pad_edge=False)
    for model in asyncio.run(usable_ollama_models()):
        kind = "decision model" if model.decides else "generative model"
        table.add_row(terminal.safe(f"ollama:{model.name}"), kind, _megabytes(model.size))
    if table.rows:
        terminal.out.print()
        terminal.out.print(table)


@command(_models)
def fetch(name: _Name) -> None:
    """Download and build a model or an embed: encoder now, so that it starts later with no network.

    Example: decidedly models fetch local:xlarge
    """
    from decidedly.models import installed

    with terminal.live_area() as live:
        model = Model(name) if name.partition(":")[0] == "embed" else _local(name)
        installed.fetch(model, terminal.loading_progress(live))
    terminal.note(f"{name} is ready.")


@command(_models)
def remove(
    name: _Name,
    download: Annotated[
        bool,
        typer.Option(
            "--download",
            help="Also delete it from the Hugging Face cache, which other programs share.",
        ),
    ] = False,
) -> None:
    """Delete a model's build, which can be made again from its download.

    Example: decidedly models remove local:large --download
    """
    from decidedly.models import installed

    model = _local(name)
    freed = installed.remove(model, download=download)
    left = installed.download_size(model)
    if freed:
        terminal.note(f"Freed {_megabytes(freed)}.")
    if left:
        terminal.note(
            f"Its download ({_megabytes(left)}) stays in the Hugging Face cache, which other "
            "programs share. Add --download to delete that too."
        )
    if not freed and not left:
        terminal.note(f"{name} is not on this machine.")


def _local(name: str) -> Model:
    """Return the local model of that name, which may lack its `local:`."""
    model = Model(name if ":" in name else f"local:{name}")
    if not model.back_end.embedded:
        raise InputError(f"{name} is not a local model; try local:small, medium, large or xlarge.")
    return model


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"

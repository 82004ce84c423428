"""Defines the store command, which shows the size of the store and clears it."""

import typer

from decidedly.cli.flags.groups import JsonFlag
from decidedly.cli.output import terminal
from decidedly.cli.output.printed_tables import print_table
from decidedly.running.store import DamagedStoreError, WorkStore, store_files, store_path

commands = typer.Typer()
_store = typer.Typer()
commands.add_typer(_store, name="store", rich_help_panel="Serve and manage")


@_store.callback(invoke_without_command=True)
def overview(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Show or clear the answers that are kept so that nothing is asked twice.

    Example: decidedly store
    """
    if context.invoked_subcommand is not None:
        return
    with WorkStore.open() as store:
        sizes = store.sizes()
    if as_json:
        kinds = {size.kind: {"entries": size.entries, "bytes": size.size_bytes} for size in sizes}
        terminal.print_json({"path": str(store_path()), "bytes": _bytes_on_disk(), "kinds": kinds})
        return
    if sizes:
        rows = [(size.kind, f"{size.entries:,}", _megabytes(size.size_bytes)) for size in sizes]
        print_table(["kind", "entries", "values"], rows)
    terminal.print_line(f"{store_path()} takes {_megabytes(_bytes_on_disk())}.")


@_store.command()
def clear() -> None:
    """Remove every stored answer. Outputs, records, taught files and labels stay.

    Example: decidedly store clear
    """
    try:
        with WorkStore.open() as store:
            store.clear()
    except DamagedStoreError:
        for path in store_files():
            path.unlink()
    terminal.note(f"Cleared {store_path()}.")


def _bytes_on_disk() -> int:
    return sum(path.stat().st_size for path in store_files())


def _megabytes(size_bytes: int) -> str:
    return f"{size_bytes / 1e6:,.1f} MB"

"""The ui command."""

import asyncio
import os
import socket
import sys
import threading
import webbrowser
from typing import Annotated

import typer

from decidedly.cli import ports, terminal
from decidedly.cli.flags import BudgetFlags, ConnectionFlags, command, option
from decidedly.models.model import Model
from decidedly.running.budget import Budget

commands = typer.Typer()

_GRACE_S = 3
_MODELS_HELP = "A model to offer beside the built-in ones, and to start with. Repeat it for more."


@command(commands, "Serve and manage")
def ui(
    *,
    port: Annotated[
        int, typer.Option("--port", metavar="PORT", min=0, max=65535, help="0 takes any free one.")
    ] = 4177,
    models: Annotated[list[str] | None, option("--model", "MODEL", _MODELS_HELP, "Model")] = None,
    connection: ConnectionFlags,
    budget: BudgetFlags,
) -> None:
    """Open a local page to watch a model decide, and steer it. Budgets apply to each run.

    Example: decidedly ui --model local:small
    """
    with ports.claim_port("127.0.0.1", port) as listener:
        asyncio.run(_serve(models or [], connection, budget, listener))


async def _serve(
    names: list[str], connection: Model, budget: Budget, listener: socket.socket
) -> None:
    from decidedly.web.app import create_app
    from decidedly.web.offer import Offer
    from decidedly.web.streams import Runs

    runs = Runs()
    app = create_app(Offer.of(names, connection), budget, runs)
    address = ports.address_of(listener)
    terminal.note(f"The page is at {address} (Ctrl-C stops it).", "")
    if _at_a_desktop():
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    app.state.on_stop = runs.stop_all  # a paused run's reply never ends
    await ports.serve_until_stopped(app, listener, _GRACE_S)


def _at_a_desktop() -> bool:
    """A script wants no window, and over SSH a text browser would take over the terminal."""
    has_screen = sys.platform in ("darwin", "win32") or any(
        os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY")
    )
    return has_screen and sys.stderr.isatty()

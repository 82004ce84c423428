"""The ui command."""

import asyncio
import os
import socket
import sys
import threading
import webbrowser
from typing import TYPE_CHECKING, Annotated

import typer

from decidedly.cli import ports
from decidedly.cli.flags.groups import BudgetFlags, ConnectionFlags, command, option
from decidedly.cli.flags.taught import TaughtFlag
from decidedly.cli.output import terminal
from decidedly.running.budget import Budget
from decidedly.teaching.use import read_taught, resolve_judge

if TYPE_CHECKING:
    from decidedly.web.offer import PageModels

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
    taught_file: TaughtFlag = None,
    budget: BudgetFlags,
) -> None:
    """Open a local page to watch a model decide, and steer it. Budgets apply to each run.

    Example: decidedly ui --model local:small
    """
    from decidedly.web.offer import PageModels

    offer = PageModels.of(models or [], connection)
    if taught := read_taught(taught_file):
        untaught = offer.models[offer.to_judge] if models else connection
        offer = offer.judging_with(resolve_judge(untaught, None, taught))
    with ports.claim_port("127.0.0.1", port) as listener:
        asyncio.run(_serve(offer, budget, listener))


async def _serve(offer: "PageModels", budget: Budget, listener: socket.socket) -> None:
    from decidedly.web.app import create_app
    from decidedly.web.streams import Runs

    runs = Runs()
    app = create_app(offer, budget, runs)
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

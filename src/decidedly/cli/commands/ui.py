"""The `ui` command, which serves the local page."""

import asyncio
import os
import sys
import threading
import webbrowser
from contextlib import ExitStack
from dataclasses import replace
from typing import Annotated

import typer

from decidedly.cli import ports
from decidedly.cli.flags.groups import BudgetFlags, ConnectionFlags, command, option
from decidedly.cli.flags.taught import LearnFlag, TaughtFlag
from decidedly.cli.output import terminal
from decidedly.teaching.use import read_taught, resolve_judge

commands = typer.Typer()

# After Ctrl-C, requests that are under way get this long to end.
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
    learn: LearnFlag = None,
    budget: BudgetFlags,
) -> None:
    """Open a local page to watch a model decide, and steer it. Budgets apply to each run.

    Example: decidedly ui --model local:small
    """
    from decidedly.web.access import address_with_token, new_token, redirect_file
    from decidedly.web.app import create_app
    from decidedly.web.page_models import PageModels

    page_models = replace(PageModels.of(models or [], connection), learn=learn)
    taught = read_taught(taught_file)
    if taught:
        # With no model named, the taught file says which model it needs.
        untaught = page_models.find(page_models.defaults["judge"]) if models else connection
        page_models = page_models.with_taught_judge(resolve_judge(untaught, None, taught))
    token = new_token()
    app = create_app(page_models, budget, token)
    with ports.claim_port("127.0.0.1", port) as listener, ExitStack() as until_stopped:
        address = address_with_token(ports.address_of(listener), token)
        terminal.note(f"The page is at {address} (Ctrl-C stops it).", "")
        if _should_open_browser():
            file_url = until_stopped.enter_context(redirect_file(address))
            threading.Thread(target=webbrowser.open, args=[file_url], daemon=True).start()
        asyncio.run(ports.serve_until_stopped(app, listener, _GRACE_S))


def _should_open_browser() -> bool:
    """Return whether a person at a desktop started the command.

    A script wants no window, and over SSH a text browser would take over the terminal.
    """
    has_screen = sys.platform in ("darwin", "win32") or any(
        os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY")
    )
    return has_screen and sys.stderr.isatty()

"""The serve command."""

import asyncio
import socket
from typing import Annotated

import typer

from decidedly.api.taught import read_taught
from decidedly.cli import ports, terminal
from decidedly.cli.flags import command, option
from decidedly.cli.taught_flags import TaughtFlag
from decidedly.errors import InputError
from decidedly.models.back_ends import back_end_of
from decidedly.models.keys import require_key
from decidedly.models.model import Model

commands = typer.Typer()


@command(commands, "Serve and manage")
def serve(
    model: Annotated[
        str | None, option("--model", "MODEL", "A local model; by default the strongest.")
    ] = None,
    taught_file: TaughtFlag = None,
    host: Annotated[
        str, typer.Option("--host", metavar="HOST", help="The address to listen on.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option("--port", metavar="PORT", help="0 takes any free one.")
    ] = 8000,
    key: Annotated[str | None, option("--key", "KEY", "Demand this Bearer key.")] = None,
    key_env: Annotated[
        str | None, option("--key-env", "NAME", "The same, from a variable.")
    ] = None,
    like_jev: Annotated[
        bool, option("--like-jev", "", "Two decimals, Jev's limits and billing.")
    ] = False,
    queue: Annotated[
        int, typer.Option("--queue", metavar="N", min=1, help="Requests held before 529.")
    ] = 64,
) -> None:
    """Serve a local model over the System One protocol, for the official SDK or any client.

    Example: decidedly serve --model local:medium --port 8000
    """
    taught, back_end = read_taught(taught_file), back_end_of(model or "local")
    if not (back_end and (back_end.embedded or (taught and back_end.local))):
        raise InputError(f"serve runs a local model such as local:xlarge, not {model!r}.")
    if key is not None and not key.strip():
        raise InputError("--key is empty; leave it out to serve without one.")
    chosen, key = Model(model, like_jev=like_jev), require_key(key_env) if key_env else key
    chosen = taught.on(chosen, hosted=False) if taught else chosen.or_default("judge", hosted=False)
    if not chosen.back_end.local:
        raise InputError(f"serve runs a local model, and {taught_file} needs {chosen.name}.")
    with ports.claim_port(host, port) as listener:
        if not key and not ports.is_loopback(listener):
            terminal.warn(f"Warning: anyone who can reach {host} may use this server; set --key.")
        asyncio.run(_serve(chosen, listener, key, queue))


async def _serve(model: Model, listener: socket.socket, key: str | None, queue: int) -> None:
    from decidedly.server.app import create_app

    async with terminal.loaded(model) as runner:
        decider = runner.decider
        app = create_app(
            decider, model.source if model.target else model.kind, key=key, queue=queue
        )
        terminal.note(f"Serving {decider.name} at {ports.address_of(listener)}", "")
        await ports.serve_until_stopped(app, listener)

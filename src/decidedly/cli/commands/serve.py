"""The serve command."""

import asyncio
import socket
from contextlib import AsyncExitStack, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

import typer

from decidedly.cli import ports
from decidedly.cli.flags.groups import Group, command, option
from decidedly.cli.flags.taught import TaughtFlag
from decidedly.cli.output import terminal
from decidedly.errors import InputError
from decidedly.models.jev import ADDRESS_ENV, moved_address
from decidedly.models.keys import require_key
from decidedly.models.model import Model
from decidedly.models.resolving import ResolvedModel
from decidedly.teaching.use import read_taught, resolve_judge

if TYPE_CHECKING:
    from decidedly.server.player import Player

commands = typer.Typer()

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def _model(
    model: Annotated[
        str | None,
        option("--model", "MODEL", "Any decider; by default the strongest local one.", "Model"),
    ] = None,
    base_url: Annotated[
        str | None, option("--base-url", "URL", "The model's own server.", "Model")
    ] = None,
    model_key_env: Annotated[
        str | None,
        option("--model-key-env", "NAME", "The variable that holds that server's key.", "Model"),
    ] = None,
    timeout: Annotated[
        float | None, option("--timeout", "SECONDS", "Wait for it: 10 on Jev, else 120.", "Model")
    ] = None,
    rate_limit: Annotated[
        float | None, option("--rate-limit", "N", "Requests a second; 20 by default.", "Model")
    ] = None,
    like_jev: Annotated[
        bool, option("--like-jev", "", "Two decimals, Jev's limits and billing.", "Model")
    ] = False,
) -> Model:
    if model_key_env is not None and not (model_key_env.isidentifier() and (model or base_url)):
        raise InputError(
            "--model-key-env takes a variable's name, and needs --model or --base-url."
        )
    return Model(
        model,
        base_url,
        model_key_env,
        timeout,
        requests_per_second=rate_limit,
        like_jev=like_jev,
    )


@command(commands, "Serve and manage")
def serve(
    *,
    model: Annotated[Model, Group(_model)],
    taught_file: TaughtFlag = None,
    record: Annotated[
        Path | None, option("--record", "FILE", "Write requests and their answers.", "Recording")
    ] = None,
    replay: Annotated[
        Path | None,
        option(
            "--replay",
            "FILE",
            "Answer from a recording, with no model. With --record, ask for what it lacks.",
            "Recording",
        ),
    ] = None,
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
    queue: Annotated[
        int, typer.Option("--queue", metavar="N", min=1, help="Requests held before 529.")
    ] = 64,
) -> None:
    """Serve a model or a recording over the System One protocol, for the SDK or any client.

    Example: decidedly serve --model local:medium --port 8000
    """
    from decidedly.server.player import open_player

    if key is not None and not key.strip():
        raise InputError("--key is empty; leave it out to serve without one.")
    key = require_key(key_env) if key_env else key
    if replay and not record:
        if model != Model() or taught_file:
            raise InputError(
                "--replay alone uses no model. To ask one for what it lacks, add --record too."
            )
        chosen = None
    else:
        chosen = resolve_judge(model, None, read_taught(taught_file), hosted=False)
    with (
        ports.claim_port(host, port) as listener,
        open_player(replay, record) if replay or record else nullcontext() as player,
    ):
        if chosen and not chosen.back_end.local:
            _check_proxy(chosen, listener, key)
        elif not key and not ports.is_loopback(listener):
            terminal.warn(f"Warning: anyone who can reach {host} may use this server; set --key.")
        if record and not replay and record.is_file():
            terminal.note(f"The first answer will replace {record}; --replay {record} keeps it.")
        asyncio.run(_serve(chosen, player, listener, key, queue))


def _check_proxy(model: Model, listener: socket.socket, key: str | None) -> None:
    host, port, *_ = listener.getsockname()
    if not key and not ports.is_loopback(listener):
        raise InputError(f"Anyone who can reach {host} could spend on {model.name}; set --key.")
    # A shell that is set up for the SDK to call this server would send `jev` here too.
    behind = urlsplit(model.base_url or moved_address() or "")
    if behind.hostname in (host, *_THIS_MACHINE) and behind.netloc.endswith(f":{port}"):
        culprit = "--base-url" if model.base_url else ADDRESS_ENV
        raise InputError(f"{culprit} names this very server, which would ask itself.")


async def _serve(
    model: ResolvedModel | None,
    player: "Player | None",
    listener: socket.socket,
    key: str | None,
    queue: int,
) -> None:
    from decidedly.server.app import create_app

    async with AsyncExitStack() as stack:
        decider, source = None, "recording"
        if model:
            decider = (await stack.enter_async_context(terminal.loaded(model))).decider
            source = (
                model.source
                if model.back_end.local and model.target
                else model.target or model.kind
            )
        if player:
            player.decider = decider
        front = player or decider
        assert front
        hosted = bool(model and not model.back_end.local)
        app = create_app(front, source, key=key, queue=queue, hosted=hosted)
        names = " and ".join(each.name for each in (decider, player) if each)
        terminal.note(f"Serving {names} at {ports.address_of(listener)}", "")
        await ports.serve_until_stopped(app, listener)

"""The serve command."""

import asyncio
import socket
import time
from contextlib import AsyncExitStack, ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

import typer

from decidedly.cli import ports
from decidedly.cli.flags.groups import Group, ThinkFlag, build_model, command, option
from decidedly.cli.flags.taught import TaughtFlag
from decidedly.cli.output import terminal
from decidedly.errors import InputError, Setting
from decidedly.flag_names import as_flag
from decidedly.models.addresses import chosen_address
from decidedly.models.keys import require_key
from decidedly.models.model import Model
from decidedly.models.resolving import ResolvedModel
from decidedly.running.budget import Budget
from decidedly.running.events import Exchanged
from decidedly.running.results import Spending
from decidedly.server.access import Access, parse_host_name
from decidedly.teaching.use import read_taught, resolve_judge

if TYPE_CHECKING:
    from decidedly.server.replay import Replayer

commands = typer.Typer()

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_SECONDS_BETWEEN_TOTALS = 60

# These are the model flags of every command, but here --key-env is the key demanded of clients.
_MODEL_FLAGS = Group(
    build_model,
    redeclared={
        "model_name": Annotated[
            str | None,
            option("--model", "MODEL", "Any decider; by default the strongest local one.", "Model"),
        ],
        "key_env": Annotated[
            str | None,
            option("--model-key-env", "NAME", "The variable with that server's key.", "Model"),
        ],
    },
)


def _as_serve_flag(setting: Setting) -> str:
    """Name a model's setting as `serve` spells it."""
    return "--model-key-env" if setting.name == "key_env" else as_flag(setting)


@command(commands, "Serve and manage", naming=_as_serve_flag)
def serve(
    *,
    model: Annotated[Model, _MODEL_FLAGS],
    think: ThinkFlag = False,
    taught_file: TaughtFlag = None,
    max_cost: Annotated[
        float | None,
        option("--max-cost", "USD", "Answer 402 past this total; no cap by default.", "Budget"),
    ] = None,
    record: Annotated[
        Path | None,
        option("--record", "FILE", "Add each new request and its answer to it.", "Recording"),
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
    client_key: Annotated[str | None, option("--key", "KEY", "Demand this Bearer key.")] = None,
    client_key_env: Annotated[
        str | None, option("--key-env", "NAME", "The same, from a variable.")
    ] = None,
    allowed_hosts: Annotated[
        list[str] | None,
        option("--allow-host", "NAME", "Admit this Host, such as a proxy's. Repeat it for more."),
    ] = None,
    queue_size: Annotated[
        int, typer.Option("--queue", metavar="N", min=1, help="Requests held before 529.")
    ] = 64,
) -> None:
    """Serve a model or a recording over the System One protocol, for the SDK or any client.

    Example: decidedly serve --model local:medium --port 8000
    """
    from decidedly.server.replay import open_replayer

    key = _key_for_clients(client_key, client_key_env)
    host_names = {parse_host_name(name) for name in allowed_hosts or []}
    budget = Budget(max_cost=max_cost)
    model = replace(model, think=think)
    resolved = None
    if record or not replay:
        resolved = resolve_judge(model, None, read_taught(taught_file), hosted=False)
    elif model != Model() or taught_file:
        raise InputError(
            "--replay alone uses no model. To ask one for what it lacks, add --record too."
        )
    with ExitStack() as stack:
        listener = stack.enter_context(ports.claim_port(host, port))
        access = Access(key, ports.is_loopback(listener), frozenset(host_names), own_name=host)
        if not access.key and not access.on_loopback:
            _check_open_to_all(host, resolved, replay or record)
        if resolved and not resolved.back_end.local:
            _check_not_asking_itself(resolved, listener)
        replayer = None
        if replay or record:
            replayer = stack.enter_context(open_replayer(replay, record, trusts_clients=bool(key)))
            if record and not replay and replayer.recorded:
                terminal.note(f"What {record} holds is replayed; delete it to record anew.")
        asyncio.run(_serve(resolved, budget, replayer, listener, access, queue_size))


def _key_for_clients(key: str | None, variable: str | None) -> str | None:
    """Return the key that --key or --key-env demands of clients, if either is given."""
    if key is not None and not key.strip():
        raise InputError("--key is empty; leave it out to serve without one.")
    if variable is None:
        return key
    try:
        return require_key(variable)
    except InputError as error:  # it speaks of --key-env itself, not of the model's key
        raise InputError(error.worded(as_flag)) from None


def _check_open_to_all(host: str, model: ResolvedModel | None, recording: Path | None) -> None:
    """Refuse to offer money or recorded texts to a network with no key, and warn of the rest."""
    anyone = f"Anyone who can reach {host}"
    if model and not model.back_end.local:
        raise InputError(f"{anyone} could spend on {model.name}; set --key.")
    if recording:
        raise InputError(f"{anyone} could use {recording}, which holds your texts; set --key.")
    terminal.warn(f"Warning: anyone who can reach {host} may use this server; set --key.")


def _check_not_asking_itself(model: ResolvedModel, listener: socket.socket) -> None:
    """Refuse a model at this server's own address, as `jev` is in its clients' shell."""
    host, port, *_ = listener.getsockname()
    upstream = urlsplit(chosen_address(model) or "")
    if upstream.hostname in (host, *_THIS_MACHINE) and upstream.netloc.endswith(f":{port}"):
        service = model.back_end.service
        setting = service.address_env if service and not model.base_url else "--base-url"
        raise InputError(f"{setting} names this very server, which would ask itself.")


async def _serve(
    model: ResolvedModel | None,
    budget: Budget,
    replayer: "Replayer | None",
    listener: socket.socket,
    access: Access,
    queue_size: int,
) -> None:
    """Open the model, if there is one, and answer requests until the server is stopped."""
    from decidedly.server.app import create_app
    from decidedly.server.dispatcher import Dispatcher
    from decidedly.server.responders import ModelResponder, Responder

    async with AsyncExitStack() as stack:
        responders: list[Responder] = []
        if model:
            from decidedly.server.downloads import no_more_downloads

            runner = await stack.enter_async_context(terminal.loaded(model, budget))
            stack.enter_context(no_more_downloads(model))
            asked = ModelResponder(runner, _as_serve_flag, _RunningTotal())
            stack.callback(lambda: _log_total(asked.account.spent))
            responders.append(asked)
            if replayer:
                replayer.model = asked
        if replayer:
            responders.append(replayer)
        # A recording stands in front of the model.
        app = create_app(Dispatcher(responders[-1], access, queue_size), _listed_name(model))
        names = " and ".join(responder.name for responder in responders)
        terminal.note(f"Serving {names} at {ports.address_of(listener)}", "")
        await ports.serve_until_stopped(app, listener)


def _listed_name(model: ResolvedModel | None) -> str:
    """Return the name under which GET /v1/models lists what is served."""
    if model is None:
        return "recording"
    if model.back_end.local and model.target:
        return model.source
    return model.target or model.kind


class _RunningTotal:
    """Listens to the account, and logs its total after an answer, but not too often."""

    def __init__(self) -> None:
        self._last_logged = time.monotonic()

    def __call__(self, event: object) -> None:
        now = time.monotonic()
        if isinstance(event, Exchanged) and now - self._last_logged >= _SECONDS_BETWEEN_TOTALS:
            self._last_logged = now
            _log_total(event.spent)


def _log_total(spent: Spending) -> None:
    terminal.note(f"Total: {terminal.spending_line(spent)}")

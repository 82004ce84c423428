"""Puts a web application on a port."""

import errno
import ipaddress
import signal
import socket
from typing import TYPE_CHECKING

from decidedly.errors import DecidedlyError, InputError

if TYPE_CHECKING:
    from starlette.applications import Starlette


def claim_port(host: str, port: int) -> socket.socket:
    """Claimed before a model loads, so that a port in use is found at once."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise DecidedlyError(
                f"Port {port} on {host} is in use; choose another with --port."
            ) from error
        raise InputError(
            f"Cannot listen on {host}, port {port}; check --host and --port."
        ) from error
    # Connections inherit this. Without it each reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


async def serve_until_stopped(
    app: "Starlette", listener: socket.socket, grace_s: int | None = None
) -> None:
    """On SIGTERM or Ctrl-C, take no new requests; those under way get up to `grace_s`.

    `app.state.on_stop()` is called first, to end what would never end by itself.
    """
    import uvicorn

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            app.state.on_stop()
            await super().shutdown(sockets)

    # uvicorn raises the signal again once it has shut down, and that stop is a clean one.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    config = uvicorn.Config(
        app, log_level="warning", lifespan="off", timeout_graceful_shutdown=grace_s
    )
    await Server(config).serve([listener])

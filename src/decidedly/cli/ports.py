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
    """Return a listening socket. Call this before a model loads, to find a busy port at once."""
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
    """Return the URL at which a socket listens."""
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_loopback(listener: socket.socket) -> bool:
    """Return whether only this machine can reach a socket."""
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


async def serve_until_stopped(
    app: "Starlette", listener: socket.socket, grace_s: int | None = None
) -> None:
    """Serve an application until SIGTERM or Ctrl-C. Requests under way then get up to `grace_s`.

    `app.state.on_stop()` is called first, to end what would never end by itself.
    """
    import uvicorn

    class NotifyingServer(uvicorn.Server):
        """A server that tells the application when it begins to shut down."""

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            app.state.on_stop()
            await super().shutdown(sockets)

    # uvicorn raises the signal again once it has shut down, and that stop is a clean one.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    config = uvicorn.Config(
        app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=grace_s
    )
    await NotifyingServer(config).serve([listener])

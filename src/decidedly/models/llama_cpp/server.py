"""Starts llama-server on loopback, and keeps it running for as long as it may be needed.

A program that asks in a loop must not load its model each time. So a server outlives its last
user, until another model is wanted or the program ends.
"""

import asyncio
import atexit
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2

from decidedly.environment import thread_count
from decidedly.errors import ModelError, UnreachableError, shortened
from decidedly.progress import Progress

HOW_TO_INSTALL = (
    "`brew install llama.cpp`, `winget install llama.cpp`, or a release from "
    "https://github.com/ggml-org/llama.cpp"
)

_SUPERVISOR = Path(__file__).with_name("supervisor.py")
_POLL_S = 0.1
_STOP_WAIT_S = 10
_ERROR_LINE = re.compile("error|failed", re.IGNORECASE)


@dataclass(frozen=True)
class ServerSettings:
    """All that decides whether a running server will do for a model."""

    file: Path
    modified_ns: int
    slots: int
    context_tokens: int  # for each slot
    is_decision_model: bool


def find_program() -> str:
    """Return the path of llama-server, or raise an error that says how to install it."""
    program = shutil.which("llama-server")
    if program is None:
        raise UnreachableError(
            f"llama.cpp: needs llama-server, which is not on PATH. Get it by {HOW_TO_INSTALL}."
        )
    return program


class LlamaServer:
    """One llama-server process. It demands a key, so no other user or web page can reach it."""

    def __init__(self, settings: ServerSettings) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.address = f"http://127.0.0.1:{port}"
        self.key = secrets.token_urlsafe()
        self.users = 0
        self._file = settings.file
        self._owner = os.getpid()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115  (It is closed by `stop`.)
        self._supervisor = subprocess.Popen(
            [sys.executable, "-I", _SUPERVISOR, find_program(), *_arguments(settings, port)],
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            env=os.environ | {"LLAMA_API_KEY": self.key},  # Anyone can read a command line.
            start_new_session=True,  # Ctrl-C is for us, who may want to finish a row first.
        )

    @property
    def is_running(self) -> bool:
        """Whether it is alive and ours. A forked process starts a server of its own."""
        return self._owner == os.getpid() and self._supervisor.poll() is None

    async def wait_until_ready(self, progress: Progress) -> None:
        """Return once the model is loaded, or raise the server's reason for ending."""
        async with httpx2.AsyncClient(trust_env=False) as http:
            while self.is_running:
                with suppress(httpx2.TransportError):
                    if (await http.get(f"{self.address}/health")).is_success:
                        return
                progress(f"Loading {self._file.name} in llama-server", 0, None)
                await asyncio.sleep(_POLL_S)
        raise ModelError(
            f"llama-server could not run {self._file.name} ({self._first_error()}). A new kind of "
            "model needs a recent llama.cpp."
        )

    def stop(self) -> None:
        """End the server, and wait for it to free its memory."""
        assert self._supervisor.stdin is not None
        self._supervisor.stdin.close()
        if self.is_running:
            with suppress(subprocess.TimeoutExpired):  # A forked worker may still be using it.
                self._supervisor.wait(_STOP_WAIT_S)
        self._log.close()

    def _first_error(self) -> str:
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").splitlines()
        errors = [line for line in lines if _ERROR_LINE.search(line)]
        telling = errors[:1] or lines[-1:] or ["it gave no reason"]
        return shortened(" ".join(telling[0].split()), 300)


def _arguments(settings: ServerSettings, port: int) -> list[str]:
    values: dict[str, object] = {
        "--model": settings.file,
        "--alias": settings.file.stem,
        "--host": "127.0.0.1",
        "--port": port,
        "--threads": thread_count(),
        "--parallel": settings.slots,
        "--ctx-size": settings.slots * settings.context_tokens,
    }
    if settings.is_decision_model:  # Several kinds must read a whole prompt in one batch.
        values["--batch-size"] = values["--ubatch-size"] = settings.context_tokens
    return [str(word) for pair in values.items() for word in pair]


_lock = threading.Lock()
_servers: dict[ServerSettings, LlamaServer] = {}


def acquire_server(settings: ServerSettings) -> LlamaServer:
    """Return a server with these settings, which may still be loading. Release it when done."""
    with _lock:
        server = _servers.get(settings)
        if server is None or not server.is_running:
            _stop_idle_servers()
            server = _servers[settings] = LlamaServer(settings)
        server.users += 1
        return server


def release_server(server: LlamaServer) -> None:
    """Note that one user has finished with a server."""
    with _lock:
        server.users -= 1


@atexit.register
def stop_idle_servers() -> None:
    """Stop each server that nobody is using."""
    with _lock:
        _stop_idle_servers()


def _stop_idle_servers() -> None:
    for settings, server in list(_servers.items()):
        if not server.users:
            _servers.pop(settings).stop()

"""Real llama.cpp and Ollama servers on loopback, and the example proxy."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from typing import NamedTuple

import httpx2
import pytest
from gguf_files import gguf_file
from paths import EXAMPLES

_PROXY = EXAMPLES / "nginx.conf"


class Running(NamedTuple):
    port: int
    process: subprocess.Popen

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"


def need(program):
    """Skip the test if a program is not installed. In CI, which installs it, fail instead."""
    if not shutil.which(program):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{program} is not installed")


def llama_server(size, threads=1):
    """It has one slot, so that a CPU reads each prompt once."""
    port = _free_port()
    flags = f"--host 127.0.0.1 --port {port} --threads {threads} --parallel 1 --ctx-size 2048"
    return _running(["llama-server", "--model", gguf_file(size), *flags.split()], port)


def ollama_server(home):
    """Start an Ollama that keeps all its files in `home`, and uses none of its cloud."""
    port = _free_port()
    settings = {
        "HOME": str(home),
        "OLLAMA_MODELS": str(home / "models"),
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_NO_CLOUD": "1",
    }
    return _running(["ollama", "serve"], port, os.environ | settings, health_path="/")


def example_proxy(first, second, folder):
    """The example as it stands, but for its ports."""
    port, settings = _free_port(), _PROXY.read_text(encoding="utf-8")
    for usual, free in ((8000, port), (8001, first.port), (8002, second.port)):
        settings = settings.replace(f"127.0.0.1:{usual};", f"127.0.0.1:{free};")
    (folder / "nginx.conf").write_text(settings, encoding="utf-8")
    return _running(["nginx", "-p", folder, "-e", "stderr", "-c", folder / "nginx.conf"], port)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def _running(command, port, environment=None, health_path="/health"):
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdout=quiet, stderr=quiet, env=environment) as process:
        try:
            running = Running(port, process)
            while not _is_healthy(running.url + health_path):
                if process.poll() is not None:
                    raise RuntimeError(f"It ended with status {process.returncode}: {command}")
                time.sleep(0.1)
            yield running
        finally:
            process.terminate()


def _is_healthy(url):
    with suppress(httpx2.TransportError):
        return httpx2.get(url, timeout=60).is_success
    return False

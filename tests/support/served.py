"""`decidedly serve` as a real process on loopback."""

import re
import subprocess
import sys
import threading
from contextlib import contextmanager

import httpx2

KEY = {"Authorization": "Bearer sesame"}
_LOG_TIMEOUT_S = 60


@contextmanager
def serving(*flags, python=(), setup=None):
    """Yield a client of the server, with its `process` and the lines that it logged at its `start`.

    `python` holds flags for the interpreter, and `setup` is code that it runs first.
    """
    program = ["-m", "decidedly"]
    if setup:
        program = ["-c", f"{setup}\nfrom decidedly.cli.main import run\nrun()"]
    command = [sys.executable, *python, *program, "serve", "--port", "0", *map(str, flags)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            start = _read_log_until(process, "Serving")
            url = re.search(r"http://127\.0\.0\.1:\d+", start[-1])[0]
            with httpx2.Client(base_url=url, timeout=120, headers=KEY) as client:
                client.process, client.start = process, start
                yield client
        finally:
            process.kill()


def logged(server, words):
    """Wait for the next line of the server's log that holds `words`, and return it."""
    watchdog = threading.Timer(_LOG_TIMEOUT_S, server.process.kill)
    watchdog.start()
    try:
        return _read_log_until(server.process, words)[-1]
    finally:
        watchdog.cancel()


def stop(server):
    """Stop the server as a service manager does, and return the rest of its log."""
    server.process.terminate()
    log = server.process.stderr.read()
    assert server.process.wait() == 0, log
    return log


def _read_log_until(process, words):
    lines = []
    for line in process.stderr:
        lines.append(line)
        if words in line:
            return lines
    raise AssertionError(f"The server ended without logging {words!r}:\n{''.join(lines)}")

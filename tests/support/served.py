"""`decidedly serve` as a real process on loopback."""

import re
import subprocess
import sys
from contextlib import contextmanager

import httpx2

KEY = {"Authorization": "Bearer sesame"}


@contextmanager
def serving(*flags, python=()):
    """A client of it, with its `process` and the lines of its `start`."""
    command = [sys.executable, *python, "-m", "decidedly", "serve", "--port", "0", *map(str, flags)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            start = []
            while "Serving" not in "".join(start[-1:]):
                start.append(process.stderr.readline())
                assert start[-1], "".join(start)
            url = re.search(r"http://127\.0\.0\.1:\d+", start[-1])[0]
            with httpx2.Client(base_url=url, timeout=120, headers=KEY) as client:
                client.process, client.start = process, start
                yield client
        finally:
            process.kill()

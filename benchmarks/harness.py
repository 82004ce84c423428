"""What the benchmarks share: peers, servers on loopback, and memory readings.

Peers live in an environment of their own, whose interpreter PEER_PYTHON names.
"""

import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

from decidedly.models.built_in import BUILT_IN

MEDIUM = BUILT_IN["medium"]
DATA = Path(__file__).parents[2] / "shared" / "data"

_PEER = """
import json, sys, time, torch, transformers
model = transformers.AutoModelForCausalLM.from_pretrained(sys.argv[1], dtype=torch.bfloat16)
for line in sys.stdin:
    tokens, new = json.loads(line)
    ids, started = torch.tensor([tokens]), time.perf_counter()
    with torch.inference_mode():
        if new:
            model.generate(ids, min_new_tokens=new, max_new_tokens=new, do_sample=False)
        else:
            model(ids, logits_to_keep=1)
    print(time.perf_counter() - started, flush=True)
"""


def peer_command(name):
    if "PEER_PYTHON" not in os.environ:
        sys.exit("Set PEER_PYTHON to the peers' interpreter; see docs/benchmarks.md.")
    return str(Path(os.environ["PEER_PYTHON"]).with_name(name))


@contextmanager
def transformers_peer():
    """Gives `seconds(tokens, new)`: the time to read `tokens` and write `new` more, in bfloat16."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [peer_command("python"), "-c", _PEER, MEDIUM], text=True, **pipes
    ) as peer:

        def seconds(tokens, new=0):
            print(json.dumps([list(tokens), new]), file=peer.stdin, flush=True)
            taken = float(peer.stdout.readline())
            time.sleep(0.3)  # its threads spin for a while, and would slow whatever is timed next
            return taken

        seconds(range(256), 2)
        yield seconds


@contextmanager
def server(*command, env=None):
    """Starts a server on a free loopback port, and gives its address and process once it is up."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [*command, "--host", "127.0.0.1", "--port", str(port)], env=env, **quiet
    ) as process:
        try:
            url = f"http://127.0.0.1:{port}"
            while process.poll() is None:
                with suppress(httpx2.TransportError):
                    httpx2.get(f"{url}/health", timeout=300)
                    break
                time.sleep(0.2)
            yield url, process
        finally:
            process.kill()


def our_server(size="medium", *flags, env=None):
    return server(
        sys.executable, "-m", "decidedly", "serve", "--model", f"local:{size}", *flags, env=env
    )


def megabytes(pid="self", which="VmHWM"):
    """A process's peak resident memory, or with VmRSS its present one. Linux only."""
    return int(re.search(rf"{which}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1000


def shared_request(name):
    return json.loads((DATA / "requests" / f"{name}.json").read_text(encoding="utf-8"))


def answer_numbers(body):
    """Every probability of a response on the wire, by question and outcome."""
    return {
        (name, outcome): p
        for name, answer in body["answers"].items()
        for outcome, p in answer.get("probabilities", {"yes": answer.get("noul")}).items()
    }


def largest_gap(one, other):
    return max(abs(one[key] - other[key]) for key in one.keys() & other.keys())


def python(*arguments, **settings):
    done = subprocess.run(
        [sys.executable, *arguments], check=True, capture_output=True, text=True, **settings
    )
    return done.stdout

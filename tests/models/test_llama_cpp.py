"""`llama.cpp:` with a real llama-server, and with scripts that stand in for one."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest
from fake_hub import FakeHub
from gguf_files import gguf_file
from llama_servers import need

from decidedly import InputError
from decidedly.models.llama_cpp.files import gguf_path
from decidedly.models.llama_cpp.server import stop_idle_servers
from decidedly.models.resolving import resolve
from decidedly.progress import quietly

ASK = ["ask", "It is red.", "--choice", "Which colour?", "--option", "blue,red"]
DECISION_HEADER = b"GGUF llama.decision.type\x08\0\0\0"
HOLDER = """
import asyncio, sys
from decidedly.models.llama_cpp.server import ServerSettings, acquire_server
from pathlib import Path
server = acquire_server(ServerSettings(Path(sys.argv[1]), 0, 1, 256, False))
asyncio.run(server.wait_until_ready(lambda *progress: None))
print(server.address, flush=True)
input()
"""
OLD_SERVER = """
import http.server, sys
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200 if self.path == "/health" else 404)
        self.end_headers()
    do_POST = do_GET
port = int(sys.argv[sys.argv.index("--port") + 1])
http.server.HTTPServer(("127.0.0.1", port), Handler).serve_forever()
"""


@pytest.fixture(autouse=True)
def no_server_left():
    yield
    stop_idle_servers()


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Makes a Python script the only llama-server on PATH."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def install(script):
        Path("llama-server").write_text(f"#!{sys.executable}\n{script}")
        Path("llama-server").chmod(0o755)

    return install


def test_a_generative_model_is_read_by_its_log_probabilities(cli):
    need("llama-server")
    outcome = cli(*ASK, "--model", f"llama.cpp:{gguf_file('small')}", "--slots", 1, "--json")
    assert [answer["value"] for answer in outcome.json["answers"].values()] == ["red"]
    assert outcome.json["cost_usd"] is None


def test_the_server_demands_a_key_and_stops_when_its_owner_is_killed():
    need("llama-server")
    command = [sys.executable, "-c", HOLDER, gguf_file("small")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        address = owner.stdout.readline().decode().strip()
        assert urlsplit(address).hostname == "127.0.0.1"
        assert httpx2.post(f"{address}/v1/chat/completions", json={}).status_code == 401
        owner.send_signal(signal.SIGKILL)
    with pytest.raises(httpx2.TransportError):  # noqa: PT012
        for _ in range(600):
            httpx2.get(f"{address}/health")
            time.sleep(0.1)


def test_a_file_that_the_server_cannot_load_is_named(cli):
    need("llama-server")
    Path("broken.gguf").write_bytes(b"GGUF\3\0\0\0")
    outcome = cli(*ASK, "--model", "llama.cpp:broken.gguf")
    assert outcome.status == 1
    assert re.search("could not run broken.gguf.*failed", outcome.err.splitlines()[-1])


def test_a_missing_program_comes_with_how_to_install_it(cli, program):
    Path("model.gguf").write_bytes(b"GGUF")
    assert cli(*ASK, "--model", "llama.cpp:model.gguf").refuses("brew install", status=1)


def test_a_decision_model_is_never_read_as_a_generative_one(cli, program):
    program(OLD_SERVER)
    Path("model.gguf").write_bytes(DECISION_HEADER)
    outcome = cli(*ASK, "--model", "llama.cpp:model.gguf")
    assert (outcome.status, "too old" in outcome.err.splitlines()[-1]) == (1, True)


@pytest.mark.parametrize(
    ("target", "naming"),
    [
        ("notes.txt", "not a GGUF file"),
        ("missing.gguf", "neither a GGUF file nor"),
        ("models/missing.gguf", "neither a GGUF file nor"),
        (".", "neither a GGUF file nor"),
    ],
)
def test_what_is_not_a_gguf_file_is_refused(cli, program, target, naming):
    program("raise SystemExit")
    Path("notes.txt").write_text("Hello")
    assert cli(*ASK, "--model", f"llama.cpp:{target}").refuses(naming)


def test_a_file_that_was_replaced_is_another_model():
    Path("model.gguf").write_bytes(b"GGUF")
    before = resolve("llama.cpp:model.gguf").identity
    assert resolve("llama.cpp:./model.gguf").identity.source == before.source
    os.utime("model.gguf", ns=(0, 0))
    assert resolve("llama.cpp:model.gguf").identity != before


@pytest.fixture
def hub_with(tmp_path, monkeypatch):
    """Fills the one repository of a hub on loopback with GGUF files of these names."""
    (folder := tmp_path / "repository").mkdir()
    with FakeHub(folder) as hub:
        hub.stand_in(monkeypatch, tmp_path / "cache")

        def fill(*names):
            for name in names:
                (folder / f"{name}.gguf").write_text(name)
            return hub

        yield fill


@pytest.mark.parametrize(
    ("names", "suffix", "chosen"),
    [
        (["m-Q4_K_M", "m-Q8_0", "a-mmproj-Q8_0"], "", "m-Q8_0"),
        (["m-F16", "m.q4_k_m"], "", "m.q4_k_m"),
        (["m-BF16", "m-F16", "m-Q8_0"], ":f16", "m-F16"),
        (["only"], "", "only"),
        (["m-Q8_0-00001-of-00002", "m-Q8_0-00002-of-00002"], "", "m-Q8_0-00001-of-00002"),
    ],
)
def test_a_repositorys_file_is_downloaded_once(hub_with, names, suffix, chosen):
    hub = hub_with(*names)
    path = gguf_path(f"some/model{suffix}", quietly)
    assert path.read_text() == chosen
    assert len(list(path.parent.iterdir())) == (2 if "00001" in chosen else 1)
    hub.paths.clear()
    assert gguf_path(f"some/model{suffix}", quietly) == path
    assert [path for path in hub.paths if "/resolve/" in path] == []


def test_a_repository_without_a_usual_file_lists_those_that_it_has(hub_with):
    hub_with("m-F16", "m-Q2_K")
    with pytest.raises(InputError, match="m-F16, m-Q2_K"):
        gguf_path("some/model", quietly)

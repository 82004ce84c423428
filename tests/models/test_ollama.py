"""`ollama:` against a server scripted from Ollama's source, and against a real one."""

import os
import subprocess

import pytest
from gguf_files import gguf_file
from llama_servers import need, ollama_server
from loopback import system_one

from decidedly import Model
from decidedly.models.addresses import address_of

TEAM = ["--choice", "Which team?", "--option", "billing,sales,tech"]
CAPABILITIES = {
    "decider:1b": ["decision"],
    "writer:1b": ["completion"],
    "embedder:1b": ["embedding"],
}


def like_ollama(call):
    if call.path == "/api/tags":
        return {"models": [{"name": name, "size": 900_000_000} for name in CAPABILITIES]}
    if call.body["model"] not in CAPABILITIES:
        return 404, {"error": f"model '{call.body['model']}' not found"}
    if call.path == "/api/show":
        return {"capabilities": CAPABILITIES[call.body["model"]]}
    assert call.path == "/v1/systemone"
    return system_one(call.body, weight=lambda question, option: option == "billing")


@pytest.fixture
def scripted(serve, monkeypatch):
    server = serve(like_ollama)
    monkeypatch.setenv("OLLAMA_HOST", server.url.removeprefix("http://"))
    return server


def test_a_decision_model_is_asked_on_the_decision_route(cli, scripted):
    outcome = cli("ask", "Charged twice", *TEAM, "--model", "ollama:decider:1b", "--json")
    assert [answer["value"] for answer in outcome.json["answers"].values()] == ["billing"]
    assert [(call.path, call.body["model"]) for call in scripted.calls] == [
        ("/api/show", "decider:1b"),
        ("/v1/systemone", "decider:1b"),
    ]


@pytest.mark.parametrize(
    ("name", "naming"), [("absent", "ollama pull"), ("embedder:1b", "neither")]
)
def test_a_model_that_will_not_do_is_neither_pulled_nor_replaced(cli, scripted, name, naming):
    assert cli("ask", "Hi", *TEAM, "--model", f"ollama:{name}").refuses(naming)
    assert [call.path for call in scripted.calls] == ["/api/show"]


def test_models_lists_what_can_be_asked(cli, scripted):
    listed = [line.split() for line in cli("models").out.splitlines() if "ollama:" in line]
    assert listed == [
        ["ollama:decider:1b", "decision", "model", "900", "MB"],
        ["ollama:writer:1b", "generative", "model", "900", "MB"],
    ]


def test_without_ollama_models_is_silent_and_asking_says_how_to_start_it(cli):
    listing = cli("models")
    assert (listing.status, listing.err, "llama" in listing.out) == (0, "", False)
    assert cli("ask", "Hi", *TEAM, "--model", "ollama:any").refuses("ollama serve", status=1)


@pytest.mark.parametrize(
    ("host", "address"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8000", "http://127.0.0.1:8000"),
        ("box.example", "http://box.example:11434"),
        ("::1", "http://[::1]:11434"),
        (" 'https://box.example/ollama/' ", "https://box.example/ollama"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(monkeypatch, host, address):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert address_of(Model("ollama:any")) == address


@pytest.fixture(scope="module")
def real_url(tmp_path_factory):
    """A real Ollama, which has the small model as smollm2:135m, with a context of 1,024 tokens."""
    need("ollama")
    home = tmp_path_factory.mktemp("ollama")
    (home / "Modelfile").write_text(
        f"FROM {gguf_file('small')}\nPARAMETER num_ctx 1024\nPARAMETER num_thread 1\n"
        'TEMPLATE """{{ range $i, $m := .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}'
        '{{ if gt (len (slice $.Messages $i)) 1 }}<|im_end|>\n{{ else if ne .Role "assistant" }}'
        '<|im_end|>\n<|im_start|>assistant\n{{ end }}{{ end }}"""\n'
    )
    with ollama_server(home) as server:
        environment = os.environ | {"OLLAMA_HOST": server.url, "HOME": str(home)}
        command = ["ollama", "create", "smollm2:135m"]
        subprocess.run(command, cwd=home, env=environment, check=True, capture_output=True)
        yield server.url


@pytest.fixture
def real(real_url, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", real_url)
    return ["--model", "ollama:smollm2:135m"]


@pytest.mark.slow
def test_real_ollama_answers_the_readmes_question(cli, real):
    assert "ollama:smollm2:135m" in cli("models").out
    outcome = cli("ask", "I was charged twice", *TEAM, *real, "--json")
    assert outcome.status == 0, outcome.err
    assert [answer["value"] for answer in outcome.json["answers"].values()] == ["billing"]


@pytest.mark.slow
def test_real_ollama_picks_and_says(cli, real):
    picked = cli("pick", "Book a flight on 3 May", "--field", "date", *real, "--json")
    assert picked.json["fields"]["date"]["text"] == "3 May"
    assert "Kathmandu" in cli("say", "What is the capital of Nepal?", *real).out


@pytest.mark.slow
def test_real_ollama_is_not_left_to_cut_a_long_text(cli, real):
    outcome = cli("ask", "1234567890 " * 150, "--yes-no", "Numbers?", *real)
    assert (outcome.status, "OLLAMA_CONTEXT_LENGTH" in outcome.err.splitlines()[-1]) == (2, True)

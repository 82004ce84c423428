"""The System One client against scripted servers on loopback."""

import random
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from loopback import system_one

from decidedly import InputError, Model
from decidedly.models.addresses import address_of
from decidedly.models.model import models_named

KEY = "sk-secret-123"


@pytest.fixture
def talk(cli):
    Path("words.txt").write_text("red\ngreen\nblue\ncats\nsleep\n")
    return lambda *flags: cli(
        "talk", "What do cats do?", "--vocab", "words.txt", "--tries", 1, *flags
    )


def wants_cats_sleep(call):
    draft = call.body["state"].get("draft", "")

    def noul(question):
        place = question["instructions"]
        if place["kind"] == "complete":
            return float(draft == "cats sleep")
        return (
            0.9
            if place["kind"] == "fits" and f"{draft} {place['text']}".strip() == "cats sleep"
            else 0.0
        )

    return system_one(call.body, noul, lambda _, option: (option in ("cats", "sleep")) + 1e-9)


@pytest.mark.parametrize("source", ["environment", ".env"])
def test_with_a_key_the_default_model_is_jev(talk, serve, monkeypatch, source):
    server = serve(wants_cats_sleep)
    monkeypatch.setenv("TYPESAFE_BASE_URL", server.url)
    if source == ".env":
        Path(".env").write_bytes(f"\ufeffTYPESAFE_API_KEY={KEY}\r\n".encode())
    else:
        monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    result = talk("--trace", "run.jsonl", "-v")
    assert (result.status, result.out) == (0, "Cats sleep.\n")
    assert {(c.headers["Authorization"], c.body["model"]) for c in server.calls} == {
        (f"Bearer {KEY}", "jev-latest")
    }
    assert "test-1.0" in result.err
    assert KEY not in result.err + Path("run.jsonl").read_text()


@pytest.mark.parametrize("model", ["systemone:x", "jev:1.14.0"])
def test_a_base_url_gets_a_key_only_through_key_env(talk, serve, monkeypatch, model):
    server = serve(wants_cats_sleep)
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    talk("--model", model, "--base-url", server.url + "/v1/")
    assert {call.path for call in server.calls} == {"/v1/systemone"}
    assert all(
        KEY not in str(c.headers) and "Content-Encoding" not in c.headers for c in server.calls
    )
    talk("--model", model, "--base-url", server.url, "--key-env", "TYPESAFE_API_KEY")
    assert server.calls[-1].headers["Authorization"] == f"Bearer {KEY}"


def test_requests_are_split_to_the_servers_caps_and_counted_as_sent(talk, serve):
    server = serve(wants_cats_sleep)
    result = talk(*server.flags, "--max-options", 2, "--max-questions", 4, "--json").json
    assert (result["text"], result["requests"]) == ("Cats sleep.", len(server.calls))
    questions = [call.body["questions"].values() for call in server.calls]
    assert max(map(len, questions)) == 4
    assert max(len(q.get("criteria", ())) for each in questions for q in each) == 2


def test_a_rounds_requests_are_in_flight_together(talk, serve):
    meeting = threading.Barrier(3, timeout=20)

    def reply(call):
        if "group 0" not in call.body["questions"] and not call.body["state"]["draft"]:
            meeting.wait()
        return wants_cats_sleep(call)

    assert talk(*serve(reply).flags, "--tries", 3).status == 0
    assert not meeting.broken


def test_the_rate_limit_holds_requests_back(talk, serve):
    server = serve(wants_cats_sleep)
    assert talk(*server.flags, "--rate-limit", 0.01, "--max-seconds", 1).status == 3
    assert len(server.calls) == 1


@pytest.mark.parametrize("status", [429, 529])
def test_a_busy_server_is_retried(talk, serve, status):
    busy = (status, {"detail": "busy"}, {"retry-after-ms": "1"})
    server = serve(lambda call: busy if len(server.calls) % 2 else wants_cats_sleep(call))
    assert talk(*server.flags).out == "Cats sleep.\n"


def test_short_sums_shuffled_keys_and_a_wrong_choice_are_accepted(talk, serve):
    def reply(call):
        body = wants_cats_sleep(call)
        for answer in body["answers"].values():
            if answer["type"] == "choice":
                shares = [(name, round(p * 0.98, 2)) for name, p in answer["probabilities"].items()]
                answer |= {
                    "probabilities": dict(random.sample(shares, len(shares))),
                    "choice": "red",
                }
        return body

    assert talk(*serve(reply).flags, "--set", "shortlist=2").out == "Cats sleep.\n"


def answering(answer):
    return {"model": "m", "usage": {}, "answers": {"group 0": answer} if answer else {}}


@pytest.mark.parametrize(
    ("reply", "status", "words"),
    [
        ((401, {"detail": {"error_type": "authentication_error"}}), 1, "check MY_KEY"),
        ((402, {"detail": {"error_type": "billing_error"}}), 1, "credit"),
        ((400, {"detail": {"error_type": "max_tokens_exceeded"}}), 2, "too long"),
        ((422, {"detail": f"no good:\n{KEY}"}), 1, "--max-options"),
        ((404, "<html>\n<b>Not found</b></html>"), 1, "404"),
        ((529, {}, {"retry-after-ms": "1"}), 1, "busy"),
        ((200, "<html>Welcome</html>"), 1, "System One"),
        (answering(None), 1, "unanswered"),
        (answering({"type": "noul", "noul": 0.5}), 1, "unanswered"),
        (
            answering(
                {"type": "choice", "choice": "x", "confidence": 1, "probabilities": {"x": 1}}
            ),
            1,
            "other options",
        ),
        (
            answering(
                {"type": "choice", "choice": "x", "confidence": 1, "probabilities": {"x": -4}}
            ),
            1,
            "unusable",
        ),
    ],
)
def test_a_failure_is_one_line_that_says_what_to_do(talk, serve, monkeypatch, reply, status, words):
    monkeypatch.setenv("MY_KEY", KEY)
    server = serve(lambda call: reply)
    result = talk(*server.flags, "--key-env", "MY_KEY")
    assert result.refuses(words, server.url, status=status)
    assert KEY not in result.err


def test_a_server_that_hangs_is_not_given_the_work_again(talk, serve):
    released = threading.Event()
    server = serve(lambda call: released.wait(20) and {})
    assert talk(*server.flags, "--timeout", 0.5).refuses("--timeout", status=1)
    released.set()
    assert len(server.calls) == 1


def test_a_closed_port_is_named(talk, closed_url):
    flags = ["--model", "systemone:x", "--base-url", closed_url]
    assert talk(*flags).refuses(f"Cannot reach {closed_url}", status=1)


def test_an_address_in_dot_env_is_refused_and_not_ignored(monkeypatch):
    monkeypatch.delenv("TYPESAFE_BASE_URL")
    Path(".env").write_text(f"TYPESAFE_API_KEY={KEY}\nTYPESAFE_BASE_URL=http://127.0.0.1:9\n")
    with pytest.raises(InputError, match="TYPESAFE_BASE_URL"):
        address_of(Model("jev"))


def test_among_several_models_each_flag_goes_where_it_belongs():
    flags = Model(base_url="http://127.0.0.1:9", like_jev=True)
    models = models_named(["local:small", "jev", "chat:x"], flags)
    assert [(m.like_jev, bool(m.base_url)) for m in models] == [
        (True, False),
        (False, False),
        (False, True),
    ]


def test_without_the_runtime_a_server_works_and_a_local_model_says_what_to_use(serve):
    script = (
        "import sys; sys.modules.update(onnxruntime=None, onnx=None, numba=None)\n"
        "from decidedly.cli.main import main\n"
        "ask = ['ask', 'x', '--yes-no', 'So?']\n"
        "commands = ([*ask, '--model'], ['models', 'fetch'])\n"
        "local = [main([*command, 'local:small']) for command in commands]\n"
        "print(main(ask + sys.argv[1:]), *local)"
    )
    flags = serve(lambda call: system_one(call.body)).flags
    run = subprocess.run([sys.executable, "-c", script, *flags], capture_output=True, text=True)
    assert run.stdout.splitlines()[-1] == "0 1 1"
    assert run.stderr.count("Use --model jev, or --base-url") == 2

"""`decidedly ui` from outside: the command, and its server over HTTP."""

import json
import re
import signal
import socket
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from page_server import KEY, VOCABULARY, client_of, running_ui, scripted_ui
from paths import SAMPLES

import decidedly
from decidedly.errors import Setting
from decidedly.web.app import STATIC
from decidedly.web.choice_view import passage_style, reading_menu
from decidedly.web.error_messages import STARTUP_SETTINGS, as_control

ASKED = {
    "question": "What colour is the sky?",
    "composer": "say",
    "model": "systemone:test",
    "settings": {"vocab": [VOCABULARY]},
}
PICKED = {"model": "systemone:test", "text": "Fly to New York", "fields": {"city": "where to"}}


@pytest.fixture(scope="module")
def ui():
    with scripted_ui() as running:
        yield running


@pytest.fixture
def http(ui):
    ui.model.calls.clear()
    with client_of(ui) as client:
        yield client


def messages_in(response):
    assert response.status_code == 200, response.text
    return [json.loads(line) for line in response.text.split("\n") if line]


def compose(http, **changes):
    return http.post("/api/compose", json=ASKED | changes)


@contextmanager
def paused_run(http):
    """Start a paused run. Yield the address for a run's commands, and a way to read it."""
    with http.stream("POST", "/api/compose", json=ASKED | {"paused": True}) as response:
        messages = map(json.loads, response.iter_lines())

        def until(kind):
            return next(message for message in messages if message["type"] == kind)

        until("held")
        yield f"/api/runs/{response.headers['x-run']}", until


def test_a_run_streams_a_trace_that_replays(http):
    Path("run.jsonl").write_text(compose(http).text)
    assert decidedly.replay("run.jsonl").text == "The sky is blue."


def test_a_rival_turns_the_reply_and_the_kept_words_keep_their_rivals(http):
    words = messages_in(compose(http))[-1]["result"]["words"]
    started, *_, finished = messages_in(compose(http, steering={"words": words[:2], "rival": 0}))
    first, swapped, *_ = finished["result"]["words"]
    assert (started["prefix"], finished["result"]["text"]) == ("The green", "The green is blue.")
    assert first == words[0]
    assert swapped["probability"] == words[1]["rivals"][0]["probability"]
    assert swapped["rivals"][0] == {"text": "sky", "probability": words[1]["probability"]}


@pytest.mark.parametrize(("composer", "prefix"), [("say", "Green"), ("spell", "green")])
def test_a_first_rival_gets_a_capital_unless_it_was_spelt(http, composer, prefix):
    word = {"text": "The", "lead": "", "rivals": [{"text": "green", "probability": 0.3}]}
    settings = {"max_steps": 1} if composer == "spell" else ASKED["settings"]
    steering = {"words": [word], "rival": 0}
    events = messages_in(compose(http, composer=composer, settings=settings, steering=steering))
    assert events[-1]["result"]["text"].startswith(prefix)


def test_each_step_sends_one_round_and_stop_keeps_the_text(ui, http):
    with paused_run(http) as (run, until):
        for sent in (0, 2):  # the first round also asks which words the model leans to
            assert len(ui.model.calls) == sent
            http.post(f"{run}/step")
            until("held")
        http.post(f"{run}/stop")
        result = until("finished")["result"]
    assert (result["text"], result["stop"], len(ui.model.calls)) == ("The sky", "interrupted", 3)


def test_hanging_up_cancels_the_run(ui, http):
    with paused_run(http) as (run, _):
        assert http.post(f"{run}/pause").status_code == 204
    for _ in range(1000):
        if (response := http.post(f"{run}/pause")).status_code != 204:
            break
        time.sleep(0.01)
    assert response.json() == {"error": "That run has ended."}
    assert not ui.model.calls


def test_the_key_reaches_the_model_and_never_the_page(ui, http):
    seen = [http.get("/api/config"), compose(http), compose(http, question="refuse me")]
    assert ui.model.calls[0].headers["Authorization"] == f"Bearer {KEY}"
    assert "answered 400" in messages_in(seen[-1])[-1]["error"]
    assert not any(KEY in response.text for response in seen)


def test_the_models_are_those_given_and_the_built_in_ones(http):
    config = http.get("/api/config").json()
    names = [model["name"] for model in config["models"]]
    assert names == [
        "local:small",
        "local:medium",
        "local:large",
        "local:xlarge",
        "jev",
        "systemone:test",
    ]
    assert config["default_models"] == dict.fromkeys(
        ["compose", "ground", "judge"], "systemone:test"
    )


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "localhost.example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_foreign_hosts_and_origins_are_refused(ui, http, headers):
    [name] = headers
    for response in (
        http.get("/", headers=headers),
        http.post("/api/compose", json=ASKED, headers=headers),
    ):
        assert response.status_code == 403
        assert name in response.json()["error"]
    assert not ui.model.calls


def test_the_page_cannot_name_a_path(ui, http, tmp_path):
    words = tmp_path / "words.txt"
    words.write_text(VOCABULARY)
    assert compose(http, settings={"vocab": str(words)}).status_code == 400
    assert "not available" in compose(http, model=f"local:{tmp_path}").json()["error"]
    asked = {"intent": "big", "model": "systemone:test", "options": str(words)}
    assert http.post("/api/choose", json=asked).status_code == 400
    assert not ui.model.calls


@pytest.mark.parametrize(
    ("route", "body", "reason"),
    [
        ("compose", ASKED | {"question": " "}, "blank"),
        ("compose", ASKED | {"question": "a" * 20_001}, "20,000"),
        ("compose", ASKED | {"question": "\ud800"}, "Invalid JSON"),
        ("compose", ASKED | {"composer": "sing"}, "'sing'"),
        ("compose", ASKED | {"settings": {"tries": "many"}}, "tries must be a whole number"),
        ("compose", ASKED | {"settings": {"max_words": 900}}, "max words must be at most 200"),
        ("compose", ASKED | {"settings": {"end_at": "nan"}}, "end at must be a number"),
        ("compose", ASKED | {"settings": {"context": "a" * 20_001}}, "20,000 characters"),
        ("compose", ASKED | {"settings": {"vocab": ["a"], "ban": "a"}}, "“ban” leaves no word"),
        ("compose", ASKED | {"seed": -1}, "seed must be at least 0"),
        ("compose", ASKED | {"settings": {"language": "xx"}}, "'xx'"),
        ("compose", ASKED | {"base_url": "http://127.0.0.1:9"}, "base_url"),
        ("compose", ASKED | {"steering": {"words": [{"text": "a"}], "rival": 0}}, "no rival"),
        ("compose", b'{"question": "cut', "Invalid JSON"),
        ("choose", {"model": "systemone:test", "intent": ""}, "blank"),
        ("pick", {"model": "systemone:test", "text": "a", "fields": {}}, "fields"),
        ("pick", PICKED | {"locale": "British"}, "“locale” takes a name such as en-GB"),
        ("pick", PICKED | {"locale": "--today"}, "not '--today'"),
        ("pick", PICKED | {"fields": {"properties": {"a": {"type": "object"}}}}, "nested"),
        ("options?name=menu.yaml", b"size: [s\nspeed: 1", "menu.yaml, line 2"),
        ("options?name=menu.json", b"", "menu.json is empty"),
        ("options?name=menu.json", b"\xff\xfe{", "not UTF-8"),
        ("options?name=menu.json", "{}".encode("utf-16"), "not UTF-8"),
        ("options?name=a.png", b"\x89PNG\r\n\x1a\n\0\0", "a.png is not a text file"),
        ("options", b"{}", "name"),
        ("trace?name=run.jsonl", b"<html>", "run.jsonl is not a decidedly trace"),
        ("runs/none/dance", b"", "command"),
    ],
)
def test_bad_input_gets_a_400_with_its_reason(ui, http, route, body, reason):
    content = body if isinstance(body, bytes) else json.dumps(body)
    response = http.post(f"/api/{route}", content=content)
    assert response.status_code == 400
    assert reason in response.json()["error"]
    assert not ui.model.calls


def test_fields_may_be_names_with_descriptions(http):
    answer = messages_in(http.post("/api/pick", json=PICKED))[-1]["answer"]
    assert answer["value"] == {"city": "New York"}


def test_a_flag_that_the_page_cannot_set_is_said_to_be_the_commands(cli, ui, http, monkeypatch):
    flags = set(re.findall(r"--[a-z-]+", cli("ui", "--help").out)) - {"--help", "--no-learn"}
    assert {as_control(Setting(name)) for name in STARTUP_SETTINGS} == flags
    monkeypatch.setattr(ui.model, "reply", lambda call: (422, {"detail": "Too many"}))
    error = messages_in(http.post("/api/pick", json=PICKED))[-1]["error"]
    assert error.endswith("--max-questions. To set that, start `decidedly ui` again with it.")


def test_a_file_past_its_limit_is_refused(http):
    response = http.post("/api/options?name=big.json", content=b" " * (2 * 2**20 + 1))
    assert response.status_code == 413
    assert response.json()["error"] == "big.json is larger than the limit of 2 MiB."


def test_a_trace_opens_as_windows_saves_it_and_when_cut_short(http):
    trace = compose(http).text
    windows = b"\xef\xbb\xbf" + trace.replace("\n", "\r\n").encode()
    assert http.post("/api/trace?name=t", content=windows).text == trace
    cut = trace[: trace.index('"move":"add is"')]
    result = messages_in(http.post("/api/trace?name=t", content=cut))[-1]["result"]
    assert (result["text"], result["stop"]) == ("The sky", "cut")


def test_every_value_of_the_reading_menu_has_a_look():
    offered = {field: list(entry.options) for field, entry in reading_menu().fields.items()}
    usual = {field: names[0] for field, names in offered.items()}
    styles = (STATIC / "css/decide.css").read_text()
    for field, names in offered.items():
        for name in names:
            look = passage_style(usual | {field: name})
            assert look["enhanced"]
            assert look["typeface"] == "serif" or f'"{look["typeface"]}"' in styles


def test_the_page_may_load_nothing_from_elsewhere(http):
    page = http.get("/")
    assert page.headers["content-security-policy"].startswith("default-src 'self';")
    assets = re.findall(r'(?:src|href)="([^"]+)"', page.text)
    assert assets
    assert all(http.get(f"/{asset}").status_code == 200 for asset in assets)


def test_a_taught_file_adds_a_model_that_judges_by_default():
    with running_ui("--taught", SAMPLES / "taught-v1.json") as ui, client_of(ui) as http:
        config = http.get("/api/config").json()
    judge = config["default_models"]["judge"]
    assert judge.endswith("(taught)")
    assert judge in [model["name"] for model in config["models"]]


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert cli("ui", "--port", port).refuses(port, "in use", status=1)


def test_a_model_that_only_writes_is_refused(cli):
    outcome = cli("ui", "--model", "hf:some/model")
    assert outcome.refuses("hf:some/model does not answer typed questions", "use local:")


def test_ctrl_c_ends_a_run_with_its_text_and_leaves_quietly():
    with (
        scripted_ui() as ui,
        client_of(ui) as http,
        paused_run(http) as (_, until),
    ):
        ui.send_signal(signal.SIGINT)
        assert until("finished")["result"]["stop"] == "interrupted"
        assert (ui.wait(), ui.stderr.read()) == (130, "")

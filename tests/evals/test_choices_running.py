import json
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest
from exams import (
    CASES,
    MENU,
    chat_reply,
    exam,
    flags_for,
    literal,
    numbered_cases,
    saved,
    score,
)

from decidedly.evals.suites.choices.cases import ChoiceCases
from decidedly.models.back_ends import BACK_ENDS

DECISION = {"size": "large", "sound": "rain"}


def recorded_ids(path="run.json"):
    return [row["id"] for row in json.loads(Path(path).read_text())["rows"]]


def route_flags(server, path="/decide"):
    return ["--model", f"route:{server.url}{path}", "--rate-limit", "5000"]


def test_the_bundled_suite_is_sound_and_runs_on_embeddings(cli):
    assert not list(ChoiceCases.read(None, None).warnings())
    result = cli("eval", "choices", "--model", "embed", "--json").json
    assert result["cases"] >= 30
    assert result["invalid"] == 0
    assert result["contrast"]["passed"] > result["contrast"]["total"] / 2


def test_a_record_scores_on_its_own_and_holds_no_intent_or_key(cli, serve, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-secret")
    server = serve(literal)
    live = cli(*exam(), *server.flags, "--key-env", "MY_KEY", "--output", "run.json", "--json")
    assert score(live.json["explicit"]) == (4, 4)
    assert cli("eval", "choices", "--input", "run.json", "--json").json == live.json
    text = Path("run.json").read_text()
    assert "test-1.0" in text
    assert not any(secret in text for secret in ["sk-secret", *(case["intent"] for case in CASES)])


def test_repeats_bypass_the_decision_cache(cli, serve):
    server = serve(literal)
    result = cli(*exam(), *server.flags, "--repeat", 3, "--json").json
    assert len(server.calls) == 9
    assert score(result["stability"]["up"]) == (3, 3)


def test_the_record_is_whole_after_every_case(cli, serve):
    seen = []

    def reply(call):
        seen.append(recorded_ids() if Path("run.json").exists() else [])
        return literal(call)

    cli(*exam(), *serve(reply).flags, "--concurrency", 1, "--output", "run.json")
    assert seen == [[], ["up"], ["up", "down"]]


def test_resume_makes_only_the_calls_that_failed_or_were_cut_off(cli, serve):
    broken = {"large 1"}
    server = serve(lambda call: (400, {}) if call.body["state"] in broken else literal(call))
    command = [*exam(numbered_cases(4)), *server.flags, "--concurrency", 1, "--output", "run.json"]
    assert cli(*command, "--json").json["invalid_because"]["failed"] == 1
    saved("run.json", Path("run.json").read_text()[:-30])
    broken.clear()
    assert cli(*command, "--resume", "--json").json["invalid"] == 0
    assert [call.body["state"] for call in server.calls[4:]] == ["large 1", "large 3"]
    assert sorted(recorded_ids()) == ["c0", "c1", "c2", "c3"]


def test_resume_refuses_another_run(cli, serve):
    flags = [*serve(literal).flags, "--output", "run.json"]
    cli(*exam(), *flags)
    reworded = [CASES[0] | {"intent": "big print"}, *CASES[1:]]
    assert cli(*exam(reworded), *flags, "--resume").refuses("run.json", "wording")


@pytest.mark.parametrize(
    ("cases", "flags", "words"),
    [
        ([*CASES, CASES[1]], [], ["cases.json, case 4", "'down'", "case 2"]),
        ([{"id": "a", "expect": {}}], [], ["case 1", "blank"]),
        ([{"id": "a", "intent": "x"}], [], ["case 1", "expect"]),
        ([], [], ["0 cases"]),
        (CASES, ["--output", "nowhere/run.json"], ["nowhere"]),
        (CASES, ["--junit", "."], ["Cannot write"]),
        (CASES, ["--output", "cases.json"], ["named twice"]),
        (CASES, ["--baseline", "absent.json"], ["absent.json"]),
        (CASES, ["--resume"], ["--output"]),
        (CASES, ["--repeat", "0"], ["--repeat"]),
        (CASES, ["--batch", "2"], ["the last is 1"]),
        (CASES, ["--max-calls", "2"], ["needs 3 calls"]),
        (CASES, ["--map", "size=a.b"], ["route:"]),
    ],
)
def test_bad_input_is_refused_before_any_call(cli, serve, cases, flags, words):
    server = serve(literal)
    assert cli(*exam(cases), *server.flags, *flags).refuses(*words)
    assert not server.calls


def test_a_chat_models_format_failures_are_counted_apart(cli, serve):
    usage = {"prompt_tokens": 50, "completion_tokens": 9}
    replies = {
        "large 0": json.dumps(DECISION),
        "large 1": json.dumps(DECISION | {"size": "small"}),
        "large 2": f"```json\n{json.dumps(DECISION)}\n```",
        "large 3": json.dumps(DECISION | {"sound": "large 3", "why": "you said large 3"}),
        "large 4": None,
    }
    server = serve(
        lambda call: chat_reply(
            replies[call.body["messages"][1]["content"]], usage=usage, id="req-7"
        )
    )
    command = [*exam(numbered_cases(5)), *flags_for(server, "chat:m"), "--output", "run.json"]
    result = cli(*command, "--json").json
    assert result["invalid_because"] == {"missing": 0, "failed": 0, "format": 2, "not_offered": 1}
    assert (result["wrong"], result["usage"]["prompt_tokens"]) == (1, 250)
    assert not any(text in Path("run.json").read_text() for text in ("large 3", "req-7"))
    call = server.calls[0]
    assert (call.path, call.body["temperature"], call.body["max_tokens"]) == (
        "/v1/chat/completions", 0, 200,
    )  # fmt: skip
    assert json.dumps(MENU, separators=(",", ":")) in call.body["messages"][0]["content"]
    cli(*command, "--resume")
    assert len(server.calls) == 5


def test_a_reasoning_model_is_asked_again_in_its_own_terms(cli, serve):
    refusal = 400, {"error": {"message": "Unsupported", "param": "max_tokens"}}
    server = serve(
        lambda c: refusal if "max_tokens" in c.body else chat_reply(json.dumps(DECISION))
    )
    assert cli(*exam(CASES[:1]), *flags_for(server, "chat:m"), "--json").json["invalid"] == 0
    assert server.calls[1].body["max_completion_tokens"] == 200


def test_keys_go_only_where_they_belong(cli, serve, monkeypatch):
    for name in ("HF_TOKEN", "OPENAI_API_KEY", "OPENAI_ORG_ID", "TYPESAFE_API_KEY"):
        monkeypatch.setenv(name, f"secret-{name}")
    server = serve(lambda call: chat_reply(json.dumps(DECISION)))
    for flags in (flags_for(server, "chat:m"), flags_for(server, "hf:m"), route_flags(server)):
        cli(*exam(CASES[:1]), *flags)
    assert [("secret" in str(call.headers)) for call in server.calls] == [False] * 3
    router = BACK_ENDS["hf"]
    moved = replace(router, service=replace(router.service, address=server.url))
    monkeypatch.setitem(BACK_ENDS, "hf", moved)
    cli(*exam(CASES[:1]), "--model", "hf:m")
    assert server.calls[3].headers["Authorization"] == "Bearer secret-HF_TOKEN"


@pytest.mark.parametrize("kind", ["hf", "route"])
def test_a_bounded_model_takes_sixteen_calls_at_a_time_and_no_retry(cli, serve, kind):
    server = serve(lambda call: (500, {}))
    flags = flags_for(server, "hf:m") if kind == "hf" else route_flags(server)
    command = [*exam(numbered_cases(17)), *flags]
    assert cli(*command).refuses("17 calls", "--batch")
    assert not server.calls
    assert cli(*command, "--batch", 1).refuses("answered 500", status=1)
    assert len(server.calls) == 16


def test_batches_add_up_in_one_record(cli, serve):
    command = [*exam(numbered_cases(20)), *route_flags(serve(lambda call: DECISION))]
    flags = ["--output", "run.json", "--resume", "--json"]
    totals = [score(cli(*command, *flags, "--batch", k).json["explicit"]) for k in (2, 1)]
    assert totals == [(4, 4), (20, 20)]


def test_a_route_is_paced_at_thirty_a_minute(cli, serve):
    arrivals = []
    server = serve(lambda call: arrivals.append(time.monotonic()) or DECISION)
    cli(*exam(CASES[:2]), "--model", f"route:{server.url}")
    assert arrivals[1] - arrivals[0] > 1.5


def test_a_route_takes_headers_and_maps_its_reply(cli, serve):
    server = serve(lambda call: {"requestId": "req-7", "config": {"wpm": [300]}, "sound": "rain"})
    cases = [{"id": "fast", "intent": "go fast", "expect": {"pace": ["300"]}}]
    outcome = cli(
        *exam(cases, {"pace": ["100", "300"], "sound": ["rain"]}),
        *route_flags(server, "/decide?token=hush"),
        *("--header", "X-Key: a:hush", "--map", "pace=config.wpm.0", "--output", "run.json"),
        "--json",
    )
    assert score(outcome.json["explicit"]) == (1, 1)
    assert (server.calls[0].body, server.calls[0].headers["X-Key"]) == (
        {"intent": "go fast"},
        "a:hush",
    )
    kept = Path("run.json").read_text() + outcome.err
    assert not any(text in kept for text in ("hush", "req-7"))


@pytest.mark.parametrize("kind", ["chat", "route"])
def test_a_server_that_hangs_or_refuses_is_named(cli, serve, kind):
    released = threading.Event()
    for reply, words in [
        (lambda call: released.wait(5) and {}, "no answer in 0.2 s"),
        (lambda call: (401, {"error": "bad key sk-1"}), "refused the key"),
    ]:
        server = serve(reply)
        flags = flags_for(server, "chat:m") if kind == "chat" else route_flags(server)
        assert cli(*exam(), *flags, "--timeout", 0.2).refuses(server.url, words, status=1)
    released.set()


def test_a_closed_port_stops_the_run_and_leaves_an_older_record(cli, serve):
    server = serve(literal)
    cli(*exam(), *server.flags, "--output", "run.json")
    older = Path("run.json").read_text()
    server.shutdown()
    server.server_close()
    outcome = cli(*exam(), *route_flags(server), "--output", "run.json")
    assert outcome.refuses("Cannot reach", server.url, status=1)
    assert Path("run.json").read_text() == older


def test_a_run_gives_up_on_a_server_that_only_sends_pages(cli, serve):
    server = serve(lambda call: "<html>Welcome</html>")
    outcome = cli(*exam(numbered_cases(40)), *flags_for(server, "chat:m"), "--concurrency", 1)
    assert outcome.refuses(server.url, "format", status=1)
    assert len(server.calls) == 5

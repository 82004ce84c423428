"""`logprobs:` on a real llama-server, with the small model."""

import csv
import threading
from pathlib import Path

import httpx2
import pytest
from llama_servers import example_proxy, llama_server, need

from decidedly.running.store import WorkStore


@pytest.fixture(scope="module")
def server():
    need("llama-server")
    with llama_server("small") as running:
        yield running


def flags(url, slots=1):
    return ["--model", "logprobs:small", "--base-url", url, "--slots", slots]


def test_say(cli, server):
    said = cli("say", "What is the capital of Nepal?", *flags(server.url))
    assert said.out == "The capital of Nepal is Kathmandu.\n"


def test_pick_finds_what_the_embedded_engine_finds(cli, server):
    command = ["pick", "Book a flight on 3 May", "--field", "date", "--json"]
    served, embedded = (
        cli(*command, *model).json["fields"]["date"]
        for model in (flags(server.url), ["--model", "local:small"])
    )
    assert served["text"] == embedded["text"] == "3 May"
    assert served["probability"] == pytest.approx(embedded["probability"], abs=0.1)


def test_a_hosted_endpoints_rules_leave_plain_questions_working(cli, server, serve):
    def hosted(call):
        turns = [message["role"] for message in call.body["messages"]]
        if call.body["top_logprobs"] > 20 or turns[-1] != "user":
            return 400, {"error": {"message": "Not allowed"}}
        brief = call.body | {"max_tokens": min(4, call.body["max_tokens"])}
        return httpx2.post(server.url + call.path, json=brief, timeout=300).json()

    model = ["--model", "logprobs:other", "--base-url", serve(hosted).url]
    asked = cli("ask", "It is red.", "--choice", "Which colour?", "--option", "blue,red", *model)
    assert "red" in asked.out, asked.err


def test_a_table_finishes_behind_the_example_proxy_while_a_server_is_killed(cli, server, tmp_path):
    need("nginx")
    texts = ["Great!", "Awful.", "Fine.", "Bad.", "Lovely.", "Poor."]
    Path("in.csv").write_text("\n".join(["text", *texts]))
    table = ["ask", "--yes-no", "Good?", "--input", "in.csv", "--output"]
    output, written_by_then = Path("served.csv"), []

    def kill_after_a_row():
        while not finished.wait(0.01):
            with WorkStore.open() as store:
                rows = sum(size.entries for size in store.sizes() if size.kind == "rows")
            if rows:
                doomed.process.kill()
                written_by_then.append(rows)
                break

    with llama_server("small") as doomed, example_proxy(server, doomed, tmp_path) as proxy:
        finished, killer = threading.Event(), threading.Thread(target=kill_after_a_row)
        killer.start()
        outcome = cli(*table, output, *flags(proxy.url, slots=2), "--concurrency", 2)
        finished.set()
        killer.join()

    assert outcome.status == 0, outcome.err
    assert 0 < written_by_then[0] < len(texts)
    cli(*table, "embedded.csv", "--model", "local:small")
    assert chances(output) == pytest.approx(chances("embedded.csv"), abs=0.03)
    assert len(chances(output)) == len(texts)


def test_a_servers_model_writes_its_own_reason(cli, server):
    question = ["--choice", "Which animal?", "--option", "cat,horse"]
    outcome = cli("ask", "The cat purrs.", *question, "--think", *flags(server.url), "--json")
    answer = outcome.json["answers"]["choice"]
    assert answer["value"] == "cat"
    assert len(answer["reason"].split()) > 2


def chances(path):
    rows = csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines())
    return [
        float(row["yes_no_probability"]) * (1 if row["yes_no_answer"] == "yes" else -1)
        for row in rows
    ]

"""The composers through the front door, on the real small model behind the hosted stand-in."""

import asyncio
import io
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from loopback import system_one

import decidedly
from decidedly.running.composition import compose_job
from decidedly.tasks.compose.frequency import frequent_words
from decidedly.tasks.compose.job import CompositionJob

FRANCE = "What is the capital of France?"
SMALL = ["--model", "local:small", "--like-jev"]
COMPOSERS = ["say", "talk", "diffuse", "spell"]


def words_of(text):
    return set(re.findall(r"[\w']+", text.lower()))


@pytest.mark.parametrize("composer", [*COMPOSERS, "spell --mode greedy"])
def test_a_composer_answers_and_its_trace_replays(cli, composer):
    Path("run.jsonl").write_text("an older file\n" * 100_000)
    run = cli(*composer.split(), FRANCE, *SMALL, "--json", "--trace", "run.jsonl")
    assert (run.status, run.json["stop"]) == (0, "complete")
    assert re.fullmatch(r"[A-Z].*Paris.*\.", run.json["text"])
    assert cli("replay", "run.jsonl", "--json").json == run.json
    assert cli("replay", "run.jsonl").out == run.json["text"] + "\n"
    events = [json.loads(line) for line in Path("run.jsonl").read_text().splitlines()]
    sent = [event for event in events if event["type"] == "exchanged"]
    assert len(sent) == run.json["requests"]
    assert sum(event["input_tokens"] for event in sent) == run.json["input_tokens"]


def test_python_gives_each_words_rivals_also_inside_a_running_loop():
    async def notebook():
        blocking = decidedly.talk(FRANCE, model="local:small", tries=1)
        return blocking, await decidedly.talk_async(FRANCE, model="local:small", tries=1)

    blocking, awaited = asyncio.run(notebook())
    assert blocking.words == awaited.words
    assert "".join(word.lead + word.text for word in awaited.words) + "." == str(awaited)
    for word in awaited.words:
        assert word.rivals
        assert all(0 < rival.probability <= word.probability for rival in word.rivals)


@pytest.mark.parametrize("composer", COMPOSERS)
def test_a_reply_goes_on_from_a_prefix(cli, composer):
    assert cli(composer, FRANCE, *SMALL, "--prefix", "It is").out.startswith("It is ")


def test_history_reaches_the_model():
    history = [
        {"role": "user", "content": "My dog is called Biscuit."},
        {"role": "assistant", "content": "That is a good name."},
    ]
    # Left to open the reply, the small model repeats its last one.
    asked = {"history": history, "prefix": "Your dog is called", "model": "local:small"}
    assert "Biscuit" in decidedly.say("What is my dog called?", **asked).text


@pytest.mark.parametrize("composer", ["say", "talk", "diffuse"])
def test_ogdens_list_is_a_closed_vocabulary(cli, shared, composer):
    path = shared("words/ogden-basic-english-850.txt")
    reply = cli(composer, FRANCE, *SMALL, "--vocab", path, "--tries", 1).out
    assert words_of(reply)
    assert words_of(reply) <= words_of(path.read_text())


@pytest.mark.parametrize(
    "content",
    [
        b"I\ngrey/gray\ncat\n",
        b"\xef\xbb\xbfI\r\n\r\n  grey / gray \r\ncat\r\nCAT\r\ni\r\n",
        b'["I", "grey", "gray", "cat"]',
        b'"I","grey";gray\tcat,\r,,',
    ],
)
def test_a_vocabulary_reads_the_same_however_it_was_saved(cli, serve, content):
    Path("words.txt").write_bytes(content)
    server = serve(lambda call: system_one(call.body))
    cli("talk", "Why?", "--vocab", "words.txt", "--max-requests", 1, *server.flags)
    offered = server.calls[0].body["questions"]["group 0"]["criteria"]
    assert sorted(offered) == ["I", "cat", "gray", "grey"]


def test_the_default_vocabulary_is_clean():
    words = set(frequent_words(100_000))
    assert len(words) == 100_000
    assert not words & {"fuck", "fucking", "shit", "bitch", "nigga", "http", "lol", "s", "ll", "2"}
    assert words >= {"a", "i", "don't", "class", "cocktail", "dickens", "shiitake", "essex"}


def test_chat_keeps_the_conversation_and_drops_the_oldest_turns(cli, serve, monkeypatch):
    server = serve(
        lambda call: system_one(call.body, weight=lambda q, o: (o in ("(end)", "4")) + 1e-6)
    )
    lines = [
        "first",
        "second",
        "/new",
        *(f"{n} " + "long " * 3900 for n in range(7)),
        "/quit",
        "never",
    ]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines)))
    result = cli("chat", *server.flags, "--set", "vocabulary_size=20")
    assert (result.status, len(result.out.splitlines())) == (0, 9)
    chats = [
        call.body["state"]["messages"] for call in server.calls if "next" in call.body["questions"]
    ]
    asked = [[m["content"].split()[0] for m in chat if m["role"] == "user"] for chat in chats]
    assert ["first", "second"] in asked
    assert ["0"] in asked
    assert asked[-1] == ["2", "3", "4", "5", "6"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["talk", "  "], "blank"),
        (["talk", "x" * 20_001], "20,000"),
        (["talk", "caf\udce9"], "character 4"),
        (["talk", "Hi", "--tries", "0"], "tries"),
        (["talk", "Hi", "--tries", "many"], "--tries"),
        (["talk", "Hi", "--vocab", "missing.txt"], "missing.txt"),
        (["talk", "Hi", "--vocab", "empty.txt"], "empty.txt"),
        (["talk", "Hi", "--vocab", "binary.txt"], "UTF-8"),
        (["diffuse", "Hi", "--vocab", "."], "directory"),
        (["talk", "Hi", "--model", "gpt-9"], "gpt-9"),
        (["talk", "Hi", "--model", "local:huge"], "local:huge"),
        (["talk", "Hi", "--model", "jev"], "TYPESAFE_API_KEY"),
        (["talk", "Hi", "--model", "systemone:x"], "--base-url"),
        (["talk", "Hi", "--base-url", "localhost:80"], "--base-url"),
        (["talk", "Hi", "--set", "shortlst=3"], "shortlist"),
        (["talk", "Hi", "--max-cost", "nan"], "--max-cost"),
        (["talk", "Hi", "--trace", "no/such/folder.jsonl"], "no/such/folder.jsonl"),
        (["talk", "Hi", "--key-env", "OTHER"], "whose key"),
        (["talk", "Hi", "--model", "jev", "--key-env", "sk-1"], "not a key"),
        (["talk", "Hi", "--base-url", "http://127.0.0.1:9/?key=1"], "no query"),
        (["talk", "Hi", "--model", "embed"], "only Choices"),
        (["talk", "Hi", "--vocab", "cat.txt", "--prefix", "zebra"], "zebra"),
        (["talk", "Hi", "--vocab", "cat.txt", "--trace", "cat.txt"], "named twice"),
        (["say", "Hi", "--context", "cat.txt", "--trace", "cat.txt"], "named twice"),
        (["say", "Hi", "--context", "empty.txt"], "empty.txt"),
        (["say", "Hi", "--include", "post-COVID-19", "--ban", "covid-19"], "--ban"),
        (["say", "Hi", "--include", "O\u2019Brien's", "--ban", "O'Brien"], "--ban"),
        (["spell", "Hi", "--mode", "fast"], "greedy"),
        (["chat", "--composer", "sing"], "sing"),
        (["say", "Hi", "--language", "xx"], "'xx'"),
        (["say", "Hi", "--include", "cat", "--ban", "Cat"], "--ban"),
        (["say", "Hi", "--include", "a b c", "--max-words", "2"], "--max-words"),
        (["say", "Hi", "--prefix", "Once upon a time", "--max-chars", "9"], "--max-chars"),
    ],
)
def test_bad_input_is_refused_before_any_model_loads(cli, monkeypatch, arguments, cause):
    Path("empty.txt").write_text("\n \n")
    Path("cat.txt").write_text("cat")
    Path("binary.txt").write_bytes(b"\xff\xfe\x00")
    monkeypatch.delattr("decidedly.models.local.LocalDecider.open")
    assert cli(*arguments).refuses(cause)


@pytest.mark.parametrize(("steered", "name"), [(True, "London"), (False, "london")])
def test_a_chosen_rival_gets_its_capital_but_a_typed_prefix_is_left_alone(steered, name):
    job = replace(
        CompositionJob.of("say", "What is the capital of England?", prefix="It is london"),
        steered=steered,
    )
    reply = asyncio.run(compose_job(job, decidedly.Model("local:small")))
    assert reply.text.startswith(f"It is {name}")

"""Which model judges when none is named: at a first run, with no network, and on --resume."""

import json
import shutil
from pathlib import Path

import pytest
from checkpoints import tiny_checkpoint
from exams import exam, saved
from fake_hub import FakeHub
from loopback import system_one
from paths import SAMPLES

from decidedly.models.built_in import BUILT_IN

ASK = ("ask", "The lamp is broken.", "--yes-no", "Is it broken?", "--json")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """An empty machine, and a hub on loopback that serves one tiny model under every name."""
    with FakeHub(tiny_checkpoint(tmp_path / "tiny")) as server:
        server.stand_in(monkeypatch, tmp_path / "hub")
        monkeypatch.setenv("DECIDEDLY_CACHE", str(tmp_path / "built"))
        for size in ("large", "xlarge"):  # a loaded engine outlives its test
            monkeypatch.setitem(BUILT_IN, size, f"{size}/{tmp_path.name}")
        monkeypatch.setattr("decidedly.encoders.encoder._loaded", {})  # and so does an encoder
        yield server


def test_the_size_is_said_before_the_download_and_only_then(cli, hub):
    first = cli(*ASK)
    assert first.json["model"] == "local:xlarge"
    assert first.err.index("6,167 MB") < first.err.index("Fetching")
    assert " MB" not in cli(*ASK).err


def test_large_answers_with_a_note_only_where_xlarge_cannot_be_had(cli, hub):
    assert cli("models", "fetch", "local:large").status == 0
    hub.revisions.clear()
    outcome = cli(*ASK)
    assert outcome.json["model"] == "local:large"
    assert "local:xlarge cannot be downloaded" in outcome.err
    assert cli(*ASK, "--model", "local:xlarge").status != 0


def test_a_built_large_does_not_keep_xlarge_away(cli, hub):
    cli("models", "fetch", "local:large")
    assert cli(*ASK).json["model"] == "local:xlarge"


def test_fetch_brings_the_encoder_and_a_long_menu_is_answered_without_it(cli, hub):
    fetched = cli("models", "fetch", "local:xlarge")
    assert fetched.status == 0
    assert any("MiniLM" in path for path in hub.paths)
    assert "without a sentence encoder" in fetched.err  # this hub has none
    floors = ",".join(f"floor {number}" for number in range(60))
    outcome = cli("ask", "Floor 37.", "--choice", "Which floor?", "--option", floors, "--json")
    shares = outcome.json["answers"]["choice"]["probabilities"]
    assert len(shares) == 60
    assert sum(shares.values()) == pytest.approx(1, abs=0.01)


def wic_command():
    pairs = [
        row["pair"] for row in json.loads((SAMPLES / "record-wic-v1.json").read_text())["rows"]
    ]
    return ["eval", "wic", "--data", saved("pairs.jsonl", "\n".join(map(json.dumps, pairs)))]


def questions_command():
    cases = saved("cases.csv", "text,yes_no\nIt broke.,yes\nIt works.,no\n")
    return ["eval", "questions", "--cases", cases, "--yes-no", "Is it broken?"]


def without_last_row(path):
    record = json.loads(Path(path).read_text())
    saved(path, record | {"rows": record["rows"][:-1]})
    return record


@pytest.mark.parametrize("command", [exam, wic_command, questions_command])
def test_resume_keeps_the_records_model(cli, hub, command):
    arguments = [*command(), "--output", "run.json"]
    assert cli(*arguments, "--model", "local:large", "--like-jev").status == 0
    whole = without_last_row("run.json")
    assert cli(*arguments, "--resume", "--like-jev").status == 0
    resumed = json.loads(Path("run.json").read_text())
    assert resumed["model"] == "local:large (like Jev)"
    assert len(resumed["rows"]) == len(whole["rows"])
    assert not any("/xlarge/" in path for path in hub.paths)


def test_a_wic_record_in_other_words_is_scored_but_not_resumed(cli, serve):
    server = serve(lambda call: system_one(call.body))
    arguments = [*wic_command(), "--base-url", server.url, "--output", "run.json"]
    shutil.copy(SAMPLES / "record-wic-v1.json", "run.json")
    without_last_row("run.json")
    assert cli(*arguments, "--resume").refuses("in other words")
    assert cli("eval", "wic", "--input", "run.json").status == 0
    assert not server.calls

"""The examples run, on the small model."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from lessons import TICKETS, UNSEEN, forgetful, teaching  # noqa: F401
from loopback import Loopback
from paths import EXAMPLES
from picking import knowing

import decidedly


@pytest.fixture
def example(monkeypatch, capsys):
    """Run an example on a model, and return the lines that it prints."""

    def run(name, model):
        monkeypatch.setattr("sys.argv", [name, model])
        runpy.run_path(str(EXAMPLES / name))
        return capsys.readouterr().out.splitlines()

    return run


def test_composing_names_the_capital_and_each_words_rivals(example):
    reply, *words = example("compose.py", "local:small")
    assert "Paris" in reply
    assert [line.split()[0].strip(".,") for line in words] == reply.rstrip(".").split()
    assert all(re.search(r"over \S+ 0\.\d\d", line) for line in words)


def test_a_form_gets_the_values_that_the_model_points_at(example, monkeypatch):
    values = {"origin": "Zürich", "destination": "New York", "date": "3 May"}
    with Loopback(knowing(values)) as server:
        monkeypatch.setenv("TYPESAFE_BASE_URL", server.url)
        monkeypatch.setenv("TYPESAFE_API_KEY", "made-up")
        lines = example("fill_form.py", "jev")
    assert lines == [
        *(f"{name}: {value}" for name, value in values.items()),
        "airline: ask the user",
    ]


def test_settings_follow_the_wish(example):
    assert any(line.startswith("sound: rain ") for line in example("choose_settings.py", "embed"))


@pytest.mark.usefixtures("forgetful")
def test_dask_fills_every_partition_from_a_taught_file(cli):
    assert cli(*teaching(TICKETS)).status == 0
    texts = [*UNSEEN, None]
    Path("tickets").mkdir()
    for number, text in enumerate(texts):
        partition = pd.DataFrame({"text": [text]}, index=[number * 10], dtype="string")
        partition.to_parquet(f"tickets/{number}.parquet")

    example = [sys.executable, EXAMPLES / "fill_with_dask.py", "taught.json", "tickets", "answered"]
    subprocess.run(example, check=True, timeout=600)

    assert len(list(Path("answered").iterdir())) == len(texts)
    answered = pd.read_parquet("answered").sort_index()
    assert list(answered.index) == [0, 10, 20, 30, 40]
    assert list(answered["team_answer"][:4]) == [team for team, _ in UNSEEN.values()]
    assert answered["decidedly_error"][40] == "The text is blank."
    alone = decidedly.ask(texts[0], taught="taught.json").answers["team"]
    assert answered["team_probability"][0] == pytest.approx(alone.probability, abs=0.01)

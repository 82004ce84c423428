"""The examples run, on the small model."""

import runpy
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from lessons import TICKETS, UNSEEN, forgetful, teaching  # noqa: F401
from paths import EXAMPLES

import decidedly


@pytest.mark.parametrize(
    ("name", "shows"), [("compose.py", "Paris"), ("fill_form.py", "destination: ")]
)
def test_an_example_runs(name, shows, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", [name, "local:small"])
    runpy.run_path(str(EXAMPLES / name))
    assert shows in capsys.readouterr().out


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

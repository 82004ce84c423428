"""The examples run, on the small model."""

import runpy

import pytest
from paths import EXAMPLES


@pytest.mark.parametrize(
    ("name", "shows"), [("compose.py", "Paris"), ("fill_form.py", "destination: ")]
)
def test_an_example_runs(name, shows, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", [name, "local:small"])
    runpy.run_path(str(EXAMPLES / name))
    assert shows in capsys.readouterr().out

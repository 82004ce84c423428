"""In a notebook, a long call shows its progress and a result reads as a small table."""

import sys
from types import SimpleNamespace

import pytest
from tickets import QUESTIONS, reader

import decidedly


@pytest.fixture
def model(serve):
    return decidedly.Model("systemone:test", serve(reader).url, requests_per_second=5000)


def test_progress_is_shown_in_a_notebook_and_not_in_a_log(model, monkeypatch, capsys):
    monkeypatch.setattr("decidedly.running.progress_bars._QUIET_S", 0)
    decidedly.ask_many(["tech"], QUESTIONS, model=model)
    assert not capsys.readouterr().err

    monkeypatch.setitem(sys.modules, "ipykernel", object())
    decidedly.ask_many(["tech!", "sales"], QUESTIONS, model=model)
    last_frame = capsys.readouterr().err.split("\r")[-1]
    assert last_frame.startswith("Rows: 100%")
    assert "2/2" in last_frame


def test_questions_can_be_left_out_only_with_a_taught_file(model):
    with pytest.raises(decidedly.InputError, match="Give `questions`, or a file as `taught`"):
        decidedly.ask("tech", model=model)


def test_a_result_prints_a_line_for_each_answer(model):
    answers = decidedly.ask("tech is glad", QUESTIONS, model=model)
    assert str(answers).splitlines() == [
        "team    tech   89%",
        "urgent  no     80%",
        "mood    glad   80%",
    ]
    shown = []
    answers._repr_pretty_(SimpleNamespace(text=shown.append), cycle=False)  # as IPython calls it
    assert shown == [str(answers)]
    assert (
        str(decidedly.choose("tech", {"team": ["sales", "tech"]}, model=model))
        == "team  tech   89%"
    )


def test_a_printed_text_cannot_steer_the_terminal():
    fields = {
        "name": decidedly.Picked(text="x", start=0, end=1, probability=1, value="A\x1b[2J"),
        "city": decidedly.Picked(text=None, start=None, end=None, probability=0.5),
    }
    lines = str(decidedly.Picks(model="test", fields=fields)).splitlines()
    assert [line.split() for line in lines] == [
        ["name", r"'A\x1b[2J'", "100%"],
        ["city", "-", "50%"],
    ]

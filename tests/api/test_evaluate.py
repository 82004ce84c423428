"""`evaluate` in Python."""

import pandas
import pytest
from exams import saved
from tickets import QUESTIONS, TAGS, reader

import decidedly


def model_of(server):
    return decidedly.Model("systemone:test", base_url=server.url)


def test_evaluate_returns_what_the_command_prints(cli, serve):
    server = serve(reader)
    frame = pandas.DataFrame(
        {
            "text": ["tech glad!", "sales sad", "tech calm"],
            "team": ["sales"] * 3,
            "team_label": ["tech", "sales", "sales"],
            "urgent": [True, False, None],
            "mood": ["glad", "sad", "sad"],
        }
    )
    frame.to_csv("cases.csv", index=False)
    files = ["--questions", saved("q.json", QUESTIONS), "--cases", "cases.csv"]
    printed = cli("eval", "questions", *files, *server.flags, "--json").json
    for cases in (frame, "cases.csv"):
        result = decidedly.evaluate(cases, QUESTIONS, model=model_of(server))
        assert result.model_dump(mode="json") == printed
    assert (result.questions["team"].correct, result.overall.n) == (2, 8)
    assert str(result).splitlines()[1].split()[:5] == ["team", "2", "of", "3", "66.7%"]


def test_evaluate_raises_if_no_call_is_answered(serve):
    model = model_of(serve(lambda call: (400, {"detail": "Not today"})))
    with pytest.raises(decidedly.ModelError, match="Not today"):
        decidedly.evaluate([{"text": "late", "faults": ["late"]}], TAGS, model=model)

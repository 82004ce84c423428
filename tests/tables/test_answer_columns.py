"""The columns that `ask` adds for ranking, for every outcome, and for tags."""

import json

import pytest
from exams import saved
from tickets import TAGS, asking, reader, rows_of, tagger

import decidedly


def test_a_noul_ranks_by_yes_and_a_score_by_its_expected_level(cli, serve):
    rows = rows_of(cli(*asking("text\nsad\nglad!\n"), *serve(reader).flags).out)
    assert [row["urgent_probability"] for row in rows] == ["0.8", "0.9"]
    assert [row["urgent_yes"] for row in rows] == ["0.2", "0.9"]
    assert [row["mood_score"] for row in rows] == ["0.3", "1.7"]
    assert not any("_p_" in column for column in rows[0])


def test_every_probability_can_be_added_later_without_asking_again(cli, serve):
    server = serve(reader)
    command = [*asking("text\ntech calm\n"), *server.flags]
    cli(*command)
    [row] = rows_of(cli(*command, "--probabilities").out)
    assert {name: float(cell) for name, cell in row.items() if "_p_" in name} == pytest.approx(
        {
            "team_p_sales": 1 / 9,
            "team_p_tech": 8 / 9,
            "urgent_p_yes": 0.2,
            "urgent_p_no": 0.8,
            "mood_p_sad": 0.1,
            "mood_p_calm": 0.8,
            "mood_p_glad": 0.1,
        },
        abs=1e-4,
    )
    assert len(server.calls) == 1


def test_two_questions_may_not_fill_one_column(cli, serve):
    questions = {"a": {"type": "noul", "instructions": "A?"}}
    questions["a_p"] = {"type": "noul", "instructions": "B?"}
    command = asking("text\nx\n", questions=questions)
    assert cli(*command, *serve(reader).flags, "--probabilities").refuses("a_p_yes", "rename")


def test_tags_are_one_noul_each_and_one_answer(cli, serve):
    server = serve(tagger)
    command = asking("text\nrude and late\nfine\n", questions=TAGS)
    both, neither = rows_of(cli(*command, *server.flags, "--probabilities").out)
    assert both == {
        "text": "rude and late",
        "faults_answer": "late|rude",
        "faults_probability": "0.8",
        "faults_p_late": "0.9",
        "faults_p_broken": "0.2",
        "faults_p_rude": "0.9",
        "decidedly_error": "",
    }
    assert (neither["faults_answer"], neither["decidedly_error"]) == ("", "")
    asked = list(server.calls[0].body["questions"].values())
    assert [question["type"] for question in asked] == ["noul"] * 3
    assert asked[0]["instructions"].endswith('"late" apply? It came after the day.')


def test_tags_of_one_text(cli, serve):
    server = serve(tagger)
    command = ["ask", "broken, late", "--questions", saved("q.json", TAGS), *server.flags]
    assert cli(*command, "--json").json["answers"]["faults"]["value"] == ["late", "broken"]
    assert "late|broken" in cli(*command).out
    model = decidedly.Model(server.flags[1], base_url=server.flags[3])
    assert decidedly.ask("rude", TAGS, model=model).answers["faults"].value == ["rude"]


def test_a_row_may_bring_its_own_tags(cli, serve):
    table = json.dumps({"state": "late", "questions": TAGS})
    outcome = cli("ask", "--input", saved("in.jsonl", table), *serve(tagger).flags)
    assert outcome.json["faults_answer"] == "late"


@pytest.mark.parametrize(
    ("criteria", "cause"), [(["a|b", "c"], "a|b"), (["a", "a"], "twice"), ("a", "criteria")]
)
def test_bad_tags_are_refused(cli, criteria, cause):
    questions = saved("q.json", {"faults": {"type": "tags", "criteria": criteria}})
    assert cli("ask", "text", "--questions", questions).refuses("faults", cause)

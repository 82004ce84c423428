"""`ask` and `teach` learn from a table with no labels, but only where that can be trusted."""

import random
from functools import partial
from pathlib import Path

import pytest
from exams import saved
from topics import PARITY, TOPIC, TOPICS, knowing_topics, parity_of, rows_in, saved_table

import decidedly
from decidedly.hub.revisions import DEFAULT_ENCODER
from decidedly.teaching.selection.agreement import Agreement
from decidedly.teaching.unlabelled import policy

TEXTS = list(TOPICS)


@pytest.fixture(autouse=True)
def small_encoders_only(monkeypatch):
    monkeypatch.setattr("decidedly.models.versions.LARGE_ENCODER", DEFAULT_ENCODER)


@pytest.fixture
def server(serve):
    return serve(knowing_topics)


@pytest.fixture
def ask(cli, server):
    def run(*flags, texts=TEXTS, questions=None, output="out.csv"):
        files = ["--questions", saved("q.json", questions or {"topic": TOPIC})]
        files += ["--input", saved_table(texts), "--output", output]
        server.calls.clear()
        return cli("ask", *files, *server.flags, *flags)

    return run


def asked(server, name):
    return [call.body["state"] for call in server.calls if name in call.body["questions"]]


def test_a_topic_is_learned_and_what_no_text_shows_is_left_to_the_model(ask, server):
    outcome = ask("--learn", questions={"topic": TOPIC, "pile": PARITY})
    rows = rows_in("out.csv")
    assert outcome.status == 0
    assert [row["topic_answer"] for row in rows] == list(TOPICS.values())
    assert [row["pile_answer"] for row in rows] == list(map(parity_of, TEXTS))
    by_model = [row["text"] for row in rows if row["topic_by"] == "model"]
    assert sorted(by_model) == sorted(asked(server, "topic"))
    assert len(by_model) == 128
    assert {row["pile_by"] for row in rows} == {"model"}
    assert sorted(asked(server, "pile")) == sorted(TEXTS)
    assert "topic: a classifier answers in place of" in outcome.err
    assert "too few to trust it" in outcome.err
    assert "272 more texts to read" in outcome.err


def test_a_servers_answers_are_not_learned_from_unasked(ask, server, monkeypatch):
    monkeypatch.setattr(policy, "LEARN_ABOVE_TOKENS", 10)
    assert ask().status == 0
    assert len(server.calls) == len(TEXTS)
    assert "topic_by" not in rows_in("out.csv")[0]


def test_jevs_answers_are_never_learned_from_also_when_they_are_stored(ask, server, cli):
    server.reply = partial(knowing_topics, name="jev-1.14.0")
    assert ask("--max-requests", 350).status == 3
    assert "its replies name Jev" in ask("--learn").err
    assert {row["topic_by"] for row in rows_in("out.csv")} == {"model"}
    command = ["ask", "--questions", "q.json", "--input", "in.csv", "--model", "jev", "--learn"]
    assert cli(*command).refuses("--learn", "Jev")


def test_stopping_repeating_and_shuffling_change_no_answer(ask, server, cli):
    questions = {"topic": TOPIC, "pile": PARITY}
    ask("--learn", questions=questions)
    expected = rows_in("out.csv")
    cli("store", "clear")
    shuffled, requests = random.Random(0).sample(TEXTS, len(TEXTS)), 0
    for limit, status in ((40, 3), (150, 3), (1000, 0), (1, 0)):
        flags = ["--learn", "--max-requests", limit]
        assert ask(*flags, texts=shuffled, questions=questions, output="again.csv").status == status
        requests += len(server.calls)
    assert sorted(rows_in("again.csv"), key=lambda row: TEXTS.index(row["text"])) == expected
    assert requests == len(TEXTS)


def test_after_an_edit_the_models_answers_are_reused_and_the_learned_made_anew(ask, server):
    ask("--learn", texts=TEXTS[20:])
    before, paid = rows_in("out.csv"), set(asked(server, "topic"))
    ask("--learn")
    after = rows_in("out.csv")[20:]
    assert set(asked(server, "topic")) <= set(TEXTS[:20])
    assert [row for row in after if row["text"] in paid] == [
        row for row in before if row["text"] in paid
    ]
    assert after != before


def test_no_learn_asks_only_the_rows_that_were_learned_and_fresh_asks_anew(ask, server):
    ask("--learn")
    ask("--learn", "--fresh")
    assert len(server.calls) == 128
    ask("--no-learn")
    assert len(server.calls) == len(TEXTS) - 128


def test_a_row_that_cannot_be_learned_gets_the_models_answer_or_its_error(ask):
    assert ask("--learn", texts=[*TEXTS, "ᚠᚢᚦᚨᚱᚲ", "#N/A"]).status == 1
    *_, runes, damaged = rows_in("out.csv")
    assert (runes["topic_by"], bool(runes["topic_answer"])) == ("model", True)
    assert (damaged["topic_answer"], bool(damaged["decidedly_error"])) == ("", True)


def test_a_small_table_falls_back_to_the_model(ask):
    assert "too few different texts" in ask("--learn", texts=TEXTS[:12]).err
    assert {row["topic_by"] for row in rows_in("out.csv")} == {"model"}


def test_the_embedded_judge_is_spared_by_default_only_on_a_large_table(monkeypatch):
    answer = partial(decidedly.ask_many, questions={"topic": TOPIC}, model="local:small")
    assert "topic_by" not in answer(TEXTS[:2])[0]
    monkeypatch.setattr(policy, "LEARN_ABOVE_TOKENS", 1000)
    monkeypatch.setattr("decidedly.teaching.unlabelled.learner.JUDGED_ROWS", (20, 40))
    rows = answer(TEXTS)
    assert sum(row["topic_by"] == "learned" for row in rows) >= len(TEXTS) - 42
    assert sum(row["topic_answer"] == TOPICS[row["text"]] for row in rows) > 0.95 * len(TEXTS)


@pytest.mark.parametrize(
    ("agreement", "result"),
    [
        (Agreement(63, 64, 104, 128, 38.0), "passed"),
        (Agreement(57, 64, 96, 128, 32.0), "open"),
        (Agreement(24, 32, 40, 64, 16.0), "failed"),
        (Agreement(61, 64, 118, 128, 2.0), "open"),  # This judge hardly ever errs.
    ],
)
def test_a_classifier_must_agree_with_the_judge_where_that_is_sure(agreement, result):
    assert agreement.result == result


def test_teach_saves_what_was_learned_and_leaves_the_rest_untaught(cli, server):
    questions = saved("q.json", {"topic": TOPIC, "pile": PARITY})
    command = ["teach", "--questions", questions, "--input", saved_table(TEXTS), *server.flags]
    assert cli(*command, "--output", "taught.json").refuses("--learn")
    reports = cli(*command, "--output", "taught.json", "--learn", "--json").json["questions"]
    assert (bool(reports["topic"]["evidence"]), reports["pile"]["evidence"]) == (True, [])
    assert not any(text in Path("taught.json").read_text() for text in TEXTS)
    server.calls.clear()
    answers = decidedly.ask("Will it hail?", {"topic": TOPIC}, taught="taught.json").answers
    assert (answers["topic"].value, server.calls) == ("weather", [])


def test_an_encoder_alone_learns_from_names_or_from_one_label_each():
    labels = [{"text": text, "topic": topic} for text, topic in list(TOPICS.items())[::100]]
    for cases in (None, labels):
        teaching = decidedly.teach(
            cases, {"topic": TOPIC}, unlabelled=TEXTS, output="taught.json", model="embed"
        )
        assert teaching.questions["topic"].unlabelled == len(TEXTS)
        rows = decidedly.ask_many(TEXTS[::7], taught="taught.json")
        assert [row["topic_answer"] for row in rows] == list(TOPICS.values())[::7]


def test_a_fresh_run_that_is_stopped_early_leaves_no_stale_answer(ask, server):
    questions = {"topic": TOPIC, "urgent": {"type": "noul", "instructions": "Urgent?"}}
    ask("--learn", questions=questions)

    def changed(call):
        reply = knowing_topics(call)
        reply["answers"]["urgent"]["noul"] = 0.1
        return reply

    server.reply = changed
    assert ask("--learn", "--fresh", "--max-requests", 30, questions=questions).status == 3
    assert ask("--learn", questions=questions).status == 0
    assert {row["urgent_answer"] for row in rows_in("out.csv")} == {"no"}


def test_after_a_learned_run_nothing_is_left_and_resume_must_learn_too(ask):
    ask("--learn")
    assert ask("--learn", "--dry-run", "--json").json["requests"] == 0
    assert ask("--resume").refuses("topic_by")


@pytest.mark.parametrize("command", [["teach"], ["eval", "questions"]])
def test_a_users_own_file_is_not_replaced_by_a_taught_file_or_a_record(cli, command):
    cases = saved("cases.csv", "text,topic\nRain,weather\nJazz,music\n")
    files = ["--questions", saved("q.json", {"topic": TOPIC}), "--cases", cases, "--model", "embed"]
    mine = saved("mine.csv", "text\nMy own work\n")
    assert cli(*command, *files, "--output", mine).refuses("mine.csv", "would be lost")
    assert "My own work" in mine.read_text()
    assert [cli(*command, *files, "--output", "ours.json").status for _ in range(2)] == [0, 0]

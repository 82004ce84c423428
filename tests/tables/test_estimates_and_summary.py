"""A dry run says how long a table will take, and a run ends with what came out."""

import time

import pytest
from exams import saved
from picking import knowing
from tickets import QUESTIONS, asking, numbered, reader

from decidedly.cli.output import row_counter
from decidedly.engine.miniature import Miniature
from decidedly.hub import downloads
from decidedly.progress import quietly
from decidedly.protocol.questions import Noul, Request

OUT = ["--output", "out.csv"]
URGENT = {"urgent": QUESTIONS["urgent"]}


def planned_seconds(cli, *command):
    return cli(*command, "--dry-run", "--json").json["seconds"]


def test_a_servers_time_is_unknown_until_a_run_has_measured_it(cli, serve):
    command = [*asking(numbered(1006)), *serve(reader).flags, *OUT, "--rate-limit", 50]
    assert planned_seconds(cli, *command) is None
    cli(*command, "--max-requests", 6)
    assert planned_seconds(cli, *command) >= 1000 / 50


def test_jevs_time_is_modelled_within_its_rate_limit(cli):
    command = [*asking(numbered(400)), "--model", "jev"]
    assert planned_seconds(cli, *command) == 400 / 20
    assert planned_seconds(cli, *command, "--concurrency", 1) == pytest.approx(
        400 * 0.255, rel=0.01
    )


def test_a_local_models_time_is_estimated_without_its_weights(cli, monkeypatch):
    from decidedly.engine import building

    monkeypatch.setattr(building, "is_intact", lambda build: pytest.fail("the model was loaded"))
    outcome = cli(*asking(numbered(3), questions=URGENT), "--model", "local:small", "--dry-run")
    assert "· about " in outcome.out
    assert "$" not in outcome.out


def test_a_miniature_accounts_for_the_layers_that_it_skips(monkeypatch):
    miniature = Miniature("HuggingFaceTB/SmolLM2-135M-Instruct", quietly, think=False)
    miniature.warm_up(quietly)
    ticks = iter(range(1000))
    monkeypatch.setattr(time, "monotonic", lambda: next(ticks))  # so every pass takes one second
    request = Request(state="word " * 1024, questions={"long": Noul(instructions="Is it long?")})
    miniature.submit(request)()
    passes, rest = divmod(miniature.skipped_seconds, 30 - 1)
    assert (passes >= 1024 / 256, rest) == (True, 0)


def test_a_dry_run_goes_ahead_where_no_tokenizer_can_be_had(cli, monkeypatch):
    def offline(*arguments, **keywords):
        raise OSError("no network")

    monkeypatch.setattr(downloads, "hf_hub_download", offline)
    outcome = cli(*asking(numbered(3)), "--model", "local:some/model", "--dry-run", "--json")
    assert (outcome.json["requests"], outcome.json["seconds"]) == (3, None)
    assert "no network" in outcome.err


def test_the_time_left_goes_by_the_length_of_the_texts_still_to_ask(cli, serve, monkeypatch):
    from decidedly.tables import survey

    server = serve(reader)
    short, long = [f"{number:040}" for number in range(6)], "x" * 840
    cli(*asking("\n".join(["text", *short[:4]])), *server.flags)

    class Clock:
        monotonic = staticmethod(lambda: 10.0 * len(server.calls))

    monkeypatch.setattr(survey, "time", Clock)
    monkeypatch.setattr(row_counter, "_SECONDS_BETWEEN_LINES", 0)
    command = [*asking("\n".join(["text", *short, long])), *server.flags, *OUT, "--concurrency", 1]
    lines = cli(*command).err.splitlines()
    assert "Rows: 4 of 7" in lines  # the reused rows say nothing of the pace
    assert "Rows: 5 of 7, 1 min 0 s left" in lines


def test_a_run_ends_with_counts_by_answer_and_the_rows_in_doubt(cli, serve):
    questions = {name: QUESTIONS[name] for name in ("team", "urgent")}
    table = "text\ntech!\ntech\nsales\nneither\n"
    outcome = cli(*asking(table, questions=questions), *serve(reader).flags, *OUT, "--json")
    assert outcome.json["answers"] == {
        "team": {"tech": 2, "sales": 2},
        "urgent": {"no": 3, "yes": 1},
    }
    assert outcome.json["in_doubt"] == 1
    assert outcome.err.splitlines()[:3] == [
        "team: tech 2 · sales 2 (1 in doubt)",
        "urgent: no 3 · yes 1",
        "In doubt: 1 row with an answer that is under 70% likely.",
    ]


def test_tags_are_counted_one_by_one(cli, serve):
    tags = {"faults": {"type": "tags", "instructions": "Which?", "criteria": ["late", "rude"]}}
    outcome = cli(
        *asking("text\none!\ntwo\n", questions=tags), *serve(reader).flags, *OUT, "--json"
    )
    assert outcome.json["answers"] == {"faults": {"late": 1, "rude": 1, "(no tag)": 1}}


def test_picked_values_are_counted_and_not_shown(cli, serve):
    files = ["--input", saved("in.csv", "text\nTo Oslo\nStay home\n"), *OUT]
    outcome = cli("pick", "--field", "city", *files, *serve(knowing({"city": "Oslo"})).flags)
    assert "city: found 1 · not found 1" in outcome.err
    assert "Oslo" not in outcome.err


def test_a_local_run_speaks_of_no_dollars(cli):
    outcome = cli(*asking(numbered(1), questions=URGENT), "--model", "local:small")
    assert (outcome.status, "$" in outcome.err) == (0, False)

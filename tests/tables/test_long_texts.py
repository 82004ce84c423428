"""A text that is too long is found first, and is either not answered or marked as truncated."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from picking import knowing
from tickets import QUESTIONS, asking, reader, written

import decidedly
from decidedly.tables.truncating import start_and_end

OUT = ["--output", "out.csv"]
LONG = f"first {'filler ' * 2000}last"
TABLE = f"text\ntech one\n{LONG}\ntech two\n"


@pytest.fixture
def server(serve):
    return serve(reader)


@pytest.fixture
def command(server):
    return [*asking(TABLE), *server.flags, *OUT, "--max-context", 500]


def column(name):
    return [row[name] for row in written()]


def test_it_is_counted_in_a_dry_run_and_named_before_a_run(cli, server, command):
    planned = cli(*command, "--dry-run", "--json")
    assert (planned.json["too_long"], planned.json["requests"]) == (1, 2)
    assert cli(*command, "--dry-run", "--json", "--truncate").json["too_long"] == 0
    stopped = cli(*command, "--max-requests", 0)
    for outcome in (planned, stopped):
        assert "row 3 is too long" in outcome.err
        assert "--truncate" in outcome.err
    assert not server.calls


def test_truncating_asks_only_the_long_rows_and_marks_them(cli, server, command):
    assert cli(*command).status == 1
    assert [bool(error) for error in column("decidedly_error")] == [False, True, False]
    outcome = cli(*command, "--truncate", "--json")
    assert (outcome.status, outcome.json["truncated"], len(server.calls)) == (0, 1, 3)
    assert column("decidedly_truncated") == ["no", "yes", "no"]
    assert column("text")[1] == LONG
    words = server.calls[-1].body["state"].split()
    assert (words[0], words[-1]) == ("first", "last")
    assert set(words[1:-1]) == {"filler", "[...]"}
    assert 400 < len(words) < 600


def test_a_truncated_answer_is_never_reused_unmarked(cli, server, command):
    cli(*command, "--truncate")
    assert (cli(*command).status, column("team_answer")) == (1, ["tech", "", "tech"])
    assert (cli(*command, "--max-context", 9000).status, server.calls[-1].body["state"]) == (
        0,
        LONG,
    )


def test_a_limit_that_only_the_server_knows_is_found_by_trying(cli, serve):
    too_long = (413, {})
    server = serve(lambda call: too_long if len(call.body["state"]) > 9000 else reader(call))
    command = asking(TABLE, questions={"urgent": QUESTIONS["urgent"]})
    assert cli(*command, *server.flags, *OUT, "--truncate").status == 0
    assert column("decidedly_truncated") == ["no", "yes", "no"]


def test_pick_truncates_at_its_own_limit(cli, serve):
    Path("in.csv").write_text(f"text\n{'filler ' * 4000}to Oslo\n")
    command = ["pick", "--field", "city", "--input", "in.csv", *OUT]
    command += serve(knowing({"city": "Oslo"})).flags
    assert cli(*command, "--dry-run", "--json").json["too_long"] == 1
    assert cli(*command, "--truncate").status == 0
    assert (column("city_answer"), column("decidedly_truncated")) == (["Oslo"], ["yes"])


def test_ask_many_warns_and_truncates(server, caplog):
    model = decidedly.Model("systemone:test", server.url, max_context_tokens=500)
    rows = [{"title": "tech", "body": LONG}]
    [row] = decidedly.ask_many(rows, QUESTIONS, model=model, text_column=["title", "body"])
    assert (row["team_answer"], "`truncate`" in caplog.text) == (None, True)
    [row] = decidedly.ask_many(
        rows, QUESTIONS, model=model, text_column=["title", "body"], truncate=True
    )
    assert (row["team_answer"], row["decidedly_truncated"], row["body"]) == ("tech", "yes", LONG)


def test_a_local_model_counts_with_its_own_tokenizer(cli):
    # Each digit is a token here, and the model holds 8,192.
    table = f"text\n{'7' * 8300}\n{'filler ' * 1500}\n"
    command = [*asking(table, questions={"urgent": QUESTIONS["urgent"]}), "--model", "local:small"]
    assert "row 2 is too long" in cli(*command, "--max-requests", 0).err


@given(st.lists(st.integers(0, 10**9), min_size=40, max_size=200), st.integers(100, 400))
def test_no_number_is_cut_in_two(numbers, most_chars):
    words = list(map(str, numbers))
    kept = start_and_end(" ".join(words), most_chars)
    start, _, end = (part.split() for part in kept.partition("[...]"))
    assert (start, end) == (words[: len(start)], words[len(words) - len(end) :])
    assert len(kept) <= most_chars + len("\n[...]\n")


def test_a_long_list_keeps_its_first_and_last_items():
    state = {"id": 7, "messages": [f"message {number}" for number in range(1000)]}
    kept = start_and_end(state, 500)
    assert (kept["id"], kept["messages"][0], kept["messages"][-1]) == (
        7,
        "message 0",
        "message 999",
    )
    assert len(json.dumps(kept)) < 600

"""Tables as people save them come back whole, with the same answers."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from exams import saved
from hypothesis import given
from hypothesis import strategies as st
from tickets import ADDED, QUESTIONS, asking, reader, rows_of, written

CLEAN = 'id,text\n007,"tech, now!\nplease"\n08,sales é\n'


def test_only_columns_are_added(cli, serve):
    table = '\ufeff;Text;note;note\r\n007;"tech;\r\n!";=1+1; a \r\n;;;\r\n1,5;sales\r\n'
    assert cli(*asking(table), *serve(reader).flags).out == (
        f"\ufeff;Text;note;note;{';'.join(ADDED)};decidedly_error\r\n"
        '007;"tech;\r\n!";=1+1; a ;tech;0,8889;yes;0,9;0,9;sad;0,3333;1,0;\r\n'
        "1,5;sales;;;sales;0,8889;no;0,8;0,2;sad;0,3333;1,0;\r\n"
    )


@pytest.mark.parametrize(
    "table",
    [
        CLEAN.replace("\n", "\r\n"),
        "\n\n" + CLEAN.replace("\n08", "\n\n,\n08") + "\n ,\n",
        CLEAN.replace("id,text", " ID , TEXT "),
        "Tickets of March\n" + CLEAN,
        "Tickets,\nExported,today\n,\n" + CLEAN,
        'sep=;\nid;text\n007;"tech, now!\nplease"\n08;sales é',
        'id\ttext\n007\t"tech, now!\nplease"\n08\tsales é\n',
        'id|text\n007|"tech, now!\nplease"\n08|sales é\n',
        'review\n"tech, now!\nplease"\nsales é\n',
        '{"text": "tech, now!\\nplease"}\r\n\r\n{"text": "sales é"}',
        '[{"text": "tech, now!\\nplease"},\n {"text": "sales é"}]',
    ],
)
def test_a_table_is_read_however_it_was_saved(cli, serve, table):
    server = serve(reader)
    assert cli(*asking(table), *server.flags, "--concurrency", 1).status == 0
    assert [call.body["state"] for call in server.calls] == ["tech, now!\nplease", "sales é"]


@pytest.mark.parametrize(
    ("table", "states"),
    [
        ('id\ttext\n1\t"Great" film\n2\ta 5" nail\n', ['"Great" film', 'a 5" nail']),
        ("review\nYes, well\nNo, never\n", ["Yes, well", "No, never"]),
        ("text\na;b\nc,d\n", ["a;b", "c,d"]),
    ],
)
def test_unquoted_cells_stay_whole(cli, serve, table, states):
    server = serve(reader)
    cli(*asking(table), *server.flags, "--concurrency", 1)
    assert [call.body["state"] for call in server.calls] == states


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("id,body\n1,text\n", ["no column 'text'", "'body'", "--text-column"]),
        ("Title\nid,body\n1,a\n2,b\n", ["no column 'text'", "'body'"]),
        ("text,Text\na,b\n", ["ambiguous"]),
        ("id,text\n1,a\n2,b,c\n", ["row 3", "quotes"]),
        ('id,text\n1,a\n2,"b\n3,c\n', ["row 3", "not closed"]),
        ("text,team_answer\na,b\n", ["already", "team_answer"]),
        ('{"text": "a"}\n[1]\n', ["line 2", "object"]),
        ('{"text": "a"}\n{"text": "b"\n', ["line 2", "JSON"]),
        ('{"state": "a", "questions": {"q": {}}}', ["line 1", "'q'"]),
        ("text\na\ncafé\n".encode("cp1252"), ["line 3", "UTF-8"]),
        ("text\na\n".encode("utf-16"), ["UTF-8"]),
        (b"PK\x03\x04\x14\x00", [".xlsx", "CSV"]),
        ("\n", ["empty"]),
    ],
)
def test_a_table_that_cannot_be_read_is_refused_before_any_request(cli, serve, table, words):
    server = serve(reader)
    assert cli(*asking(table), *server.flags).refuses("in.csv", *words)
    assert not server.calls


@pytest.mark.parametrize(("text", "cause"), [("te\0\0", "NUL"), ("#N/A", "#N/A")])
def test_a_damaged_text_spoils_only_its_row(cli, serve, text, cause):
    outcome = cli(*asking(f"text,note\n{text},a\nsales,\0\n"), *serve(reader).flags)
    damaged, whole = rows_of(outcome.out)
    assert (outcome.status, damaged["team_answer"], whole["team_answer"]) == (1, "", "sales")
    assert cause in damaged["decidedly_error"]


@pytest.mark.parametrize(
    "command",
    [
        ["ask", "--yes-no", "urgent=So?", "--input"],
        ["pick", "--field", "city", "--input"],
        ["title", "--input"],
        ["eval", "questions", "--yes-no", "urgent=So?", "--cases"],
        ["eval", "answers", "--questions"],
        ["teach", "--yes-no", "urgent=So?", "--output", "taught.json", "--cases"],
        ["teach", "--yes-no", "urgent=So?", "--suggest", "1", "--input"],
    ],
    ids=" ".join,
)
def test_every_command_passes_the_layout_flags_to_the_reader(cli, serve, command):
    Path("in.csv").write_bytes("text^urgent\ncafé^yes\n".encode("cp1252"))
    flags = ["--encoding", "cp1252", "--separator", "^", "--header-row", "5"]
    assert cli(*command, "in.csv", *flags, *serve(reader).flags).refuses("nothing in row 5")


def test_several_text_columns_form_an_object(cli, serve):
    server = serve(reader)
    columns = ["--text-column", "subject", "--text-column", "BODY"]
    cli(*asking("subject,body,x\nHi,tech,1\n"), *columns, *server.flags)
    assert server.calls[0].body["state"] == {"subject": "Hi", "body": "tech"}


def test_what_we_write_into_a_csv_is_no_formula(cli, serve):
    questions = {"=q": {"type": "choice", "criteria": ["@a", "-1"]}}
    table = '{"text": "@a", "+k": "=1+1", "n": -2}\n{"text": "-1", "n": [1]}\n'
    cli(*asking(table, "in.jsonl", questions), *serve(reader).flags, "--output", "out.csv")
    assert [list(row.values())[:4] for row in written()] == [
        ["'@a", "'=1+1", "-2", "'@a"],
        ["-1", "", "[1]", "-1"],
    ]
    assert list(written()[0])[:4] == ["text", "'+k", "n", "'=q_answer"]


def test_a_row_may_bring_its_own_questions(cli, serve):
    lines = [
        {"id": n, "state": "tech!", "questions": {n: QUESTIONS[n]}} for n in ("team", "urgent")
    ]
    table = saved("in.jsonl", "\n".join(map(json.dumps, lines)))
    out = cli("ask", "--input", table, *serve(reader).flags).out
    rows = [json.loads(line) for line in out.splitlines()]
    assert [(row["team_answer"], row["urgent_answer"]) for row in rows] == [
        ("tech", None),
        (None, "yes"),
    ]


def test_commands_chain_through_pipes(serve):
    def piped(table, *arguments):
        command = [sys.executable, "-m", "decidedly", *arguments, "--input", "-", *server.flags]
        return subprocess.run(command, input=table, capture_output=True, timeout=60).stdout

    server = serve(reader)
    menu = saved("menu.json", {"team": ["sales", "tech"]})
    first = piped("n,text\n1,tech é!\n2,\n".encode(), "ask", "--yes-no", "urgent=So?")
    good, blank = rows_of(piped(first, "choose", "--options", menu).decode())
    assert (good["text"], good["urgent_answer"], good["team_answer"]) == ("tech é!", "yes", "tech")
    assert blank["decidedly_error"] == "The text is blank."


def test_any_cells_pass_through(cli, serve):
    flags = serve(reader).flags
    cell = st.text(st.sampled_from('a0 ,;\t"\r\n=é\u2028'), max_size=6)

    @given(st.lists(st.tuples(cell, cell), min_size=1, max_size=5), st.sampled_from(",;\t"))
    def passes(pairs, separator):
        rows, file = [[a, "tech", b] for a, b in pairs], io.StringIO()
        csv.writer(file, delimiter=separator).writerows([["a", "text", "b"], *rows])
        out = cli(*asking(file.getvalue()), *flags).out
        assert [list(row.values())[:3] for row in rows_of(out, delimiter=separator)] == rows

    passes()

"""Input that could pass for something else is read as it was meant, or refused by name."""

import json

import pytest
import yaml
from exams import literal, saved
from hypothesis import given
from hypothesis import strategies as st
from paths import SAMPLES
from tickets import QUESTIONS, reader

from decidedly.files.yaml_values import yaml_value
from decidedly.tables.word_lists import with_vocabulary

# Commands that end where the name of the file to read goes.
CONTRAST = ["contrast"]
MENU = ["choose", "x", "--options"]
CASES = ["eval", "choices", "--options", SAMPLES / "menu-v1.yaml", "--cases"]
ASK = ["ask", "x", "--questions"]
LABELS = ["eval", "questions", "--yes-no", "urgent=Is it?", "--cases"]
BATCH = ["pick", "--field", "city", "--batch"]
RECORD = ["report"]


@pytest.fixture
def read(cli, serve):
    def run(command, name, content):
        flags = [] if command in (CONTRAST, RECORD) else server.flags
        outcome = cli(*command, saved(name, content), *flags)
        assert not server.calls
        return outcome

    server = serve(literal)
    return run


def lines(*rows):
    return "\n".join(map(json.dumps, rows))


@pytest.mark.parametrize(
    "command",
    [CONTRAST, MENU, CASES, ASK, LABELS, BATCH, RECORD, ["eval", "answers", "--questions"]],
)
def test_a_repeated_key_is_refused(read, command):
    text = '{"inks": {"b": "{\\"a\\":", "a": "#000", "\\u0061": "#fff"}, "grounds": ["#000"]}'
    assert read(command, "f.json", text).refuses("f.json, line 1", "'a' is given twice")


@pytest.mark.parametrize(
    ("command", "name", "content", "words"),
    [
        (CONTRAST, "f.json", {"Inks": ["#000"], "grounds": ["#fff"]}, "'Inks'"),
        (CASES, "f.json", [{"id": "a", "intent": "x", "expect": {}, "Group": "g"}], "'Group'"),
        (ASK, "f.json", {"q": QUESTIONS["urgent"] | {"Criteria": {}}}, "'Criteria'"),
        (ASK, "f.yaml", "q: {type: noul, criteria: {ture: a}}", "'ture' is not a side"),
        (ASK, "f.yaml", "q: {type: noul, criteria: {yes: a, true: b}}", "one side twice"),
        (ASK, "f.yaml", "q: {type: choice, question: Which, criteria: [a]}", "'question'"),
        (ASK, "f.yaml", "q:\n\ttype: noul", "not tabs"),
        (ASK, "f.yaml", "q:\n  type:\xa0noul\n  instructions: So?", "no-break space"),
        (ASK, "f.json", "```json\n{}\n```", "code fence"),
        (ASK, "f.json", "// mine\n{}", "a comment"),
        (MENU, "f.json", '{"a": ["x"],\n}', "comma"),
        (BATCH, "f.jsonl", {"text": "x", "field": ["date"]}, "'field'"),
        (BATCH, "f.jsonl", {"text": "x", "ID": 1}, "'ID'"),
        (BATCH, "f.jsonl", {"text": "x", "ifelds": []}, "'ifelds'"),
        (BATCH, "f.jsonl", {"text": "x", "fields": ["a=from", "a=to"]}, "'a' is given twice"),
        (LABELS, "f.jsonl", {"text": "x", "urgent": True, "Questions": QUESTIONS}, "'Questions'"),
        (LABELS, "f.jsonl", lines({"text": "x", "urgent": 1}, {"Urgent": 1}), "line 2"),
        (LABELS, "f.jsonl", lines({"state": "x", "labels": {}}, {"lables": {}}), "'lables'"),
        (["eval", "answers", "--questions"], "f.csv", "answers\nParis", "no column 'question'"),
        (RECORD, "f.json", {"format": "decidedly-record", "version": "1"}, "must be the number 1"),
    ],
)
def test_a_slip_is_named(read, command, name, content, words):
    assert read(command, name, content).refuses(name, words)


def test_other_keys_are_allowed_even_if_they_look_alike(cli, serve):
    rows = lines({"text": "x", "urgent": True, "urgency": 3}, {"text": "y", "urgency": 1})
    flags = serve(reader).flags
    assert cli(*ASK, saved("q.json", {"q": QUESTIONS["urgent"] | {"note": 1}}), *flags).status == 0
    result = cli(*LABELS, saved("f.jsonl", rows), *flags, "--json").json
    assert result["questions"]["urgent"]["n"] == 1


@pytest.mark.parametrize("key", ["uid", "_id", "idx", "yields", "group_id", "subgroup", "error_id"])
def test_a_key_that_only_holds_a_known_one_is_no_slip(cli, serve, key):
    flags = serve(literal).flags
    assert cli(*BATCH, saved("b.jsonl", {"text": "x", key: 1}), *flags).status == 0
    cases = saved("c.json", [{"id": "a", "intent": "x", "expect": {"size": ["s"]}, key: 1}])
    record = saved("r.json", {"rows": [{"id": "a", "decision": {"size": "s"}, key: 1}]})
    files = ["--cases", cases, "--options", saved("m.json", {"size": ["s"]}), "--input", record]
    assert cli("eval", "choices", *files, "--json").json["explicit"]["passed"] == 1


@pytest.mark.parametrize("command", [CONTRAST, MENU, CASES, ASK])
@pytest.mark.parametrize("depth", [4, 30])
def test_nested_aliases_get_one_short_line(read, command, depth):
    nest = "".join(f", &a{n + 1} [{f'*a{n}, ' * 9}]" for n in range(depth))
    outcome = read(command, "f.yaml", f"inks: [[&a0 x{nest}]]\ngrounds: ['#000']")
    assert outcome.refuses("f.yaml", "aliases add" if depth == 30 else "")
    assert len(outcome.err) < 300


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers(-999, 999) | st.text("ab <&*:#'\n\u00e9"),
        lambda inner: st.lists(inner) | st.dictionaries(st.text("ab<"), inner),
    )
)
def test_yaml_reads_back_as_it_was_written(value):
    assert yaml_value(yaml.safe_dump([value, value])) == [value, value]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# my pets\ncat\n  # and more\ndog", "cat dog"),
        ("cat,120\ndog,7\n", "cat dog"),
        ("word\tcount\n# pets\ncat\t1,200\ndog\t7\n\n", "cat dog"),
        ("  120 cat\n    7 dog", "cat dog"),
        ("My list\n\nRank;Word;Note\n1;cat;a pet\nn/a;dog;\n", "cat dog"),
        ("```csv\ncount,word\n1.2E+03,cat\n7,dog\n```", "cat dog"),
        ("word,count,rank\nsay,tell", "word count rank say tell"),
        ("cat,120\ndog", "cat 120 dog"),
        ("cat (12)\ndog (3)", "cat dog"),
        ("cat\t-3.2\ndog\t-4", "cat dog"),
        ("1. cat\n2. dog", "cat dog"),
        ("the answer is 42", "the answer is 42"),
        ("1 2 go", "1 2 go"),
        ("# tags\n#cat\n#dog", "#cat #dog"),
        ("C#\nF#", "C# F#"),
        ("1,2,3", "1,2,3"),
    ],
)
def test_a_vocabulary_drops_comments_and_counts(text, words):
    assert with_vocabulary({"vocab": saved("v.txt", text)})["vocab"] == tuple(words.split())

"""The Table view's form for questions, what its changes do to labels, and its files."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from page_table import many_rows

from decidedly.models.model import Model
from decidedly.tables.table import TableFile
from decidedly.tasks.ask.question_set import parse_questions
from decidedly.web.page_models import PageModels
from decidedly.web.table import changes
from decidedly.web.table.downloads import DOWNLOADS
from decidedly.web.table.forms import QuestionForm, parse_forms
from decidedly.web.table.questions import as_written, question_key
from decidedly.web.table.random_rows import shuffled_rows
from decidedly.web.table.service import TableService, parse_questions_file
from decidedly.web.table.view import describe_form

ODD_TEXT = st.text("ab=, \n:#'é1", min_size=1, max_size=8).filter(str.strip)
ODD_WORDS = st.sampled_from(["no", "007", "1e3", "null", "1.0", "2024-01-01", "0o7", "~", "=x"])
CONTENT = ODD_TEXT | st.dictionaries(ODD_TEXT, ODD_TEXT, min_size=1, max_size=2)
NAMES = ODD_TEXT | ODD_WORDS
CRITERIA = {
    "choice": st.dictionaries(NAMES, st.none() | CONTENT, min_size=1, max_size=4),
    "tags": st.dictionaries(NAMES, st.none() | CONTENT, min_size=1, max_size=4),
    "score": st.lists(NAMES, min_size=2, max_size=4, unique=True),
    "noul": st.none() | st.fixed_dictionaries({"true": CONTENT}),
}
QUESTION = st.one_of(
    st.fixed_dictionaries({"type": st.just(kind), "instructions": CONTENT, "criteria": criteria})
    for kind, criteria in CRITERIA.items()
)


@pytest.fixture
def tables(tmp_path, monkeypatch):
    monkeypatch.setenv("DECIDEDLY_DATA", str(tmp_path / "data"))
    return TableService(PageModels.of(["local:small"], Model()))


def update(tables, opened, change):
    return tables.update(opened.id, None, change)


def edit(tables, opened, *forms):
    change = changes.SettingsChange(questions=forms)
    return update(tables, opened, lambda snapshot: changes.with_settings(snapshot, change)[0])


def choice(name, options, previous_name=None):
    return QuestionForm(
        name=name, type="choice", instructions="?", options=options, previous_name=previous_name
    )


def set_label(tables, opened, name, row, label):
    def change(snapshot):
        key = question_key(snapshot.document.questions[name])
        given = changes.LabelChange(question=name, key=key, row=row, label=label)
        return changes.with_label(snapshot.document, given)

    return update(tables, opened, change)


@given(question=QUESTION)
def test_a_question_passes_unchanged_through_the_form_the_store_and_its_file(tables, question):
    asked = parse_questions({"odd": question})
    [written] = as_written(asked).values()
    form = {key: value for key, value in describe_form("odd", written).items() if key != "key"}
    opened = tables.add_sample()
    assert edit(tables, opened, QuestionForm(**form)).asked == asked
    assert edit(tables, opened, QuestionForm.of("odd", written)).asked == asked
    file = DOWNLOADS["questions"](tables.snapshot(opened.id))
    assert parse_questions_file(file.content.decode(), file.name_ending) == asked


def test_only_a_sign_between_spaces_starts_a_description():
    [question] = parse_forms([choice("size", "<=100\n>=101 = a lot, x=1\na=b")], {}).values()
    assert question.criteria == {"<=100": None, ">=101": "a lot, x=1", "a=b": None}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("Sales\nBILLING = Money\ntech", ["BILLING", "Sales", "tech"]),
        ("tech\nsales\npayments = Money", ["payments", "sales", "tech"]),
        ("billing\nshop\ntech", ["billing", "shop", "tech"]),
        ("legal = Law\nsales\ntech", [None, "sales", "tech"]),
        ("billing\nshop\nstall\ntech", ["billing", None, "tech"]),
        ("x\ny\nz", [None, None, None]),
    ],
)
def test_labels_follow_an_option_only_where_it_was_plainly_renamed(tables, options, expected):
    opened = tables.add(TableFile("t.csv", b"text,team\na,billing\nb,\nc,tech\n"))
    original = choice("team", "billing = Money\nsales\ntech", "team")
    edit(tables, opened, original)
    set_label(tables, opened, "team", 1, "sales")
    labels = edit(tables, opened, choice("team", options, "team")).labels["team"].by_row
    assert [labels.get(row) for row in range(3)] == expected
    restored = edit(tables, opened, original).labels["team"].by_row
    assert list(restored.values()) == ["billing", "sales", "tech"]


def test_a_removed_question_takes_its_labels_with_it_and_brings_them_back(tables):
    opened = tables.add(TableFile("t.csv", b"text\na\n"))
    edit(tables, opened, choice("flag", "a, b"))
    set_label(tables, opened, "flag", 0, "b")
    assert edit(tables, opened, choice("flag", "b, c")).labels["flag"].by_row == {}
    assert edit(tables, opened, choice("again", "a, b")).labels["again"].by_row == {0: "b"}


def test_labelling_the_hard_rows_adds_next_to_none_to_the_random_ones(tables):
    opened = tables.add(TableFile("t.csv", many_rows(1000).encode()))
    edit(tables, opened, choice("colour", "red, blue"))
    random, hard = shuffled_rows(1000)[:50], range(0, 1000, 10)
    labels = {"labels": {"colour": dict.fromkeys([*random, *hard], "red")}}
    snapshot = update(tables, opened, lambda old: old.document.model_copy(update=labels))
    assert set(random) <= snapshot.random_rows["colour"] <= set(shuffled_rows(1000)[:56])


def test_json_rows_bring_their_questions_and_labels_and_leave_with_the_new_ones(tables):
    questions = {"mood": {"type": "score", "instructions": "How?", "criteria": ["low", "high"]}}
    rows = [{"state": {"n": n}, "questions": questions, "labels": {"mood": n}} for n in (0, 1)]
    opened = tables.add(TableFile("cases.jsonl", "\n".join(map(json.dumps, rows)).encode()))
    snapshot = set_label(tables, opened, "mood", 0, "high")
    labels, table = DOWNLOADS["labels"](snapshot), DOWNLOADS["table"](snapshot)
    assert list(map(json.loads, labels.content.splitlines())) == [
        {"text": {"n": n}, "mood": "high", "decidedly_drawn": "random"} for n in (0, 1)
    ]
    reopened = tables.snapshot(tables.add(TableFile(*table)).id)
    assert reopened.labels["mood"].by_row == {0: "high", 1: "high"}
    assert DOWNLOADS["table"](reopened) == table

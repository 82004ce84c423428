"""The Table view's form for questions, and the files that leave it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decidedly.models.model import Model
from decidedly.tasks.ask.question_set import parse_questions
from decidedly.web.page_models import PageModels
from decidedly.web.table import changes
from decidedly.web.table.downloads import DOWNLOADS
from decidedly.web.table.forms import QuestionForm, parse_forms
from decidedly.web.table.service import TableService, parse_questions_file

ODD_TEXT = st.text("ab=, \n:#'é1", min_size=1, max_size=8).filter(str.strip)
ODD_WORDS = st.sampled_from(["no", "007", "1e3", "null", "1.0", "2024-01-01", "0o7", "~", "=x"])
CONTENT = ODD_TEXT | st.dictionaries(ODD_TEXT, ODD_TEXT, min_size=1, max_size=2)
NAMES = ODD_TEXT | ODD_WORDS
CRITERIA = {
    "choice": st.dictionaries(NAMES, st.none() | CONTENT, min_size=1, max_size=4),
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


def update(tables, folder, change):
    return tables.update(folder.id, tables.snapshot(folder.id).setup, change)


@given(question=QUESTION)
def test_a_question_passes_unchanged_through_the_form_the_store_and_its_file(tables, question):
    asked = parse_questions({"odd": question})
    assert parse_forms([QuestionForm.of("odd", asked["odd"])], asked) == asked
    folder = tables.add_sample()
    update(tables, folder, lambda old: changes.with_questions(old.document, old.table, asked))
    file = DOWNLOADS["questions"](tables.snapshot(folder.id))
    assert parse_questions_file(file.text, file.name_ending) == asked


def test_json_rows_bring_their_questions_and_labels_and_leave_with_the_new_ones(tables):
    questions = {"mood": {"type": "score", "instructions": "How?", "criteria": ["low", "high"]}}
    rows = [{"state": {"n": n}, "questions": questions, "labels": {"mood": n}} for n in (0, 1)]
    folder = tables.add("cases.jsonl", "\n".join(map(json.dumps, rows)).encode())
    label = changes.LabelChange(question="mood", row=0, label="high")
    snapshot = update(tables, folder, lambda old: changes.with_label(old.document, label))
    labels, table = DOWNLOADS["labels"](snapshot), DOWNLOADS["table"](snapshot)
    assert list(map(json.loads, labels.text.splitlines())) == [
        {"text": {"n": 0}, "mood": "high"},
        {"text": {"n": 1}, "mood": "high"},
    ]
    reopened = tables.snapshot(tables.add(table.name_ending, table.text.encode()).id)
    assert reopened.labels["mood"].by_row == {0: "high", 1: "high"}
    assert DOWNLOADS["table"](reopened) == table

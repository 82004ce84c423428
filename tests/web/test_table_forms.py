"""The Table view's form for questions, and the files that leave it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decidedly.errors import ModelError
from decidedly.models.resolving import resolve
from decidedly.running.budget import LimitError
from decidedly.tasks.ask.question_set import parse_questions
from decidedly.web.offer import PageModels
from decidedly.web.table import changes
from decidedly.web.table.desk import Desk, questions_of
from decidedly.web.table.downloads import DOWNLOADS
from decidedly.web.table.forms import Form, questions_in
from decidedly.web.table.wording import in_page_words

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
def desk(tmp_path, monkeypatch):
    monkeypatch.setenv("DECIDEDLY_DATA", str(tmp_path / "data"))
    return Desk(PageModels({"local:small": resolve("local:small")}, "local:small", "local:small"))


def changed(desk, folder, change):
    return desk.change(folder.id, desk.sheet(folder.id).setup, change)


@given(question=QUESTION)
def test_a_question_passes_unchanged_through_the_form_the_store_and_its_file(desk, question):
    asked = parse_questions({"it": question})
    assert questions_in([Form.of("it", asked["it"])], asked) == asked
    folder = desk.add_sample()
    changed(desk, folder, lambda sheet: changes.with_questions(sheet.work, sheet.table, asked))
    file = DOWNLOADS["questions"](desk.sheet(folder.id))
    assert questions_of(file.text, file.ending) == asked


def test_json_rows_bring_their_questions_and_labels_and_leave_with_the_new_ones(desk):
    questions = {"mood": {"type": "score", "instructions": "How?", "criteria": ["low", "high"]}}
    rows = [{"state": {"n": n}, "questions": questions, "labels": {"mood": n}} for n in (0, 1)]
    folder = desk.add("cases.jsonl", "\n".join(map(json.dumps, rows)).encode())
    label = changes.Label(question="mood", row=0, label="high")
    sheet = changed(desk, folder, lambda it: changes.with_label(it.work, label))
    labels, table = DOWNLOADS["labels"](sheet), DOWNLOADS["table"](sheet)
    assert list(map(json.loads, labels.text.splitlines())) == [
        {"text": {"n": 0}, "mood": "high"},
        {"text": {"n": 1}, "mood": "high"},
    ]
    again = desk.sheet(desk.add(table.ending, table.text.encode()).id)
    assert again.labels["mood"].by_row == {0: "high", 1: "high"}
    assert DOWNLOADS["table"](again) == table


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (ModelError("No answer in 2.5 s; raise --timeout."), "No answer in 2.5 s."),
        (ModelError("It said no. If it has caps, state them with --max-options."), "It said no."),
        (ModelError("Busy (429); wait, or lower --rate-limit."), "Busy (429)."),
        (ModelError("Not here. Use --model jev. That is all."), "Not here. That is all."),
        (
            LimitError("max_cost"),
            "One run's limit on cost was reached. What is done is kept; run again to go on.",
        ),
    ],
)
def test_advice_on_flags_is_left_out(error, words):
    assert in_page_words(error) == words

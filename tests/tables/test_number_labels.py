"""A label that is a number means the level of that name, and an index only if there is none."""

import json

import pytest

from decidedly.errors import InputError
from decidedly.tables.cases import TextColumns, labelled_cases
from decidedly.tables.reading import read_table
from decidedly.tables.table import TableFile
from decidedly.tasks.ask.question_set import parse_questions

STARS = [1, 2, 3, 4, 5]


def label_in(row, levels):
    questions = parse_questions({"q": {"type": "score", "instructions": "?", "criteria": levels}})
    table = read_table(TableFile("cases.jsonl", json.dumps(row).encode()))
    [case] = labelled_cases(table, TextColumns(table), questions)
    return case.labels["q"]


@pytest.mark.parametrize("label", [4, 4.0, "4", "4.0", "4,0"])
def test_a_number_means_the_level_of_that_name(label):
    assert label_in({"text": "Good", "q": label}, STARS) == "4"
    assert label_in({"state": "Good", "labels": {"q": label}}, STARS) == "4"


def test_a_number_that_names_no_level_is_an_index_only_in_a_labels_object():
    assert label_in({"state": "Good", "labels": {"q": 1}}, ["bad", "good"]) == "good"
    with pytest.raises(InputError, match="not a label"):
        label_in({"text": "Good", "q": 1}, ["bad", "good"])

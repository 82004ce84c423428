"""Evaluating and teaching tags."""

import json

import pytest
from exams import saved
from tickets import TAGS, rows_of, tagger

# The scripted model gives exactly the tags that a text names.
CASES = "text,faults\nlate and rude,{both}\nbroken,late\nfine,{none}\nrude,rude\n"


def evaluating(cases, name="cases.csv"):
    return [
        "eval",
        "questions",
        "--questions",
        saved("q.json", TAGS),
        "--cases",
        saved(name, cases),
    ]


@pytest.mark.parametrize(
    ("both", "none"),
    [
        ("late|rude", ""),
        ("RUDE | Late", "none"),
        ('"late, rude"', "-"),
        ("\"['late', 'rude']\"", "[]"),
    ],
)
def test_tags_are_scored_by_row_and_by_tag_however_they_are_typed(cli, serve, both, none):
    command = evaluating(CASES.format(both=both, none=none))
    figures = cli(*command, *serve(tagger).flags, "--json").json["questions"]["faults"]
    assert (figures["n"], figures["correct"]) == (4, 3)
    assert (figures["precision"], figures["recall"]) == (0.75, 0.75)
    by_tag = {tag: of_tag["correct"] for tag, of_tag in figures["tags"].items()}
    assert by_tag == {"late": 3, "broken": 3, "rude": 4}


def test_a_record_of_tags_is_printed_and_reported(cli, serve):
    command = evaluating(CASES.format(both="late|rude", none="none"))
    assert "rows with it" in cli(*command, *serve(tagger).flags, "--output", "run.json").out
    assert cli("report", "run.json", "--html", "report.html").status == 0


def test_an_empty_cell_is_no_label_once_another_says_none(cli, serve):
    command = evaluating(CASES.format(both="", none="none"))
    assert cli(*command, *serve(tagger).flags, "--json").json["questions"]["faults"]["n"] == 3


def test_json_rows_list_their_tags(cli, serve):
    rows = [{"state": "late", "labels": {"faults": tags}} for tags in (["late"], [], None)]
    command = evaluating("\n".join(map(json.dumps, rows)), "cases.jsonl")
    figures = cli(*command, *serve(tagger).flags, "--json").json["questions"]["faults"]
    assert (figures["n"], figures["correct"]) == (2, 1)


def test_doubtful_tag_labels_are_refused(cli, serve):
    flags = serve(tagger).flags
    assert cli(*evaluating("text,faults\na,late|rdue\n"), *flags).refuses("row 2", "'rdue'")
    half_labelled = "text,faults\na,late\n" + "b,\n" * 30
    assert cli(*evaluating(half_labelled), *flags).refuses("no label yet", "none")


def test_tags_are_taught_and_then_answered_from_the_file_alone(cli):
    sentences = {"late": "It took weeks to arrive.", "broken": "The glass was cracked."}
    sentences["rude"] = "The driver swore at me."
    groups = [["late"], ["broken"], ["rude"], ["late", "rude"], ["late", "broken"], []]
    openings = ["About my lamp.", "Hello there.", "Order of vases.", "Dear shop.", "One remark."]
    cases = "text,faults\n" + "".join(
        f"{opening} {' '.join(sentences[tag] for tag in tags)},{'|'.join(tags) or 'none'}\n"
        for opening in openings
        for tags in groups
    )
    files = evaluating(cases)[2:]
    assert cli("teach", *files, "--model", "embed", "--output", "taught.json").status == 0
    table = saved("new.csv", f"text\n{sentences['broken']} {sentences['rude']}\n")
    [row] = rows_of(cli("ask", "--input", table, "--taught", "taught.json").out)
    assert row["faults_answer"] == "broken|rude"

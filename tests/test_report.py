import csv
import json
import shutil
from pathlib import Path

import pytest
from exams import SAMPLES, exam, literal, numbered_cases, saved
from markdown_it import MarkdownIt

RECORDS = [SAMPLES / f"record-{suite}-v1.json" for suite in ("choices", "wic", "answers")]
HOSTILE = "=1+1 | <img src=x onerror=alert(1)> **b** [l](http://x) $\\frac$ \x1b\ud800"


@pytest.fixture
def hostile():
    """A record with that text wherever a user or a model can put text."""
    record = json.loads(RECORDS[2].read_text())
    for row in record["rows"]:
        row |= dict.fromkeys(["model", "question", "text"], HOSTILE[:-1])
    record["settings"]["judge"] = HOSTILE
    return saved("hostile.json", record)


@pytest.mark.parametrize(
    ("suite", "figure"), [("choices", "3/4"), ("wic", "3/4"), ("answers", "1/2")]
)
def test_each_stored_sample_still_scores(cli, suite, figure):
    outcome = cli("eval", suite, "--input", SAMPLES / f"record-{suite}-v1.json")
    assert outcome.status == 0
    assert figure in outcome.out


def test_the_page_stands_alone_filters_misses_and_keeps_text_as_text(cli, hostile):
    sync_api = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    assert cli("report", *RECORDS, hostile, "--html", "report.html").status == 0
    with sync_api.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(Path("report.html").resolve().as_uri())
        assert len(requested) == 1
        assert page.locator("img, script, a").count() == 0
        assert "<img src=x" in page.inner_text("body")
        assert page.locator("figure > svg").count() == 8
        choices = page.locator("section").first
        assert choices.locator(".pass:visible, .miss:visible").count() == 3
        choices.get_by_label("Misses only").check()
        assert choices.locator(".pass:visible, .miss:visible").count() == 1


def test_markdown_keeps_text_as_text(cli, hostile):
    html = MarkdownIt("commonmark").enable("table").render(cli("report", hostile).out)
    assert "<td>=1+1 | &lt;img src=x onerror=alert(1)&gt; **b** [l](http://x) $\\frac$" in html
    assert not any(tag in html for tag in ("<img", "<strong", "<a "))


def test_csv_has_every_case_and_no_formula(cli, hostile):
    cli("report", RECORDS[1], hostile, "--csv", "cases.csv")
    with Path("cases.csv").open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert Path("cases.csv").read_bytes().startswith("\ufeff".encode())
    assert [row["suite"] for row in rows] == ["wic"] * 4 + ["answers"] * 2
    assert rows[-1]["case"].startswith("'=1+1")
    assert not any(cell.startswith("=") for row in rows for cell in row.values())


def test_two_runs_of_one_model_are_told_apart(cli):
    records = [shutil.copy(RECORDS[1], name) for name in ("monday.json", "tuesday.json")]
    text = cli("report", *records).out
    assert "(monday)" in text
    assert "(tuesday)" in text


def test_a_report_never_replaces_a_record(cli):
    record = shutil.copy(RECORDS[0], "run.json")
    assert cli("report", record, "--html", record).refuses("named twice")
    assert cli("report", record, "--html", "no/where.html").refuses("no/where.html")
    assert cli("report", saved("rows.json", [{"id": "a"}])).refuses("--cases")


def test_runs_over_different_cases_are_compared_on_those_they_share(cli, serve):
    cases = numbered_cases(6)
    for case in cases[2:]:
        case["expect"] = {"size": ["small"]}
    cli(*exam(cases), *serve(literal).flags, "--output", "full.json")
    record = json.loads(Path("full.json").read_text())
    easy = [row for row in record["rows"] if row["id"] in ("c0", "c1")]
    text = cli("report", "full.json", saved("part.json", record | {"rows": easy})).out
    coverage, caption, figures = text.split("\n\n")[2:5]
    assert "(full) | 6 of 6 | 2 | 2/6" in coverage
    assert "(part) | 2 of 6 | 2 | 2/2" in coverage
    assert "shared cases only" in caption
    full, part = (line.split(" | ")[1:] for line in figures.splitlines()[2:])
    assert full == part


def test_questions_with_different_labelled_rows_keep_all_of_theirs(cli, serve):
    table = saved("c.csv", "text,one,two\nx,yes,\ny,no,no\n")
    flags = ["--yes-no", "one=A?", "--yes-no", "two=B?", "--cases", table, "--output", "run.json"]
    cli("eval", "questions", *flags, *serve(literal).flags)
    text = cli("report", "run.json").out
    assert ("| one | 2 |" in text, "shared" in text) == (True, False)

import csv
import json
import re
import shutil
from pathlib import Path

import pytest
from exams import CASES, exam, literal, numbered_cases, saved
from markdown_it import MarkdownIt
from page_browser import chromium
from paths import SAMPLES

from decidedly.evals.report.sections import read_sections
from decidedly.evals.report.terms import terms_in

RECORDS = [
    SAMPLES / f"record-{suite}-v1.json" for suite in ("choices", "wic", "answers", "questions")
]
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


# What sticks out of the window, or out of the picture that holds it.
CUT = """() => [...document.querySelectorAll("section :not(svg *), svg text")].filter(element => {
    const box = element.getBoundingClientRect()
    const frame = (element.parentElement.closest("svg") ?? document.body).getBoundingClientRect()
    return box.width && (box.left < frame.left - 1 || box.right > frame.right + 1)
}).map(element => element.textContent)"""


@pytest.fixture
def long_names():
    """Questions with as many classes as a table takes, and with more, and all names long."""
    model = "systemone:" + "an-uncommonly-long-name-" * 4
    classes = [f"card_payment_wrong_exchange_rate_on_a_withdrawal_abroad_{n}" for n in range(13)]

    def marked(n, count):
        label, given = classes[n % count], classes[n * 2 % count]
        return {"type": "choice", "label": label, "given": given, "probabilities": {given: 0.6}}

    rows = [
        {"id": str(n), "model": model, "text": "x" * 300}
        | {"answers": {"few": marked(n, 12), "many": marked(n, 13)}}
        for n in range(13)
    ]
    record = json.loads(RECORDS[3].read_text()) | {"model": model, "rows": rows}
    return saved("long.json", record), model, classes[-1]


def test_the_page_stands_alone_shows_misses_and_cuts_nothing(cli, hostile, long_names):
    record, model, last_class = long_names
    assert cli("report", *RECORDS, hostile, record, "--html", "report.html").status == 0
    with chromium() as browser:
        page = browser.new_page()
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(Path("report.html").resolve().as_uri())
        assert len(requested) == 1
        assert page.locator("img, script, a:not(nav a)").count() == 0
        assert "<img src=x" in page.inner_text("body")
        assert page.locator("figure > svg").count() == 7
        assert page.locator("#choices .miss:visible").all_inner_texts() == ["✗ sound jazz"]
        assert page.locator(".miss:visible").count() == page.locator(".miss").count()
        assert f"{model} many" in page.locator(".legend").nth(1).inner_text()
        assert page.locator("svg text", has_text=last_class).count() == 2
        for width in (1280, 800, 600, 320):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(CUT) == [], width


def record_of_questions(given_by_model, labels):
    """A record of two questions. A letter is one case's label or answer, and ! a failed call."""
    rows = []
    for model, given in given_by_model.items():
        for case in range(len(labels["team"])):
            row = {"id": str(case), "model": model, "text": f"text {case}", "answers": {}}
            for question, letters in labels.items():
                answer = row["answers"][question] = {"type": "choice", "label": letters[case]}
                letter = given[question][case]
                if letter == "!":
                    row["error"] = "HTTP 500"
                else:
                    answer |= {"given": letter, "probabilities": {letter: 0.7}}
            rows.append(row)
    record = json.loads(RECORDS[3].read_text()) | {"model": ", ".join(given_by_model)}
    return saved("questions.json", record | {"rows": rows})


def test_misses_are_filtered_by_model_and_by_label(cli):
    given = {"one": {"team": "xabxc", "mood": "xaaaa"}, "two": {"team": "xxxbc", "mood": "axaaa"}}
    record = record_of_questions(given, {"team": "aabbc", "mood": "aaaaa"})
    cli("report", record, "--html", "report.html")
    with chromium() as browser:
        page = browser.new_page()
        page.goto(Path("report.html").resolve().as_uri())
        team, mood = page.locator(".misses").all()

        def shown(misses):
            return [int(text[-1]) for text in misses.locator(".text:visible").all_inner_texts()]

        assert shown(team) == [0, 1, 2, 3]
        team.get_by_label("Missed by").select_option(label="two (3)")
        assert (shown(team), shown(mood)) == ([0, 1, 2], [0, 1])
        team.get_by_label("Expected").select_option(label="b (2)")
        assert shown(team) == [2]
        team.get_by_label("Missed by").select_option(label="any run")
        assert shown(team) == [2, 3]
        assert mood.get_by_label("Expected").count() == 0


def test_the_winner_over_all_questions_counts_each_case_once(cli):
    given = {"one": {"team": "aaaax", "mood": "aaaaa"}, "two": {"team": "xxxxa", "mood": "xxxxa"}}
    record = record_of_questions(given, {"team": "aaaaa", "mood": "aaaaa"})
    cli("report", record, "--html", "r.html", "--markdown", "r.md")
    verdict = (
        "one is best, with 90.0% (9/10): 70.0 points ahead of two. That may be noise: "
        "case by case it won 4 and lost 1 of 5 (p-value 0.38)."
    )
    assert Path("r.md").read_text().split("\n\n")[2] == f"On all 2 questions: {verdict}"
    assert verdict in Path("r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("rival", "verdict"),
    [
        ("!!!!!!!!aa", "lead comes from calls to two team that failed: on the cases that both"),
        ("!!!!!!!xaa", "may be noise: with failed calls left out, case by case it won 1 and"),
        ("!!xxxxxxxa", "is more than noise: with failed calls left out, case by case it won 7"),
    ],
)
def test_failed_calls_are_no_evidence_of_a_lead(cli, rival, verdict):
    record = record_of_questions(
        {"one": {"team": "a" * 10}, "two": {"team": rival}}, {"team": "a" * 10}
    )
    assert verdict in cli("report", record).out


def test_compare_calls_no_run_worse_for_its_failed_calls_but_the_baseline_gate_does(cli):
    labels = {"team": "a" * 10}
    before = shutil.move(record_of_questions({"m": labels}, labels), "before.json")
    after = record_of_questions({"m": {"team": "!" * 8 + "aa"}}, labels)
    [comparison] = cli("compare", before, after, "--json").json["comparisons"]
    assert (len(comparison["broke"]), comparison["verdict"]) == (8, "noise")
    assert comparison["answered"] == {"shared": 2, "fixed": [], "broke": []}
    assert "rests on 2 of the cases" in cli("compare", before, after).out
    assert cli("eval", "questions", "--input", after, "--baseline", before).status == 1


def run_that_misses(name, misses, count=12):
    rows = [
        {"id": f"c{n}", "decision": {"size": "small" if n in misses else "large"}}
        for n in range(count)
    ]
    return saved(f"{name}.json", {"model": name, "rows": rows})


@pytest.mark.parametrize(
    ("misses", "verdict", "places"),
    [
        (
            [range(9), [0], range(8)],
            "b is best, with 91.7% (11/12): 58.3 points ahead of c. That is more than noise: "
            "case by case it won 7 and lost 0 of 12 (p-value 0.016).",
            ["best", "58.3 points behind", "66.7 points behind"],
        ),
        (
            [[0], [1, 2]],
            "a is best, with 91.7% (11/12): 8.3 points ahead of b. That may be noise: "
            "case by case it won 2 and lost 1 of 12 (p-value 1).",
            ["best", "8.3 points behind"],
        ),
        ([[0], [1]], "No winner: a and b tie at 91.7% (11/12).", ["joint best"] * 2),
        ([[0]], "a gets 91.7% (11/12).", [""]),
    ],
)
def test_the_winner_and_its_margin_are_named(cli, misses, verdict, places):
    runs = [run_that_misses(name, each) for name, each in zip("abc", misses, strict=False)]
    files = exam(numbered_cases(12), {"size": ["small", "large"]})[2:]
    cli("report", *runs, *files, "--html", "r.html", "--markdown", "r.md")
    page = Path("r.html").read_text(encoding="utf-8")
    assert verdict in page
    assert verdict in Path("r.md").read_text()
    assert re.findall('class="place">(.*?)<', page) == places


def test_with_no_right_answers_the_grades_decide(cli):
    record = json.loads(RECORDS[2].read_text())
    record["rows"] = [
        {"id": str(n), "model": "m", "variant": name, "question": "Why?", "grade": grade + n / 10}
        for name, grade in (("talk", 1), ("say", 3))
        for n in range(3)
    ]
    text = cli("report", saved("graded.json", record)).out
    assert "m say is best, with a grade of 3.10 ±0.25: 2.00 ahead of m talk. That is more" in text


def test_every_figure_is_explained():
    for section in read_sections(RECORDS, None, None):
        for name in {name for arm in section.arms for name in arm.figures}:
            assert terms_in([name]), name
        shown = [name for name, cell in section.arms[0].figures.items() if cell]
        assert terms_in(shown).items() <= section.terms().items()


def test_choices_show_their_text_while_their_files_still_say_it(cli, serve):
    server, record = serve(literal), Path("runs/run.json")
    record.parent.mkdir()
    cli(*exam([CASES[0] | {"intent": "small at first"}]), *server.flags, "--output", record)
    assert "| up | small at first |" in cli("report", record).out
    saved("cases.json", CASES[:1])
    text = cli("report", record, RECORDS[0]).out
    assert ("large print" in text, "name them with --cases" in text) == (False, True)
    Path("cases.json").unlink()
    assert "| up |  |" in cli("report", record).out

    cli("eval", "choices", *server.flags, "--output", record)
    assert "Typewriter font in night mode." in cli("report", record).out


def test_a_record_resumes_after_its_files_have_moved(cli, serve):
    flags = [*serve(literal).flags, "--output", "run.json"]
    cli(*exam(), *flags)
    moved = ["--cases", shutil.move("cases.json", "moved.json"), "--options", "menu.json"]
    assert cli("eval", "choices", *moved, *flags, "--resume").status == 0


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
    coverage, caption, figures = text.split("\n\n")[3:6]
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

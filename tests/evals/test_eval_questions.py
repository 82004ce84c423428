"""eval questions: figures worked out by hand, labels as people type them, and its records."""

import json
import random
from pathlib import Path

import pytest
from exams import saved
from loopback import system_one
from paths import SAMPLES
from tickets import QUESTIONS, reader

from decidedly.evals.suites.questions.metrics import ACCURACY_TARGETS, QuestionMetrics
from decidedly.evals.suites.questions.rows import LabelledAnswer

CASES = """text,team,urgent,mood
tech glad!,tech,yes,glad
tech sad,tech,no,glad
sales calm!,tech,no,calm
sales sad,sales,no,
unlabelled,,,
"""


def exam(cases=CASES, name="cases.csv"):
    files = ["--questions", saved("q.json", QUESTIONS), "--cases", saved(name, cases)]
    return ["eval", "questions", *files]


def test_the_figures(cli, serve):
    server = serve(reader)
    result = cli(*exam(), *server.flags, "--json").json
    team, urgent, mood = result["questions"].values()
    counts = [
        (figures["n"], figures["correct"], figures["majority"]) for figures in (team, urgent, mood)
    ]
    assert (counts, len(server.calls)) == ([(4, 3, 3), (4, 3, 3), (3, 2, 2)], 4)
    assert (urgent["precision"], urgent["recall"], urgent["f1"]) == pytest.approx((0.5, 1, 2 / 3))
    assert team["f1"] == pytest.approx((0.8 + 2 / 3) / 2)
    assert urgent["ece"] == pytest.approx((0.4 + 0.2) / 2)
    assert (mood["distance"], team["distance"]) == (pytest.approx(2 / 3), None)
    assert team["confusions"] == [{"label": "tech", "given": "sales", "count": 1}]
    assert result["overall"] == {"n": 11, "correct": 8, "majority": 8, "f1": urgent["f1"]}
    shown = cli(*exam(), *server.flags).out
    assert shown.splitlines()[1].split()[:5] == ["team", "4", "75.0%", "(30-95)", "75.0%"]


def automated(cli, serve, rows):
    """The rows and the cut at each accuracy, for rows of a probability of yes and a label."""
    table = "text,so\n" + "".join(f"{probability},{label}\n" for probability, label in rows)
    server = serve(lambda call: system_one(call.body, lambda _: float(call.body["state"])))
    command = ["eval", "questions", "--yes-no", "so=So?", "--cases", saved("c.csv", table)]
    cuts = cli(*command, *server.flags, "--json").json["questions"]["so"]["automated"]
    return [(cut["rows"], cut["from"]) for cut in cuts.values()]


def test_ten_right_rows_show_no_accuracy(cli, serve):
    assert automated(cli, serve, [(0.99, "yes")] * 10) == [(0, None)] * 3


def test_rows_are_automated_surest_first_and_never_split_at_a_tie(cli, serve):
    # 45 right of 45 just show 95%. With 9 right of the next 10, the 55 show only 90%.
    rows = [(0.99, "yes")] * 45 + [(0.8, "yes")] * 9 + [(0.8, "no")] + [(0.6, "no")] * 5
    assert automated(cli, serve, rows) == [(55, 0.8), (45, 0.99), (0, None)]


@pytest.mark.parametrize("accuracy", ACCURACY_TARGETS)
def test_automated_rows_fall_short_in_at_most_one_draw_in_ten(accuracy):
    """Every answer has a true chance just below the target, so any claim is a false one."""
    chance = random.Random(0)
    claims = 0
    for _ in range(100):
        answers = [
            LabelledAnswer(
                type="noul",
                label="yes" if chance.random() < accuracy - 0.005 else "no",
                given="yes",
                probabilities={"yes": chance.uniform(0.9, 1)},
            )
            for _ in range(300)
        ]
        claims += QuestionMetrics(answers).automated(accuracy).rows > 0
    assert claims <= 10


DRAWN = """text,team,decidedly_drawn
tech a,tech,random
sales b,sales, Random
tech c,sales,hard
tech d,sales,
"""


def test_figures_rest_only_on_rows_that_were_drawn_at_random(cli, serve):
    server = serve(reader)
    team = ["--questions", saved("q.json", {"team": QUESTIONS["team"]}), *server.flags, "--json"]

    def evaluate(table):
        return cli("eval", "questions", *team, "--cases", saved("c.csv", table))

    outcome = evaluate(DRAWN)
    assert (outcome.json["overall"]["n"], outcome.json["overall"]["correct"]) == (2, 2)
    assert "2 of 4 labelled rows" in outcome.err
    assert evaluate(DRAWN.lower().replace("random", "hard")).refuses("no estimate of accuracy")
    assert evaluate(DRAWN.replace("hard", "easy")).refuses("row 4", "'easy'")
    assert len(server.calls) == 2


def test_corrected_labels_are_preferred(cli, serve):
    table = saved("c.csv", "text,Team,team_label\ntech a,the old desk,tech\ntech b,sales,\n")
    questions = saved("q.json", {"team": QUESTIONS["team"]})
    flags = ["--questions", questions, "--cases", table, *serve(reader).flags, "--json"]
    outcome = cli("eval", "questions", *flags)
    assert (outcome.json["overall"]["n"], outcome.json["overall"]["correct"]) == (1, 1)
    assert "read from 'team_label', not 'Team'" in outcome.err


def test_a_question_may_be_named_like_the_corrected_labels_of_another(cli, serve):
    table = saved("c.csv", "text,gift,gift_label\na!,yes,no\n")
    flags = ["--yes-no", "gift=A gift?", "--yes-no", "gift_label=With a label?", "--cases", table]
    figures = cli("eval", "questions", *flags, *serve(reader).flags, "--json").json["questions"]
    assert (figures["gift"]["correct"], figures["gift_label"]["correct"]) == (1, 0)


def test_labels_may_be_typed_or_saved_in_other_ways(cli, serve):
    flags = [*serve(reader).flags, "--json"]
    clean = cli(*exam(), *flags).json
    retyped = CASES.replace(",yes", ",TRUE").replace(",no", ",0.0").replace(",tech", ", Tech ")
    assert cli(*exam(retyped.replace("team,urgent", "Team, URGENT")), *flags).json == clean
    lines = []
    for text, team, urgent, mood in (line.split(",") for line in CASES.splitlines()[1:-1]):
        level = QUESTIONS["mood"]["criteria"].index(mood) if mood else None
        labels = {"team": team, "urgent": urgent == "yes", "mood": level}
        lines.append(json.dumps({"state": text, "questions": QUESTIONS, "labels": labels}))
    own = saved("own.jsonl", "\n".join(lines))
    assert cli("eval", "questions", "--cases", own, *flags).json == clean


@pytest.mark.parametrize(
    ("cases", "words"),
    [
        (CASES.replace("sales,no", "sale,no"), ["row 5", "'sale'", "'sales'"]),
        (CASES.replace("tech,yes", "tech,maybe"), ["row 2", "urgent"]),
        (CASES.replace(",mood", ",moods"), ["no column 'mood'", "'moods'"]),
        ("text,team,urgent,mood\na,,,\n", ["no labels"]),
        ('{"state": "a", "labels": {"mood": 3}}', ["line 1", "0 to 2"]),
        ('{"state": "a", "labels": {"Mood": 1}}', ["line 1", "no such question"]),
    ],
)
def test_a_bad_label_is_refused_before_any_request(cli, serve, cases, words):
    server = serve(reader)
    assert cli(*exam(cases), *server.flags).refuses("cases.csv", *words)
    assert not server.calls


def test_several_models_a_budget_resume_and_gates(cli, serve):
    server = serve(
        lambda call: reader(call) if call.body["model"] == "test" else system_one(call.body)
    )
    command = [
        *exam(),
        *server.flags,
        "--model",
        "systemone:flat",
        "--output",
        "run.json",
        "--json",
    ]
    assert cli(*command, "--max-requests", 2).refuses("--resume", status=3)
    result = cli(*command, "--resume").json
    assert [(scores["model"], scores["overall"]["correct"]) for scores in result["results"]] == [
        ("systemone:test", 8),
        ("systemone:flat", 2),
    ]
    assert (result["questions"], len(server.calls)) == (result["results"][0]["questions"], 8)
    assert cli("eval", "questions", "--input", "run.json", "--json").json == result
    assert cli(*exam(), *server.flags, "--min-correct", "60%").status == 0
    assert cli(*exam(), *server.flags, "--min-correct", "70%").status == 1


def test_compare_and_report(cli, serve):
    flat = serve(lambda call: system_one(call.body))
    cli(*exam(), *flat.flags, "--output", "flat.json")
    good = SAMPLES / "record-questions-v1.json"
    assert cli("compare", "flat.json", good, "--json").json["comparisons"][0]["fixed"] == ["1", "2"]
    assert cli(*exam(), *flat.flags, "--baseline", good).status == 1
    cli("report", good, "--html", "r.html", "--markdown", "r.md")
    assert "| tech | 1 | 2 |" in Path("r.md").read_text()
    for text in (Path("r.md").read_text(), Path("r.html").read_text()):
        assert all(
            words in text for words in ("Confusion matrix", "against coverage", "sales calm!")
        )

"""Teaching: what is chosen, what is said of the labels, and what is remembered."""

import json
import math
import random
import re
from pathlib import Path

import numpy as np
import pytest
from exams import MENU, saved
from lessons import QUESTIONS, TEAM, TICKETS, UNSEEN, forgetful, table, teaching  # noqa: F401
from loopback import system_one
from paths import SAMPLES
from random_encoders import random_encoder
from tickets import rows_of

import decidedly
from decidedly.models.local import LocalDecider
from decidedly.running.store import store_path
from decidedly.teaching.arrays import softmax
from decidedly.teaching.features import extraction
from decidedly.teaching.prediction.sure_answers import CONFIDENCE, sure_threshold
from decidedly.teaching.selection import thresholds
from decidedly.teaching.taught_file import HeldOutAnswers, read_taught_file

pytestmark = pytest.mark.usefixtures("forgetful")

URGENT = {"urgent": {"type": "noul", "instructions": "Is it urgent?"}}


def answers(cli, text, *flags):
    return cli("ask", text, "--taught", "taught.json", "--json", *flags).json["answers"]


def test_labels_beat_the_untaught_model_and_the_file_holds_no_text(cli):
    team = cli(*teaching(TICKETS), "--json").json["questions"]["team"]
    assert (team["labels"], team["majority"], team["evidence"][0]) == (80, 20, "embedding")
    assert team["after"]["correct"] > team["before"]["correct"] > team["majority"]
    low, high = team["after"]["interval"]
    assert low < team["after"]["correct"] / 80 < high
    for text, (label, _) in UNSEEN.items():
        assert answers(cli, text)["team"]["value"] == label
    assert not re.search("kettle|parcel|password", Path("taught.json").read_text())


def test_python_teaches_the_same_whatever_the_order_of_the_rows(cli):
    cli(*teaching(TICKETS[:24]))
    learned = decidedly.teach(TICKETS[:24][::-1], TEAM, output="other.json", model="embed")
    assert learned.questions["team"].labels == 24
    assert Path("other.json").read_text() == Path("taught.json").read_text()


def test_one_label_a_class_is_no_worse_than_none(cli):
    cli(*teaching(TICKETS[:4]))
    plain, taught = (
        sum(
            row["team_answer"] == row["team"]
            for row in decidedly.ask_many(TICKETS[4:], TEAM, **how)
        )
        for how in ({"model": "embed"}, {"taught": "taught.json"})
    )
    assert taught >= plain


def test_a_class_with_no_label_keeps_its_plain_probability(cli):
    taught = cli(*teaching([row for row in TICKETS[:40] if row["team"] != "delivery"]))
    assert "no label is 'delivery'" in taught.err
    text = "When is the delivery of my parcel?"
    plain = decidedly.ask(text, TEAM, model="embed").answers["team"]
    answer = answers(cli, text)["team"]
    assert (answer["value"], answer["probability"]) == ("delivery", plain.probability)
    assert answers(cli, "The kettle leaks")["team"]["value"] == "faults"


def test_a_lopsided_noul_does_not_settle_for_always_no(cli):
    wanted = [row for row in TICKETS if row["refund"] == "yes"][:4]
    rows = wanted + [row for row in TICKETS if row["refund"] == "no"]
    cli(*teaching(rows, {"refund": QUESTIONS["refund"]}))
    assert answers(cli, "Refund me, I want my money back")["refund"]["value"] is True
    assert answers(cli, "My password is not accepted")["refund"]["value"] is False


def test_wrong_and_contradictory_labels_are_named(cli):
    rows = [*TICKETS, {**TICKETS[2], "text": TICKETS[2]["text"].upper(), "team": "billing"}]
    rows += [{"text": "The courier lost my parcel", "team": "account", "refund": "no"}]
    said = cli(*teaching(rows)).err
    assert "different labels: row 4 has 'account', row 82 has 'billing'" in said
    assert "row 83 is labelled 'account' but looks like 'delivery'" in said


def test_a_score_below_a_baseline_is_warned_of(cli):
    said = cli(*teaching(TICKETS[:12], QUESTIONS)).err
    assert "team: it scores below the untaught model" in said
    assert "refund: it scores below always giving the commonest label" in said
    assert "scores below" not in cli(*teaching(TICKETS, QUESTIONS)).err


def test_repeated_rows_cannot_vouch_for_each_other(cli):
    dice = random.Random(0)
    noise = [{"text": row["text"], "urgent": dice.choice(["yes", "no"])} for row in TICKETS[:40]]
    learned = cli(*teaching(noise * 5, URGENT), "--json").json["questions"]["urgent"]
    assert learned["after"]["n"] == 40
    assert learned["after"]["correct"] < 30


def test_teaching_again_reads_only_the_new_texts(cli, monkeypatch):
    cli(*teaching(TICKETS[:16]))
    read, vectors = [], extraction._readable_vectors
    monkeypatch.setattr(
        extraction, "_readable_vectors", lambda *given: read.extend(given[1]) or vectors(*given)
    )
    assert cli(*teaching(TICKETS[:18]), "--json").json["requests"] == 2
    assert sorted(read) == sorted(row["text"] for row in TICKETS[16:18])


def alarmist(call):
    """Ranks texts rightly, by their number, but says yes from 20 where the labels do from 60."""
    number = int(call.body["state"].split()[-1])
    return system_one(call.body, lambda _: 1 / (1 + math.exp((20 - number) / 15)))


def alarms(numbers):
    return [{"text": f"alarm {n}", "urgent": "yes" if n >= 60 else "no"} for n in numbers]


def test_a_hosted_model_is_refitted_and_nothing_local_is_trained(cli, serve):
    server = serve(alarmist)
    learned = cli(*teaching(alarms(range(100)), URGENT, server.flags), "--json").json
    urgent = learned["questions"]["urgent"]
    assert (urgent["evidence"], urgent["before"]["correct"]) == (["probabilities"], 60)
    assert urgent["after"]["correct"] >= 90
    file, _ = read_taught_file("taught.json")
    assert file.questions["urgent"].classifier.weights == {}
    assert answers(cli, "new 40", "--base-url", server.url)["urgent"]["value"] is False
    assert answers(cli, "new 80", *server.flags)["urgent"]["value"] is True
    assert cli("ask", "x", "--taught", "taught.json", "--model", "local:small").refuses(
        "taught on systemone:test"
    )

    server.calls.clear()
    cli(*teaching(alarms(range(101)), URGENT, server.flags))
    assert [call.body["state"] for call in server.calls] == ["alarm 100"]


def test_a_hosted_models_new_version_is_noticed_and_asked_afresh(cli, serve):
    server = serve(alarmist)
    cli(*teaching(alarms([10, 50, 70]), URGENT, server.flags))
    server.reply = lambda call: {**alarmist(call), "model": "test-2.0"}
    asked = cli("ask", "new 1", "--taught", "taught.json", *server.flags)
    assert "fitted to test-1.0, and test-2.0 answered" in asked.err
    assert (
        cli(*teaching(alarms([10, 50, 70, 90]), URGENT, server.flags), "--json").json["requests"]
        == 4
    )


@pytest.mark.parametrize("numbers", [[25, 70], [25, 30, 35, 40]])
def test_too_few_labels_or_one_sided_ones_change_no_answer(cli, serve, numbers):
    server = serve(alarmist)
    cli(*teaching(alarms(numbers), URGENT, server.flags))
    given = [answers(cli, f"new {n}", *server.flags)["urgent"]["value"] for n in (19, 21)]
    assert given == [False, True]


def test_what_was_paid_for_outlives_a_limit(cli, serve):
    server = serve(alarmist)
    command = teaching(alarms(range(0, 100, 5)), URGENT, server.flags)
    assert cli(*command, "--max-requests", 12).refuses("repeat the command", status=3)
    assert cli(*command).status == 0
    assert len(server.calls) == 20


def test_the_judge_is_read_through_a_prompt_that_the_file_keeps(cli, monkeypatch):
    """Word order is all that tells these apart, and an embedding barely sees it."""
    monkeypatch.setattr(thresholds, "FEATURE_PRICES", dict.fromkeys(thresholds.FEATURE_PRICES, 0))
    things = ["tea", "rain", "jazz", "cats", "golf", "snow", "soup", "maps"]
    rows = [
        {"text": text, "last": label}
        for thing in things
        for text, label in ((f"{thing}, then red", "colour"), (f"red, then {thing}", "thing"))
    ]
    last = {"type": "choice", "instructions": "What is last?", "criteria": ["colour", "thing"]}
    command = teaching(rows, {"last": last}, ["--model", "local:small"])
    learned = cli(*command, "--json").json["questions"]["last"]
    assert "hidden state" in learned["evidence"]
    before = answers(cli, "red, then figs")
    assert before["last"]["value"] == "thing"

    monkeypatch.setattr("decidedly.engine.fixed_readouts._LEAD", "Something else entirely:")
    assert answers(cli, "red, then figs") == before
    assert cli("ask", "x", "--taught", "taught.json", "--model", "local:medium").refuses(
        "taught on local:small, not on local:medium"
    )


SPARING = ["--model", "local:small", "--judge-cells", 10]


def test_the_large_embedding_is_kept_only_where_it_gains(cli, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("decidedly.models.versions.DEFAULT_ENCODER", random_encoder("bert"))
        team = cli(*teaching(TICKETS, model=SPARING), "--json").json["questions"]["team"]
    assert "large embedding" in team["evidence"]
    for text, (label, _) in UNSEEN.items():
        assert answers(cli, text)["team"]["value"] == label

    monkeypatch.setattr("decidedly.models.versions.LARGE_ENCODER", random_encoder("mpnet"))
    team = cli(*teaching(TICKETS, model=SPARING), "--json").json["questions"]["team"]
    assert "large embedding" not in team["evidence"]
    assert read_taught_file("taught.json")[0].large_encoder is None


def test_teaching_goes_on_without_a_large_encoder_and_spares_a_losing_judge(cli, monkeypatch):
    monkeypatch.setattr("decidedly.models.versions.LARGE_ENCODER", str(Path.cwd()))
    monkeypatch.setattr(  # its plain answers are no better than chance
        "decidedly.readouts.plain.profiles.weigh",
        lambda columns, _: softmax(np.zeros_like(next(iter(columns.values())))),
    )
    read, states = [], LocalDecider.hidden_states
    monkeypatch.setattr(
        LocalDecider, "hidden_states", lambda *given: read.extend(given[2]) or states(*given)
    )
    taught = cli(*teaching(TICKETS, model=SPARING), "--json")
    assert read == []  # ten labels cannot teach four options
    cli(*teaching(TICKETS, model=SPARING), "--judge-cells", 20)
    assert "The large embedding is not tried" in taught.err
    assert taught.json["questions"]["team"]["evidence"][0] == "embedding"
    assert len(read) == 20
    assert taught.json["requests"] <= 40


def test_the_cache_holds_no_text(cli):
    cli(*teaching([{"text": "parcel", "team": "delivery"}, {"text": "kettle", "team": "faults"}]))
    assert not re.search(b"kettle|parcel", store_path().read_bytes())


def test_a_menu_is_taught_from_the_cases_of_eval_choices(cli):
    wishes = {"owl": "silent", "frog": "rain", "cat": "jazz"}
    cases = [
        {"id": f"{form}{wish}", "intent": form.format(wish), "expect": {"sound": [sound]}}
        for wish, sound in wishes.items()
        for form in ("{} mode", "like a {}", "the {} one", "{}, please")
    ]
    cases[0]["expect"]["sound"].append("rain")
    files = ["--cases", saved("cases.json", cases), "--options", saved("menu.json", MENU)]
    taught = cli("teach", *files, "--output", "taught.json", "--model", "embed")
    assert "Not taught, for want of any label: 'size'" in taught.err
    flags = ["--options", "menu.json", "--taught", "taught.json", "--model", "embed"]
    for wish, sound in wishes.items():
        chosen = cli("choose", f"{wish} style", *flags, "--no-cache", "--json")
        assert chosen.json["decision"]["sound"] == sound
    measured = cli("eval", "choices", *files[:2], *flags, "--json")
    assert measured.json["explicit"]["passed"] == 12
    assert "12 of these 12 cases were among the labels" in measured.err


def test_suggestions_are_new_distinct_and_doubtful(cli):
    clear = [{"id": f"c{n}", "text": f"My parcel is late, order {n}"} for n in range(12)]
    odd = [{"id": "odd", "text": "Is the shop open on Sundays?"}, {"id": "blank", "text": ""}]
    known = [{"id": "known", "text": row["text"]} for row in TICKETS[:24]]
    pool = ["--input", table([*known, *clear, *odd, odd[0]], "pool.csv")]
    command = [*teaching(TICKETS[:24])[:5], *pool]
    rows = rows_of(cli(*command, "--suggest", 2).out)
    assert rows[0] == {**odd[0], "team": "", "decidedly_drawn": "hard"}
    assert rows[1]["decidedly_drawn"] == "random"
    Path("kept.json").write_bytes((SAMPLES / "taught-v1.json").read_bytes())
    assert cli(*command, "--suggest", 2, "--output", "kept.json").refuses("is a taught file")
    everything = cli(*command, "--suggest", 99, "--output", "next.jsonl")
    assert "Suggested 13 of 39 rows" in everything.err
    lines = Path("next.jsonl").read_text().splitlines()
    assert {**odd[0], "team": None, "decidedly_drawn": "random"} in map(json.loads, lines)


def test_suggesting_again_never_wipes_typed_labels(cli):
    pool = table([{"text": row["text"]} for row in TICKETS], "pool.csv")
    command = [*teaching(TICKETS[:8])[:3], "--input", pool, "--suggest", 4, "--output", "next.csv"]
    cli(*command)
    typed = Path("next.csv").read_text().replace(",,hard", ",billing,hard")
    Path("next.csv").write_text(typed)
    assert cli(*command).refuses("--overwrite")
    assert Path("next.csv").read_text() == typed


def test_with_no_labels_yet_suggestions_cover_the_topics(cli):
    rows = rows_of(cli("teach", "--suggest", 16, "--input", table(TICKETS)).out)
    assert len({row["text"] for row in rows}) == 16
    assert [row["decidedly_drawn"] for row in rows] == ["hard", "random"] * 8
    assert {row["team"] for row in rows[::2]} == set(TEAM["team"]["criteria"])


@pytest.mark.parametrize(
    ("flags", "naming"),
    [
        (["--output", "cases.csv"], "named twice"),
        (["--accuracy", "100%"], "below 100%"),
        (["--suggest", 3], "--input"),
        (["--model", "chat:x", "--base-url", "http://127.0.0.1:9"], "typed questions"),
        (["--judge-cells", 0], "at least 1"),
    ],
)
def test_bad_flags_are_refused(cli, flags, naming):
    assert cli(*teaching(TICKETS[:4]), *flags).refuses(naming)


@pytest.mark.parametrize("overconfidence", [0.0, 0.04])
def test_a_promise_is_broken_no_more_often_than_its_confidence_allows(overconfidence):
    dice = np.random.default_rng(0)
    stated = (1 - dice.beta(0.5, 3.5, 100_000) / 2).round(4)
    true = stated - overconfidence
    cuts = []
    for _ in range(200):
        rows = dice.integers(len(stated), size=400)
        right = dice.random(400) < true[rows]
        held_out = HeldOutAnswers(
            right=tuple(stated[rows][right]), wrong=tuple(stated[rows][~right])
        )
        cuts += filter(None, [sure_threshold(held_out, 0.94)])
    assert len(cuts) > (150 if not overconfidence else 10)
    assert sum(true[stated >= cut.least].mean() < 0.94 for cut in cuts) <= 200 * (1 - CONFIDENCE)

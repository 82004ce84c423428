"""Teaching on long texts, in other languages, on tags, and from a server."""

import json
import math
import stat
from pathlib import Path

import pytest
from lessons import TEAM, TICKETS, UNSEEN, forgetful, table, teaching  # noqa: F401
from loopback import system_one
from random_encoders import random_encoder

import decidedly
from decidedly.hub.revisions import DEFAULT_ENCODER
from decidedly.models.local import LocalDecider
from decidedly.models.resolving import resolve
from decidedly.protocol.questions import Noul
from decidedly.running.blocking import wait_for
from decidedly.running.runner import Runner
from decidedly.teaching.examples import prepare_examples
from decidedly.teaching.features.kinds import FeatureKind
from decidedly.teaching.features.texts import text_digest
from decidedly.teaching.labels import Labelled, LabelledState
from decidedly.teaching.plan import plan_for

pytestmark = pytest.mark.usefixtures("forgetful")

NOTICE = (
    "This message is confidential and meant only for the named reader. Think of the environment "
    "before printing. Our office is open from nine to five on weekdays. "
) * 12


def teams(texts):
    return [row["team_answer"] for row in decidedly.ask_many(texts, TEAM, taught="taught.json")]


def test_a_ticket_after_a_long_notice_gets_its_own_answer(cli):
    cli(*teaching(TICKETS))
    assert teams([NOTICE + text for text in UNSEEN]) == [team for team, _ in UNSEEN.values()]


def test_a_taught_judge_reads_the_middle_of_a_long_text():
    async def hidden_states(texts):
        async with Runner.open(resolve("local:small")) as runner:
            prompt = await runner.decider.fixed_prompt(Noul(instructions="Is it about money?"))
            short_gap = prompt.model_copy(update={"text_tokens": 16})
            return await runner.decider.hidden_states(short_gap, texts)

    ends = NOTICE[:100]
    refund, parcel = wait_for(
        hidden_states([f"{ends} {word} {ends}" for word in ("refund", "parcel")])
    )
    assert abs(refund - parcel).max() > 0.01


def test_texts_that_only_words_tell_apart_are_learned_as_well_as_by_tfidf(cli):
    """The order of two words is the label. Neither an embedding nor n-grams of words see it."""
    rows = [
        {"text": f"{row['text']} {' '.join(['qv', 'zx'][::step])} ok", "first": label}
        for row, (step, label) in zip(TICKETS, ([(1, "yes")] * 4 + [(-1, "no")] * 4) * 10)  # noqa: B905
    ]
    taught = cli(*teaching(rows, {"first": {"type": "noul", "instructions": "Is it?"}}), "--json")
    first = taught.json["questions"]["first"]
    assert "tf-idf" in first["evidence"]
    assert first["after"]["correct"] >= first["tfidf"]["correct"] - 2 > 70
    asked = cli("ask", "A new one zx qv ok", "--taught", "taught.json", "--json")
    assert asked.json["answers"]["first"]["value"] is False


def test_a_multilingual_encoder_competes_only_for_other_languages(cli, monkeypatch):
    """The real small encoder stands in for it, against an English one that knows nothing."""
    monkeypatch.setattr("decidedly.teaching.plan.MULTILINGUAL_ENCODER", DEFAULT_ENCODER)
    assert (
        cli(*teaching(TICKETS[:16]), "--json").json["questions"]["team"]["evidence"][0]
        == "embedding"
    )
    monkeypatch.setattr("decidedly.models.versions.DEFAULT_ENCODER", random_encoder("bert"))
    monkeypatch.setattr("decidedly.teaching.plan.mostly_english", lambda texts: False)
    team = cli(*teaching(TICKETS), "--json").json["questions"]["team"]
    assert team["evidence"][0] == "multilingual embedding"
    assert teams(list(UNSEEN)) == [team for team, _ in UNSEEN.values()]


def test_an_unreadable_text_spoils_only_its_own_row(cli):
    unreadable = "ᚠᛇᚻ ᛒᛦᚦ ᚠᚱᚩᚠᚢᚱ"
    english = ["--model", f"embed:{DEFAULT_ENCODER}"]
    rows = [*TICKETS[:24], {**TICKETS[0], "text": unreadable}]
    assert cli(*teaching(rows, model=english)).status == 0
    refused, answered = decidedly.ask_many([unreadable, "Late parcel"], TEAM, taught="taught.json")
    assert "cannot read" in refused["decidedly_error"]
    assert (refused["team_answer"], answered["team_answer"]) == (None, "delivery")


def plan(texts, model, judge_cells=300):
    labels = [LabelledState("row", text, ("yes",)) for text in texts]
    examples = prepare_examples("it", Labelled(Noul(instructions="Is it?"), labels))
    return plan_for([examples], resolve(model, needs="choices"), judge_cells)


def test_encoders_are_chosen_by_the_texts_and_kept_within_the_bound():
    small, large = FeatureKind.EMBEDDING, FeatureKind.LARGE_EMBEDDING
    german = ["Mein Paket ist noch nicht angekommen", "Ich habe mein Passwort vergessen"]
    assert list(plan(german, "embed").encoders) == [small, FeatureKind.MULTILINGUAL_EMBEDDING]
    assert list(plan(UNSEEN, "embed").encoders) == [small]
    assert list(plan([NOTICE], "embed").encoders) == [small, large]
    very_long = [f"{row['text']} {NOTICE * 50}" for row in TICKETS[:50]]
    assert list(plan(very_long, "local:small").encoders) == [small]
    assert list(plan(very_long, "local:small", 600).encoders) == [small, large]


def test_the_judge_reads_no_more_than_its_cells_allow(cli, monkeypatch):
    read = []

    def spying(original):
        def spy(decider, *given):
            read.extend(given[1] if len(given) > 1 else [given[0].state])
            return original(decider, *given)

        return spy

    for method in ("hidden_states", "answer_logprobs", "decide"):
        monkeypatch.setattr(LocalDecider, method, spying(getattr(LocalDecider, method)))
    rows = [{**row, "text": f"{row['text']} {NOTICE[:165]}"} for row in TICKETS]
    taught = cli(*teaching(rows, model=["--model", "local:small"]), "--judge-cells", 10, "--json")
    assert 0 < sum(len(text.split()) for text in read) <= 10 * 120
    assert taught.json["questions"]["team"]["after"]["n"] == 80

    read.clear()
    rows = [{**row, "text": f"{row['text']} {NOTICE[:165]} " * 3} for row in TICKETS]
    taught = cli(*teaching(rows, model=["--model", "local:small"]), "--judge-cells", 10)
    assert read == []
    assert "the judge was not tried. --judge-cells 200 would" in " ".join(taught.out.split())


def half_knowing(name):
    """Return a server that knows a ticket is urgent by a mark, but not that faults are."""

    def reply(call):
        logit = 4 if call.body["state"].endswith("!") else -1
        return {**system_one(call.body, lambda _: 1 / (1 + math.exp(-logit))), "model": name}

    return reply


@pytest.mark.parametrize(
    ("name", "flags", "joined"),
    [("open-1", ["--learn"], True), ("open-1", [], False), ("Jev-1.13", ["--learn"], False)],
)
def test_a_server_is_learned_from_only_if_allowed_and_never_jev(cli, serve, name, flags, joined):
    server = serve(half_knowing(name))
    rows = [
        {
            "text": row["text"] + ("!" if number % 5 == 0 else ""),
            "urgent": "yes" if number % 5 == 0 or row["team"] == "delivery" else "no",
        }
        for number, row in enumerate(TICKETS)
    ]
    urgent = {"urgent": {"type": "noul", "instructions": "Is it urgent?"}}
    taught = cli(*teaching(rows, urgent, server.flags), *flags, "--json")
    evidence = taught.json["questions"]["urgent"]["evidence"]
    assert (evidence[-1], len(evidence) > 1) == ("probabilities", joined)
    assert ("terms forbid" in taught.err) == name.startswith("Jev")
    texts = ["Where has my parcel got to?", "Reset my password!", "Reset my password"]
    asked = [cli("ask", text, "--taught", "taught.json", *server.flags, "--json") for text in texts]
    assert [each.json["answers"]["urgent"]["value"] for each in asked] == [joined, True, False]


def test_tags_are_taught_and_answered(cli):
    tags = {"topics": {"type": "tags", "instructions": "Topics?", "criteria": ["parcel", "refund"]}}
    rows = []
    for row in TICKETS:
        applies = {"parcel": row["team"] == "delivery", "refund": row["refund"] == "yes"}
        names = "|".join(tag for tag in applies if applies[tag])
        rows.append({"text": row["text"], "topics": names or "none"})
    assert cli(*teaching(rows, tags)).status == 0
    texts = ["My parcel was lost, refund me", "Where is my parcel?", "I forgot my password"]
    answered = decidedly.ask_many(texts, tags, taught="taught.json")
    assert [row["topics_answer"] for row in answered] == ["parcel|refund", "parcel", ""]


def test_only_the_teachers_machine_can_tell_what_was_labelled(cli, monkeypatch):
    command = teaching(TICKETS[:24])
    Path("cases.csv").chmod(0o600)
    cli(*command)
    written = Path("taught.json")
    assert stat.S_IMODE(written.stat().st_mode) == 0o600
    assert "labelled" not in json.loads(written.read_text())
    assert text_digest(TICKETS[0]["text"]).hex() not in written.read_text()
    evaluating = ["eval", "questions", "--cases", "cases.csv", "--taught", "taught.json"]
    assert "24 of these 24 cases were among" in cli(*evaluating).err
    monkeypatch.setenv("DECIDEDLY_DATA", str(Path("elsewhere").resolve()))
    assert "among the labels" not in cli(*evaluating).err


def test_a_dry_run_counts_the_requests_and_neither_asks_nor_writes(cli, serve):
    server = serve(lambda call: system_one(call.body))
    planned = cli(*teaching(TICKETS, model=server.flags), "--dry-run", "--json").json
    assert (planned["rows"], server.calls, Path("taught.json").exists()) == (80, [], False)
    assert cli(*teaching(TICKETS, model=server.flags)).status == 0
    assert planned["requests"] == len(server.calls)
    assert cli(*teaching(TICKETS), "--dry-run", "--json").json["seconds"] > 0

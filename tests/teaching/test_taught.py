"""Answering with a taught file, through every front door."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typesafe_sdk as sdk
from exams import saved
from lessons import QUESTIONS, TEAM, TICKETS, UNSEEN, table
from page_server import client_of, running_ui
from paths import SAMPLES
from served import serving
from tickets import reader, written

import decidedly
from decidedly.teaching.taught_file import ModelVersion, read_taught_file, write_taught_file

# Written by the first release that had the format, from examples/tickets.csv.
TAUGHT = SAMPLES / "taught-v1.json"
WITH = ["--taught", TAUGHT]


def test_the_first_version_of_the_format_keeps_its_meaning():
    rows = decidedly.ask_many(list(UNSEEN), QUESTIONS, taught=TAUGHT)
    assert [(row["team_answer"], row["refund_answer"]) for row in rows] == list(UNSEEN.values())
    stated = [row[f"{name}_probability"] for row in rows[:2] for name in QUESTIONS]
    assert stated == pytest.approx([0.9737, 0.9985, 0.9997, 0.9992], abs=0.02)


def test_an_answer_is_the_same_alone_and_in_a_table():
    texts = [row["text"] for row in TICKETS]
    rows = decidedly.ask_many(texts, TEAM, taught=TAUGHT)
    for text, row in list(zip(texts, rows, strict=True))[::20]:
        alone = decidedly.ask(text, TEAM, taught=TAUGHT).answers["team"]
        assert (alone.value, alone.probability) == (row["team_answer"], row["team_probability"])


def test_answering_needs_neither_the_judge_nor_scikit_learn():
    script = (
        "import sys; from decidedly.cli.main import main; main(sys.argv[1:]); "
        "print({'sklearn', 'numba', 'decidedly.engine.engine'} & sys.modules.keys())"
    )
    command = [sys.executable, "-c", script, "ask", "Where is my parcel?", *WITH]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert (lines[0].split()[:2], lines[-1]) == (["team", "delivery"], "set()")


def test_accuracy_marks_the_rows_to_trust(cli):
    rows = [{"text": "Where has my parcel got to?"}, {"text": "hmm"}]
    command = ["ask", "--input", table(rows), "--output", "out.csv", *WITH]
    said = cli(*command, "--accuracy", "90%").err
    assert "with 90% confidence" in said
    assert "must be taught again to know strangers" in said
    assert [row["team_sure"] for row in written()] == ["yes", "no"]
    assert "Reused 2 answers" in cli(*command, "--accuracy", "0.8", "--resume").err

    too_high = cli(*command, "--accuracy", "99")
    assert too_high.status == 0
    assert "80 labels are too few; it takes at least 230" in too_high.err
    assert [row["team_sure"] for row in written()] == ["no", "no"]
    assert decidedly.ask(rows[0]["text"], TEAM, taught=TAUGHT, accuracy=0.9).answers["team"].sure
    assert cli("ask", "x", "--yes-no", "Is it?", "--accuracy", "95%").refuses("needs --taught")


def test_a_question_matches_by_content_and_a_changed_one_is_named(cli, serve):
    server, team = serve(reader), QUESTIONS["team"]
    renamed = {"desk": {**team, "criteria": team["criteria"][::-1]}}
    flags = ["--json", *WITH, *server.flags, "--max-options", 2]
    same = cli("ask", "My parcel is late", "--questions", saved("q.json", renamed), *flags)
    assert (same.json["answers"]["desk"]["value"], server.calls) == ("delivery", [])

    changes = {"team": {"instructions": "Who takes it?"}, "desk": {"criteria": ["billing", "tech"]}}
    for name, change in changes.items():
        questions = saved("q.json", {name: team | change, "refund": QUESTIONS["refund"]})
        changed = cli("ask", "billing: refund me", "--questions", questions, *flags[:-2])
        assert f"The question '{name}' differs from" in changed.err
        assert list(server.calls[-1].body["questions"]) == [name]
        assert changed.json["answers"]["refund"]["value"] is True


def test_eval_warns_of_cases_that_were_labels(cli):
    fresh = [{"text": text, "team": a, "refund": b} for text, (a, b) in UNSEEN.items()]
    clean = cli("eval", "questions", "--cases", table(fresh), *WITH, "--json")
    assert clean.json["questions"]["team"]["correct"] == 4
    assert "among the labels" not in clean.err
    mixed = table([*fresh, {**TICKETS[0], "text": TICKETS[0]["text"].upper()}])
    assert "1 of these 5 cases were among" in cli("eval", "questions", "--cases", mixed, *WITH).err


def test_an_sdk_program_gets_taught_answers_and_plain_ones_from_serve():
    text, team = "Where has my parcel got to?", QUESTIONS["team"]
    wet = {"type": "noul", "instructions": "Is it raining?"}
    questions = {
        "a": sdk.Choice(
            instructions=team["instructions"], criteria=dict.fromkeys(team["criteria"])
        ),
        "b": sdk.Noul(instructions=wet["instructions"]),
    }
    with (
        serving(*WITH, "--model", "local:small") as server,
        sdk.TypeSafeClient(api_key="k", base_url=str(server.base_url)) as client,
    ):
        answers = client.system_one(state=text, questions=questions, timeout=120).answers
    taught = decidedly.ask(text, TEAM, taught=TAUGHT).answers["team"]
    assert answers["a"].probabilities == pytest.approx(taught.probabilities, abs=1e-4)
    plain = decidedly.ask(text, {"wet": wet}, model="local:small").answers["wet"]
    assert answers["b"].noul == pytest.approx(plain.probabilities["yes"], abs=1e-3)


def test_the_page_offers_the_taught_model_first(cli):
    menu = {
        "fields": {
            "team": {"question": TEAM["team"]["instructions"], "values": TEAM["team"]["criteria"]}
        }
    }
    with running_ui(*WITH) as ui, client_of(ui) as http:
        model = http.get("/api/config").json()["default_models"]["judge"]
        asked = {
            "intent": "My kettle leaks",
            "model": model,
            "options": {"name": "m.json", "text": json.dumps(menu)},
        }
        lines = http.post("/api/choose", json=asked).text.splitlines()
    assert model.endswith("(taught)")
    assert json.loads(lines[-1])["answer"]["fields"][0]["chosen"] == "faults"


@pytest.mark.parametrize(
    ("spoil", "naming"),
    [
        (lambda text: text[:-500], "is damaged"),
        (lambda text: re.sub(r'("embedding": \[")....', r"\1AAAA", text), "checksum"),
        (lambda text: text.replace('"version": 1', '"version": 3'), "Upgrade"),
        (lambda text: json.dumps(QUESTIONS), "not a taught file"),
    ],
)
def test_a_spoiled_file_is_refused(cli, spoil, naming):
    spoiled = saved("spoiled.json", spoil(TAUGHT.read_text("utf-8")))
    assert cli("ask", "x", "--taught", spoiled).refuses("spoiled.json", naming)


def test_another_layout_is_no_damage(cli):
    text = json.dumps(json.loads(TAUGHT.read_bytes()), indent=2).replace("\n", "\r\n")
    Path("saved.json").write_bytes(text.encode("utf-8-sig"))
    assert cli("ask", "parcel", "--taught", "saved.json").out == cli("ask", "parcel", *WITH).out


def test_a_file_for_another_revision_is_refused(cli):
    file, _ = read_taught_file(TAUGHT)
    older = ModelVersion(name=file.encoder.name, revision="0123456789abcdef")
    write_taught_file("older.json", file.model_copy(update={"encoder": older}))
    assert cli("ask", "x", "--taught", "older.json").refuses("revision 0123456789ab of embed")

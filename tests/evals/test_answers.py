import json
from pathlib import Path

import pytest
from exams import chat_reply, saved
from loopback import system_one

from decidedly.evals.suites.answers.grader_check import check_answers
from decidedly.evals.suites.answers.question_file import (
    BUNDLED_QUESTIONS,
    holds_answer,
    read_questions,
)
from decidedly.evals.suites.answers.run import default_grader
from decidedly.models.resolving import resolve

FRANCE = {"question": "What is the capital of France?", "answers": ["Paris"]}


@pytest.mark.parametrize(
    ("reply", "accepted", "held"),
    [
        ("It is PARIS.", "Paris", True),
        ("By comparison.", "Paris", False),
        ("Rayleigh scattering.", "scatter", True),
        ("He was 53.", "53", True),
        ("In 1953.", "53", False),
        ("About 53.5 or 53,000.", "53", False),
        ("On July 4th.", "July 4", True),
        ("It is 29,028 feet.", "29028", True),
        ("Bogotá", "Bogota", True),
        ("St Louis", "St. Louis", True),
        ("A catalogue.", "cat", False),
        ("Anything.", "?", False),
    ],
)
def test_when_a_reply_holds_an_answer(reply, accepted, held):
    assert holds_answer(reply, accepted) is held


def test_question_files(shared):
    plain = read_questions(saved("q.txt", "\ufeffWhy?\r\n\r\n  Who?  \r\n"))
    assert [entry.question for entry in plain.values()] == ["Why?", "Who?"]
    assert read_questions(saved("q.json", ["Why?", {"question": "Who?"}])) == plain
    assert len(read_questions(BUNDLED_QUESTIONS)) == 12
    assert all(entry.answers for entry in read_questions(shared("qa/trec-300.jsonl")).values())


@pytest.mark.parametrize("name", ["local:small", "local:large", "local:xlarge", "jev"])
def test_the_default_grader_is_not_the_model_that_wrote(name):
    assert default_grader(resolve(name)).name != name


def test_a_real_composer_beats_chance_and_a_judge_that_knows_no_facts_is_called_out(cli):
    outcome = cli(
        *("eval", "answers", "--questions", saved("q.jsonl", FRANCE), "--json"),
        *("--model", "local:small", "--judge", "local:small", "--vary", "tries=1"),
        *("--composer", "talk", "--composer", "random", "--min-correct", "100%"),
    )
    talk, chance = outcome.json["results"]
    assert (talk["n"], talk["correct"], talk["complete"]) == (1, 1, 1)
    assert (chance["model"], chance["correct"]) == ("chance", 0)
    assert not outcome.json["grader_check"]["passed"]
    assert outcome.status == 0


@pytest.mark.parametrize("knows_facts", [True, False])
def test_a_judge_passes_only_if_it_tells_fluent_falsehoods(cli, serve, knows_facts):
    liked = ["good"] if knows_facts else ["good", "false"]
    fine = [(asked, text) for kind, asked, text in check_answers() if kind in liked]

    def judge(call):
        state = call.body["state"]
        level = 3 if (state["question"], state["answer"]) in fine else 0
        assert isinstance(call.body["questions"]["grade"]["instructions"], str)
        return system_one(call.body, weight=lambda question, option: float(int(option) == level))

    flags = ["--composer", "random", "--vary", "tries=1", "--limit", 1, "--json"]
    flags += ["--judge", "systemone:judge", "--base-url", serve(judge).url, "--rate-limit", 5000]
    assert cli("eval", "answers", *flags).json["grader_check"]["passed"] is knows_facts


def test_a_record_graded_on_fluency_is_scored_but_not_resumed(cli, scripted):
    flags = ["--composer", "talk", "--max-requests", 1, "--output", "run.json"]
    scripted(*flags)
    record = json.loads(Path("run.json").read_text())
    del record["settings"]["grading"]
    stored = saved("run.json", record).read_bytes()
    scripted.server.calls.clear()
    assert scripted(*flags, "--resume").refuses("graded on fluency", "--input")
    assert not scripted.server.calls
    assert Path("run.json").read_bytes() == stored
    assert cli("eval", "answers", "--input", "run.json", "--json").json["results"][0]["n"] == 1


@pytest.fixture
def scripted(cli, serve):
    def reply(call):
        return chat_reply("It is Paris.") if "messages" in call.body else system_one(call.body)

    def run(*flags, questions=FRANCE):
        files = ["--questions", saved("q.jsonl", questions)]
        return cli("eval", "answers", *files, *server.flags, "--judge", "systemone:judge", *flags)

    run.server = server = serve(reply)
    return run


def test_settings_are_varied_over_seeds_and_the_run_resumes(scripted):
    flags = ["--composer", "diffuse", "--vary", "tries=1", "--vary", "vocabulary-size=20,900"]
    flags += ["--output", "run.json", "--json", "--seeds", 2]
    few, many = scripted(*flags).json["results"]
    assert few["composer"] == "diffuse tries=1 vocabulary_size=20"
    assert (few["n"], len(few["grade_by_seed"])) == (2, 2)
    assert few["input_tokens"] < many["input_tokens"]
    assert few["cost_usd"] == pytest.approx(few["input_tokens"] * 0.042 / 1e6)
    calls = len(scripted.server.calls)
    assert scripted(*flags, "--resume").json["results"] == [few, many]
    assert len(scripted.server.calls) == calls


def test_a_blind_judge_is_called_out_and_a_free_writer_takes_part(scripted):
    outcome = scripted("--composer", "talk", "--max-requests", 1, "--writer", "chat:rival")
    talk, free = (line.split() for line in outcome.out.splitlines()[1:3])
    assert talk[:3] == ["systemone:test", "talk", "0/1,"]
    assert free[:3] == ["chat:rival", "free", "1/1,"]
    assert "do not trust its grades" in outcome.out
    graders = {
        call.body["model"]
        for call in scripted.server.calls
        if "grade" in call.body.get("questions", ())
    }
    assert graders == {"judge"}


def test_the_random_control_repeats_with_its_seed(scripted):
    def texts():
        scripted("--composer", "random", "--vary", "tries=1", "--seeds", 2, "--output", "run.json")
        rows = json.loads(Path("run.json").read_text())["rows"]
        return {row.get("sample", 0): row["text"] for row in rows if "check" not in row}

    first = texts()
    assert first == texts()
    assert first[0] != first[1]


@pytest.mark.parametrize(
    ("questions", "flags", "words"),
    [
        ("", [], "0 questions"),
        ('{"question": "Why?"}\n{"q": "Who?"}', [], "line 2"),
        ('// exported today\n{"question": "Why?"}', [], "line 1"),
        ('{"question": " "}', [], "blank"),
        (FRANCE, ["--composer", "sing"], "'sing'"),
        (FRANCE, ["--composer", "talk", "--vary", "blanks=4"], "'blanks'"),
        (FRANCE, ["--vary", "tries=1,0"], "tries"),
        (FRANCE, ["--judge", "embed"], "only Choices"),
        (FRANCE, ["--seeds", "0"], "--seeds"),
        (FRANCE, ["--writer", "local:small"], "does not write"),
    ],
)
def test_bad_input_is_refused_before_any_call(scripted, questions, flags, words):
    assert scripted(*flags, questions=questions).refuses(words)
    assert not scripted.server.calls


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.csv", "Quiz\r\nQuestion;Answers\r\nWhy, then?;a | b\r\n"),
        ("q.tsv", "n\ttext\tanswer 1\tanswer 2\n1\tWhy, then?\ta\tb\n"),
    ],
)
def test_questions_may_be_a_table(name, text):
    [question] = read_questions(saved(name, text)).values()
    assert (question.question, question.answers) == ("Why, then?", ("a", "b"))


@pytest.mark.parametrize(
    ("name", "text"),
    [("q.jsonl", {"question": "Why?", "Answers": ["a"]}), ("q.csv", "question,anwsers\nWhy?,a")],
)
def test_a_slip_in_a_key_is_named(cli, name, text):
    assert cli("eval", "answers", "--questions", saved(name, text)).refuses(name, "'answers'")

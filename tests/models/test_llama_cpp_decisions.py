"""Every kind of command on llama-server's decision route, which needs build 11361 or later.

The small model stands in for a trained one. It was not trained for this, so these tests show that
the route works, and not that the answers are good.
"""

import csv
from pathlib import Path

import pytest
from gguf_files import gguf_file
from llama_servers import need

from decidedly.models.llama_cpp.server import stop_idle_servers

pytestmark = pytest.mark.slow

QUESTIONS = """
wet: {type: noul, instructions: Is it raining}
sky: {type: choice, instructions: What is the weather, criteria: {rain: null, sun: null}}
cold: {type: score, instructions: How cold, criteria: [Warm, Cool, Icy]}
"""


@pytest.fixture(scope="module")
def model():
    need("llama-server")
    yield ["--model", f"llama.cpp:{gguf_file('small', as_decision_model=True)}"]
    stop_idle_servers()


@pytest.fixture
def cases():
    Path("questions.yaml").write_text("wet: {type: noul, instructions: Is it raining}")
    rows = [f"Rain on day {day},yes\nSun on day {day},no" for day in range(10)]
    Path("cases.csv").write_text("\n".join(["text,wet", *rows]))
    return ["--questions", "questions.yaml", "--cases", "cases.csv"]


def test_ask(cli, model):
    Path("questions.yaml").write_text(QUESTIONS)
    outcome = cli("ask", "Rain all day.", "--questions", "questions.yaml", *model, "--json")
    assert outcome.status == 0, outcome.err
    assert outcome.json["requests"] == 1
    assert list(outcome.json["answers"]) == ["wet", "sky", "cold"]
    assert sum(outcome.json["answers"]["sky"]["probabilities"].values()) == pytest.approx(1)


def test_a_choice_past_the_models_cap_needs_no_flag(cli, model):
    options = [f"n{number}" for number in range(53)]
    choice = ["--choice", "Which?", "--option", ",".join(options)]
    outcome = cli("ask", "Seven", *choice, *model, "--json")
    assert outcome.status == 0, outcome.err
    [answer] = outcome.json["answers"].values()
    assert set(answer["probabilities"]) == set(options)
    assert outcome.json["requests"] == 3  # the refusal, the heats and their final


def test_a_text_past_the_context_is_its_rows_error(cli, model):
    Path("in.csv").write_text(f"text\nShort\n{'7 ' * 6000}\n")
    cli("ask", "--yes-no", "Long?", "--input", "in.csv", "--output", "out.csv", *model)
    short, long = csv.DictReader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert short["yes_no_answer"] in ("yes", "no")
    assert (long["yes_no_answer"], "Shorten" in long["decidedly_error"]) == ("", True)


def test_choose(cli, model):
    Path("options.yaml").write_text("drink: [tea, juice]")
    outcome = cli("choose", "Something hot", "--options", "options.yaml", *model, "--json")
    assert outcome.status == 0, outcome.err
    assert outcome.json["decision"]["drink"] in ("tea", "juice")


def test_pick(cli, model):
    text = "Fly on 3 May"
    outcome = cli("pick", text, "--field", "date", *model, "--json")
    assert outcome.status == 0, outcome.err
    assert (outcome.json["value"]["date"] or "") in text
    assert outcome.json["requests"] >= 1


def test_teach_and_ask_what_was_taught(cli, model, cases):
    taught = cli("teach", *cases, "--output", "taught.json", *model)
    assert taught.status == 0, taught.err
    asked = cli("ask", "Rain again", "--taught", "taught.json", *model, "--json")
    assert asked.status == 0, asked.err
    assert list(asked.json["answers"]) == ["wet"]


def test_eval(cli, model, cases):
    outcome = cli("eval", "questions", *cases, "--limit", 4, *model)
    assert outcome.status == 0, outcome.err
    assert "wet" in outcome.out


def test_say(cli, model):
    outcome = cli("say", "Capital of France?", "--max-words", 1, *model, "--json")
    assert outcome.json["stop"] in ("complete", "max_words"), outcome.err
    assert len(outcome.json["text"].split()) == 1

"""Plain questions on the real medium model, through the front door."""

import json

import pytest
from exams import saved
from hypothesis import given
from hypothesis import strategies as st

import decidedly
from decidedly.engine.engine import Engine
from decidedly.models.built_in import BUILT_IN
from decidedly.models.menu_encoder import MenuEncoders
from decidedly.protocol.questions import Request
from decidedly.readouts.plain import menus
from decidedly.readouts.plain.profiles import DEFAULT, profile_of

MODEL = "local:medium"


def choice(instructions, options):
    criteria = options if isinstance(options, dict) else dict.fromkeys(map(str, options))
    return {"type": "choice", "instructions": instructions, "criteria": criteria}


def answer(text, question):
    return decidedly.ask(text, {"q": question}, model=MODEL).answers["q"]


def test_every_built_in_model_has_a_profile_of_its_own():
    profiles = [profile_of(source) for source in BUILT_IN.values()]
    assert len({json.dumps(profile) for profile in [*profiles, DEFAULT]}) == len(BUILT_IN) + 1
    assert all(profile.keys() >= DEFAULT.keys() for profile in profiles)


def test_the_questions_that_once_failed(cli, shared):
    cases = saved("cases.jsonl", shared("faults/questions.jsonl").read_text(encoding="utf-8"))
    figures = cli("eval", "questions", "--cases", cases, "--model", MODEL, "--json").json
    assert [
        name for name, score in figures["questions"].items() if score["correct"] < score["n"]
    ] == []


@pytest.mark.parametrize("size", [8, 9, 24, 25, 41, 51, 200])
@pytest.mark.parametrize("description", [None, "a volume"])
def test_a_stated_number_is_found_in_a_menu_of_any_size(size, description):
    first = max(0, 38 - size)
    options = dict.fromkeys(map(str, range(first, first + size)), description)
    assert answer("Set the volume to 37.", choice("Which volume?", options)).value == "37"


@pytest.mark.parametrize("size", ["9", "9.5"])
@pytest.mark.parametrize("halves", [range(17, 21), range(2, 44)])
def test_a_name_does_not_take_the_probability_of_one_that_it_begins(size, halves):
    question = choice("Which shoe size?", [f"{half / 2:g}" for half in halves])
    assert answer(f"I wear size {size} shoes.", question).value == size


def test_the_letter_case_of_names_changes_nothing():
    names, text = ["sport", "home_life", "money"], "The rent went up."
    shares = [
        list(answer(text, choice("What is it about?", map(case, names))).probabilities.values())
        for case in (str.lower, str.title, str.upper)
    ]
    assert shares[0] == shares[1] == shares[2]


def test_names_that_differ_only_in_case_stay_apart():
    assert len(set(menus.items_of({"US": "", "us": "", "Them": ""}))) == 3


@pytest.mark.parametrize(("text", "dog"), [("My spaniel barks.", True), ("The tap drips.", False)])
def test_a_nouls_definitions_steer_it(text, dog):
    one, other = "it is about a dog", "it is about plumbing"
    for sides, right in (
        ({"true": one, "false": other}, dog),
        ({"true": other, "false": one}, not dog),
    ):
        question = {"type": "noul", "instructions": "Flag it?", "criteria": sides}
        assert answer(text, question).value is right


def test_a_level_shares_probability_with_its_neighbour():
    levels = ["freezing", "cold", "mild", "warm", "boiling"]
    question = {"type": "score", "instructions": "How hot is the water?", "criteria": levels}
    shares = answer("The water is boiling.", question).probabilities
    assert shares["boiling"] > shares["warm"] > shares["cold"]


def test_a_short_text_costs_little_more_than_itself_and_a_long_one_is_read_once():
    rule = "Count only what the writer says of the weather on day {}, and not what is implied. " * 3
    questions = {
        f"q{n}": {"type": "noul", "instructions": rule.format(n, n, n) + "Is it cold?"}
        for n in range(4)
    }
    engine = Engine(BUILT_IN["small"], load_encoder=MenuEncoders())

    def tokens_for(text):
        return engine.answer(Request(state=text, questions=questions)).usage.input_tokens

    tokens_for("It is warm.")
    assert tokens_for("Snow fell all night.") <= 4 * 20  # the rule alone has 60
    assert tokens_for("Hail fell all night. " * 80) < 2 * 480


@given(st.integers(0, 10**6), st.sampled_from(["{}.5", "1{}", "{}0", "2.{}", "{},000"]))
def test_a_number_is_not_mentioned_by_a_longer_one(number, form):
    items = [menus.MenuItem(str(number)), menus.MenuItem(form.format(number))]
    assert list(menus.mentions(f"Make it {form.format(number)}.", items)) == [0, 1]


def test_a_closer_look_is_taken_only_where_the_first_leaves_doubt(monkeypatch):
    monkeypatch.setenv("DECIDEDLY_PREFIX_CACHE_MB", "0")
    request = Request(state="It rains.", questions={"q": choice("Which weather?", ["dry", "wet"])})

    def tokens_read(*looks):
        profile = {**DEFAULT, "choice": looks}
        monkeypatch.setattr("decidedly.engine.engine.profile_of", lambda source: profile)
        return Engine(BUILT_IN["small"]).answer(request).usage.input_tokens

    sure, doubtful, closer = {"listed": 1000.0}, {"listed": 0.001}, {"reminded": 1.0}
    assert tokens_read(sure, closer) == tokens_read(sure) < tokens_read(doubtful, closer)

import itertools
import json
import math
import random
import runpy
from pathlib import Path

import pytest
from exams import MENU, chat_reply, flags_for, literal, saved
from hypothesis import given
from hypothesis import strategies as st
from loopback import system_one
from paths import EXAMPLES, SAMPLES

from decidedly import choose
from decidedly.errors import InputError
from decidedly.running.task_files import read_menu
from decidedly.tasks.choose.constraints import best_combination
from decidedly.tasks.choose.intents import shortlist
from decidedly.tasks.choose.menu import Menu


@pytest.fixture
def run(cli):
    def choose_from(menu, intent, *flags, name="menu.json"):
        return cli("choose", intent, "--options", saved(name, menu), "--no-cache", *flags)

    return choose_from


def test_every_field_goes_in_one_request(run, serve):
    server = serve(literal)
    result = run(MENU, "large, with jazz", *server.flags, "--json").json
    assert result["decision"] == {"size": "large", "sound": "jazz"}
    assert result["fields"]["sound"] == {
        "value": "jazz",
        "probability": 0.8,
        "runner_up": "rain",
        "runner_up_probability": 0.1,
    }
    assert len(server.calls) == 1


def test_the_table_shows_pick_probability_and_runner_up(run, serve):
    lines = run(MENU, "large, with jazz", *serve(literal).flags).out.splitlines()
    assert lines[1].split() == ["size", "large", "89%", "small", "11%"]


def test_the_stored_sample_is_asked_as_written(cli, serve):
    server = serve(literal)
    result = cli(
        "choose", "300 off", "--options", SAMPLES / "menu-v1.yaml", "--no-cache", "--json",
        *server.flags,
    )  # fmt: skip
    asked = server.calls[0].body["questions"]
    assert asked["wordsPerMinute"]["instructions"] == 'What should "words per minute" be set to?'
    assert asked["wordsPerMinute"]["criteria"] == {
        "150": "lowest",
        "300": "medium",
        "450": "highest",
    }
    assert asked["ending"]["instructions"] == "Which sound should close the reading?"
    assert asked["ending"]["criteria"]["rain"] == "falling rain (also: drizzle)"
    decision = result.json["decision"]
    assert (decision["wordsPerMinute"], decision["visuals"], decision["style"]) == (
        300,
        "off",
        "none",
    )


def test_a_constraint_moves_the_field_that_loses_least(run, serve):
    weights = {"off": 6, "on": 4, "none": 1, "vivid": 9}
    server = serve(lambda call: system_one(call.body, weight=lambda _, option: weights[option]))
    menu = {
        "fields": {"visuals": ["off", "on"], "style": ["none", "vivid"]},
        "constraints": [{"if": {"visuals": "off"}, "then": {"style": "none"}}],
    }
    result = run(menu, "x", *server.flags, "--json").json
    assert result["decision"] == {"visuals": "on", "style": "vivid"}
    assert result["fields"]["visuals"]["runner_up"] == "off"


@pytest.mark.parametrize("seed", range(40))
def test_the_best_combination_is_the_one_that_brute_force_finds(seed):
    rng = random.Random(seed)
    fields = {name: list("xyz") for name in "abcd"}

    def side():
        names = rng.sample(list(fields), rng.randint(1, 2))
        return {name: rng.sample("xyz", rng.randint(1, 2)) for name in names}

    rules = [{"if": side(), "then": side()} for _ in range(rng.randint(1, 14))]
    menu = Menu.of({"fields": fields, "constraints": rules})
    scores = {name: {value: math.log(rng.random()) for value in "xyz"} for name in fields}
    every = (dict(zip(fields, each, strict=True)) for each in itertools.product("xyz", repeat=4))
    allowed = [each for each in every if all(rule.allows(each) for rule in menu.constraints)]
    if allowed:
        best = max(allowed, key=lambda each: sum(scores[name][each[name]] for name in each))
        assert best_combination(menu, scores) == best
    else:
        with pytest.raises(InputError):
            best_combination(menu, scores)


def test_constraints_that_nothing_meets_are_refused_before_any_call(run, serve):
    server = serve(literal)
    rules = [{"if": {"a": one}, "then": {"a": other}} for one, other in ("xy", "yx")]
    outcome = run({"fields": {"a": ["x", "y"]}, "constraints": rules}, "x", *server.flags)
    assert outcome.refuses("constraints")
    assert not server.calls


SOUNDS = {f"sound-{n}": None for n in range(50)} | {
    "softRain": {"aliases": ["drizzle"]},
    "café": None,
    "雨": None,
    "C++": None,
}


@pytest.mark.parametrize(
    ("intent", "value"),
    [
        ("A DRIZZLE, please", "softRain"),
        ("some soft rain", "softRain"),
        ("sound 41!", "sound-41"),
        ("in a cafe\u0301", "café"),
        ("今日は雨です", "雨"),
        ("like C++", "C++"),
    ],
)
def test_a_shortlist_holds_what_the_intent_names(run, serve, intent, value):
    server = serve(literal)
    run({"sound": {"values": SOUNDS, "shortlist": 4}}, intent, *server.flags)
    offered = server.calls[0].body["questions"]["sound"]["criteria"]
    assert len(offered) == 4
    assert value in offered


@given(st.sets(st.integers(0, 49), max_size=8), st.integers(0, 7))
def test_a_shortlist_grows_to_hold_every_named_value(named, slot):
    setting = Menu.of({"sound": {"values": SOUNDS, "shortlist": 4}}).fields["sound"]
    names = {f"sound-{n}" for n in named}
    offered = {option.name for option in shortlist(" or ".join(names), setting, slot)}
    assert names <= offered
    assert len(offered) == max(4, len(names))


@pytest.mark.parametrize(
    ("name", "menu", "words"),
    [
        ("m.json", "", "is empty"),
        ("m.json", '{"a": ["x"', "line 1"),
        ("m.json", ["x"], "expected fields"),
        ("m.json", {}, "expected fields"),
        ("m.json", '{"a": ["x"],\n"a": ["y"]}', "line 2: the key 'a' is given twice"),
        ("m.yaml", "version: 1\nfeilds: {a: [x]}", "'feilds' is not a key"),
        ("m.yaml", "Fields: {a: [x]}", "did you mean 'fields'"),
        ("m.yaml", "fields: [a, b]\nversion: 1", "'fields' must map"),
        ("m.yaml", "a: [x]\nconstraints: [{if: {a: x}, then: {a: x}}]", "'constraints' goes"),
        ("m.yaml", "a: [x]\nopen_phrases: [whatever]", "'open_phrases' goes"),
        ("m.yaml", "fields: {a: [x]}\nconstrains: []", "did you mean 'constraints'"),
        ("m.yaml", "a: [x]\nrules: [{if: {a: x}, then: {a: x}}]", "'rules' goes"),
        ("m.yaml", "fields: {a: [x]}\nconstraints: {if: {a: x}}", "constraints: expected a list"),
        ("m.yaml", "a: {vaules: [x]}", "'vaules'"),
        ("m.yaml", "a: {Values: x}", "'Values'"),
        ("m.yaml", "a: {choices: {x: y}}", "'choices'"),
        ("m.json", {"a": {"question": "Which?", "rain": "wet"}}, "under 'values'"),
        ("m.yaml", "a: {values: {x: {descripton: y}}}", "did you mean 'description'"),
        ("m.json", {"a": ["caf\u00e9", "cafe\u0301"]}, "offered twice"),
        ("m.json", {"a": []}, "0 values"),
        ("m.json", {"a": "x"}, "list the values"),
        ("m.json", {"a": [1, "1"]}, "'1' is offered twice"),
        ("m.json", '{"a": [NaN]}', "nan"),
        ("m.json", {"a": [None]}, "text or a number"),
        ("m.json", {"a": {"values": ["x"], "qestion": "?"}}, "qestion"),
        ("m.json", {"version": 2, "fields": {"a": ["x"]}}, "version"),
        ("m.json", {"a": list(range(10_001))}, "10,000"),
        ("m.yaml", "a: [x]\na: [y]\n", "line 2"),
        ("m.yaml", "a: [x\nb: [y]\n", "not valid YAML"),
        ("m.yaml", "fields: {a: [x]}\nconstraints: [{if: {a: x}, then: {a: q}}]", "'q'"),
        ("m.yaml", "fields: {a: [x]}\nconstraints: [{if: {b: x}, then: {a: x}}]", "'b'"),
    ],
)
def test_a_bad_menu_gets_one_line(run, name, menu, words):
    assert run(menu, "x", name=name).refuses(name, words)


@given(st.text(alphabet='ab1.:,-[]{}"&*!|>#? \n\t', max_size=30))
def test_any_yaml_gives_a_menu_or_a_message(text):
    try:
        assert read_menu(saved("fuzzed.yaml", text)).fields
    except InputError as error:
        assert "fuzzed.yaml" in str(error)  # noqa: PT017


@pytest.mark.parametrize("name", ["fields", "constraints", "version", "opening_phrase"])
def test_a_plain_field_may_have_a_name_like_a_key(name):
    menu = {name: ["few", "many"], "size": ["s"]}
    assert read_menu(menu).offered() == menu


def test_yaml_keeps_marks_that_are_offered_as_values():
    menu = read_menu(saved("m.yml", "a: [~, +]\nb: {values: {<<: back, ~: home}}"))
    assert menu.offered() == {"a": ["~", "+"], "b": ["<<", "~"]}


def test_yaml_keeps_words_and_versions_as_written():
    menu = read_menu(saved("m.yml", "\ufeffa: [off, no, 1.10, 007, 2.5, 12:30]\r\n"))
    assert menu.offered() == {"a": ["off", "no", "1.10", "007", 2.5, "12:30"]}


@pytest.mark.parametrize(
    "text",
    [
        "sound: {rain: falling rain, none: ~}",
        "sound: {<<: {rain: wet, none: }, rain: falling rain}",
        "fields: {x: &it {values: {rain: falling rain, none: }}, sound: {<<: *it, shortlist: 5}}",
    ],
)
def test_short_and_merged_forms_describe_values(run, serve, text):
    server = serve(literal)
    assert run(text, "rain", *server.flags, name="m.yaml").status == 0
    asked = server.calls[0].body["questions"]["sound"]
    assert asked["criteria"] == {"rain": "falling rain", "none": None}


def test_a_constraint_may_use_the_other_normal_form(run, serve):
    fields = {"caf\u00e9": ["th\u00e9", "eau"], "cup": ["large", "small"]}
    rule = {"if": {"cafe\u0301": "the\u0301"}, "then": {"cup": "small"}}
    menu = {"fields": fields, "constraints": [rule]}
    decision = run(menu, "th\u00e9", *serve(literal).flags, "--json").json["decision"]
    assert decision == {"caf\u00e9": "th\u00e9", "cup": "small"}


def test_a_large_menu_with_a_chain_of_constraints_is_settled(run, serve):
    fields = {f"f{n}": [f"v{value}." for value in range(1000)] for n in range(20)}
    rules = [{"if": {f"f{n}": "v7."}, "then": {f"f{n + 1}": "v5."}} for n in range(0, 20, 2)]
    menu = {"fields": fields, "constraints": rules}
    decision = run(menu, "v7.", *serve(literal).flags, "--json").json["decision"]
    assert list(decision.values()).count("v7.") == 10


def test_a_chat_model_may_choose_but_must_keep_to_the_menu(run, serve):
    replies = iter([json.dumps({"size": "small", "sound": s}) for s in ("rain", "polka")])
    flags = flags_for(serve(lambda call: chat_reply(next(replies))), "chat:m")
    assert run(MENU, "x", *flags, "--json").json["decision"] == {"size": "small", "sound": "rain"}
    assert run(MENU, "x", *flags).refuses("sound", "not offered", status=1)


@pytest.mark.parametrize("model", ["embed", "local:small"])
def test_a_real_model_follows_a_plain_wish(model):
    menu = {"weather": ["snow", "sunshine", "thunder"]}
    wishes = {"A bright, sunny day.": "sunshine", "Let it snow.": "snow"}
    chosen = {wish: choose(wish, menu, model=model, cache=False) for wish in wishes}
    assert {wish: selection.decision["weather"] for wish, selection in chosen.items()} == wishes


def test_the_example_runs(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["choose_settings.py", "embed"])
    runpy.run_path(EXAMPLES / "choose_settings.py")
    assert "sound: rain" in capsys.readouterr().out


def test_a_chat_model_gets_no_inherited_header_and_takes_no_budget(cli, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer secret\nGateway-Key: secret")
    Path("menu.json").write_text('{"size": ["s", "l"]}')
    server = serve(lambda call: chat_reply('{"size": "l"}'))
    choosing = [
        "choose",
        "big",
        "--options",
        "menu.json",
        "--no-cache",
        "--model",
        "chat:x",
        "--base-url",
        server.url,
    ]
    assert cli(*choosing, "--max-cost", 0).refuses("Budgets")
    assert cli(*choosing).status == 0
    [call] = server.calls
    assert "secret" not in str(call.headers)

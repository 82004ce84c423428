"""Answers from a text, titles, phrases, alternatives and the forms of listed words."""

import csv
import io
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from exams import saved
from hypothesis import given
from hypothesis import strategies as st
from loopback import system_one
from scripted import HOSTILE, Scripted, compose, hostile, kind

import decidedly
from decidedly import InputError
from decidedly.tasks.compose.job import CompositionJob

NOTICE = "The pool opens at 9:30. Dr. J. Okoro teaches\non Mondays. A swim costs £4.50."
BOARD = ["yes", "no", "I want", "I want…", "ice cream", "water", "Thanks, I will."]


def wanting(*words, enough=0.9):
    """Says the words in turn, where they are on offer, and then ends."""

    def weight(question, option):
        shown = re.search(r"follows '(.*)' in the reply", str(question.get("instructions")))
        if "capitals" in str(question.get("instructions")):
            return float(option.endswith(words) and "," not in option and "-" not in option) + 0.01
        place = len(shown[1].split()) if shown else 0
        return 99.0 if option.lower() == [*words, "(end)"][min(place, len(words))] else 0.01

    return {"weight": weight, "noul": lambda question: 1 - enough}


def test_a_grounded_reply_names_its_sentence(cli, serve):
    server = serve(lambda call: system_one(call.body, **wanting("okoro", "teaches")))
    command = ["say", "Who teaches?", "--context", saved("n.txt", NOTICE), "--grounded"]
    reply = cli(*command, *server.flags, "--json").json
    assert (reply["text"].lower(), reply["answered"]) == ("okoro teaches.", True)
    assert reply["source"] == "Dr. J. Okoro teaches\non Mondays."
    assert "From: Dr. J. Okoro teaches on Mondays." in cli(*command, *server.flags).err


def test_what_a_text_does_not_say_is_declined_in_one_request_and_replays(cli, serve):
    server = serve(lambda call: system_one(call.body, **wanting(enough=0.1)))
    command = ["say", "How deep is it?", "--context", saved("n.txt", NOTICE), "--grounded"]
    outcome = cli(*command, *server.flags, "--json", "--trace", "run.jsonl")
    assert (outcome.status, outcome.json["answered"], outcome.json["text"]) == (0, False, "")
    assert len(server.calls) == 1
    replayed = cli("replay", "run.jsonl")
    assert (replayed.status, replayed.out, "does not say" in replayed.err) == (0, "", True)


def test_a_long_text_is_answered_from_the_passage_that_says():
    class Reader(Scripted):
        async def decide(self, request):
            self.rules = wanting("£4.50", enough=float("swim" in str(request.state)))
            return await super().decide(request)

    text = "Nothing is said here. " * 400 + NOTICE + " Nor is it here." * 400
    reply = compose(
        CompositionJob.of("say", "How much?", {"context": text, "grounded": True}), Reader()
    )
    assert (reply.text, reply.source) == ("£4.50.", "A swim costs £4.50.")


@pytest.mark.parametrize("listed", [None, ["Paris", "seven", "10", "pool", "Okoro", "at"]])
def test_no_name_or_number_is_on_offer_but_the_texts(listed):
    decider = Scripted(noul=lambda question: 0.0)
    settings = {"context": NOTICE, "grounded": True, "max_words": 1, "vocab": listed}
    compose(CompositionJob.of("say", "Do seven or 10 swim in Paris?", settings), decider)
    [page, *_] = (
        request.questions["next"] for request in decider.requests if "next" in request.questions
    )
    offered = {name.lower() for name in page.criteria}
    assert {"okoro", "pool", "at"} <= offered
    assert not offered & {"paris", "seven", "one", "two", "first"}
    assert {name for name in offered if re.search(r"[\d…]", name)} <= {"9:30", "£4.50"}


def test_a_number_that_looks_like_a_lists_can_be_the_answer():
    settings = {"context": "Seats: 12. Doors: 4. It is red.", "grounded": True}
    reply = compose(
        CompositionJob.of("say", "How many seats?", settings), Scripted(**wanting("12"))
    )
    assert (reply.text, reply.source) == ("12.", "Seats: 12.")


def test_the_real_model_answers_from_a_text():
    reply = decidedly.say("What does a swim cost?", context=NOTICE, model="local:small")
    assert "4.50" in reply.text
    assert not re.match(r"(yes|no)\b", reply.text, re.IGNORECASE)


@pytest.mark.slow
def test_the_judge_answers_what_a_text_says_and_declines_the_rest():
    answer = partial(decidedly.say, context=NOTICE, grounded=True)
    assert answer("What does a swim cost?").source == "A swim costs £4.50."
    assert not answer("How deep is the pool?").answered


@pytest.mark.parametrize(
    ("question", "opens_with_no"),
    [
        ("What does a swim cost?", False),
        ("Can you tell me what it costs?", False),
        ("Name a fish.", False),
        ("Is the pool open?", True),
        ("When it rains, is it open?", True),
        ("Hungry?", True),
    ],
)
def test_only_a_yes_or_no_question_is_answered_with_one(question, opens_with_no):
    job = CompositionJob.of("say", question, {"max_words": 2, "tries": 1})
    reply = compose(job, Scripted(**wanting("no", "water")))
    assert (reply.words[0].text.lower().strip(",") == "no") == opens_with_no


def test_an_alternative_that_the_text_does_not_support_is_left_out():
    def alternatives(belief):
        def noul(question):
            return belief if "correct answer" in str(question["instructions"]) else 0.1

        settings = {"context": NOTICE, "grounded": True, "alternatives": 3, "max_words": 1}
        job = CompositionJob.of("say", "Who teaches?", settings)
        return compose(job, Scripted(**wanting("okoro") | {"noul": noul})).alternatives

    assert len(alternatives(0.9)) == 3
    assert [text.lower() for text in alternatives(0.1)] == ["okoro."]


@pytest.mark.parametrize("flags", [["--alternatives", 2], ["--inflect"]])
def test_a_flag_adds_no_instruction_and_the_users_own_is_sent(cli, serve, flags):
    server = serve(lambda call: system_one(call.body))
    command = ["say", "Why?", "--vocab", saved("v.txt", "cat dog"), "--max-words", 1, *server.flags]

    def first_messages(*more):
        server.calls.clear()
        cli(*command, *more)
        # Requests arrive in any order, and the calibration's leaves the question out.
        sent = (call.body["state"]["messages"] for call in server.calls)
        return next(messages for messages in sent if "Why?" in messages[-1]["content"])

    assert first_messages(*flags) == first_messages()
    assert "Be kind." in first_messages(*flags, "--instruction", "Be kind.")[-1]["content"]


def test_a_context_from_a_pipe_is_announced_once(serve):
    server = serve(lambda call: system_one(call.body))
    command = [sys.executable, "-m", "decidedly", "say", "Who?", "--max-words", "1", *server.flags]
    log = subprocess.run(command, input=NOTICE, capture_output=True, text=True).stderr
    assert log.count("characters of context from") == 1


@given(
    name=st.sampled_from(HOSTILE),
    seed=st.integers(0, 99),
    include=st.lists(st.sampled_from(["ice", "cream", "will", "no"]), max_size=2),
    max_words=st.integers(1, 7),
    count=st.integers(1, 4),
)
def test_phrases_stay_whole_and_alternatives_differ(name, seed, include, max_words, count):
    settings = {"phrases": BOARD, "include": include, "max_words": max_words}
    try:
        job = CompositionJob.of("say", "Hungry?", settings | {"alternatives": count}, seed=seed)
    except InputError:
        assert max_words < 3 * len(include)
        return
    texts = compose(job, hostile(name, seed)).alternatives
    assert 0 < len(set(texts)) == len(texts) <= count
    phrase = "|".join(map(re.escape, BOARD))
    for text in texts:
        assert re.fullmatch(rf"(({phrase}),? ?)+\.?", text, re.IGNORECASE)
        assert len(text.split()) <= max_words
        assert re.search(".*".join(include), text, re.IGNORECASE)


@pytest.mark.parametrize(
    "content",
    [
        "I want\nice cream\nyes, please\n",
        "\ufeff# Board\r\n\r\n  I  want \r\nice cream\r\nIce Cream\r\nyes, please",
        'I want,,\nice cream,,\n"yes, please",,\n',
        "- I want\n- ice cream\n- yes, please\n",
    ],
)
def test_phrases_read_the_same_however_they_were_saved(cli, serve, content):
    server = serve(lambda call: system_one(call.body))
    cli("say", "Hungry?", "--phrases", saved("p.txt", content), *server.flags)
    [page, *_] = (
        call.body["questions"] for call in server.calls if "next" in call.body["questions"]
    )
    assert set(page["next"]["criteria"]) == {"I want", "ice cream", "yes, please"}


def test_the_real_model_speaks_from_a_board(cli):
    board = saved("p.txt", "yes\nno\nmaybe\nice\nice cream\nI want\nplease")
    flags = ["--phrases", board, "--model", "local:small"]
    replies = cli("say", "Are you hungry?", *flags, "--alternatives", 3).out.splitlines()
    assert len(set(replies)) == 3
    assert re.match(r"yes|no", replies[0], re.IGNORECASE)
    assert "ice cream" in cli("say", "Which cold dessert?", *flags, "--prefix", "I want").out


def test_an_alternative_does_not_repeat_the_gist_of_an_earlier_one():
    def weight(question, option):
        opening = "opens" in question["instructions"]["question"]
        ranks = {"I want": 9} if opening else {"pizza": 9, "soup": 5}
        return ranks.get(option, 0.1) if kind(question) == "fill" else 1

    settings = {"phrases": ["I want", "pizza", "soup"], "alternatives": 2, "max_words": 3}
    reply = compose(
        CompositionJob.of("say", "Lunch?", settings | {"tries": 1}), Scripted(weight=weight)
    )
    assert [words[-1].strip(".") for words in map(str.split, reply.alternatives)] == [
        "pizza",
        "soup",
    ]


def test_inflect_admits_exactly_the_forms_of_listed_words():
    decider = Scripted()
    settings = {"vocab": ["be", "you", "foot", "good", "Paris"], "inflect": True, "max_words": 1}
    compose(CompositionJob.of("say", "Why?", settings), decider)
    forms = "be am is are was were been being you your yours yourself yourselves "
    forms += "foot feet foots footed footing good goods better best Paris"
    assert set(decider.requests[0].questions["next"].criteria) == set(forms.split())


@given(
    name=st.sampled_from(HOSTILE),
    seed=st.integers(0, 99),
    max_words=st.integers(1, 6),
    max_chars=st.none() | st.integers(3, 40),
)
def test_a_title_keeps_its_limits_and_has_no_stop(name, seed, max_words, max_chars):
    limits = {"max_words": max_words, "max_chars": max_chars, "vocabulary_size": 300}
    job = CompositionJob.of(
        "title", "1. Boil the eggs. 2. Peel them in the U.S. way.", limits, seed=seed
    )
    text = compose(job, hostile(name, seed)).text
    assert 0 < len(text.split()) <= max_words
    assert len(text) <= (max_chars or len(text))
    assert not re.search(r"\d|[.,;:]$", text)


def test_a_number_that_looks_like_a_lists_can_be_in_a_title():
    job = CompositionJob.of("title", "Seats: 12. Doors: 4. It is red.", {"max_words": 1})
    assert compose(job, Scripted(**wanting("12"))).text == "12"


def test_the_real_model_titles_a_text_and_a_table_alike(cli):
    text, flags = "My kettle leaks from the lid.", ["--model", "local:small", "--max-words", 4]
    title = cli("title", text, *flags, "--json").json["text"]
    assert "kettle" in title.lower()
    saved("in.csv", f"id,Text\n007,{text}\n008,\n")
    assert cli("title", "--input", "in.csv", "--output", "out.csv", *flags).status == 1
    titled, blank = csv.DictReader(io.StringIO(Path("out.csv").read_text(encoding="utf-8")))
    assert (titled["id"], titled["title_answer"]) == ("007", title)
    assert (blank["title_answer"], bool(blank["decidedly_error"])) == ("", True)


def test_a_name_that_draws_the_model_whatever_the_draft_is_discounted():
    def weight(question, option):
        drawn = {"the": 90, "cats": 1} if kind(question) == "lean" else {"the": 5, "cats": 4}
        return drawn.get(option, 0.1)

    job = CompositionJob.of(
        "say", "Who?", {"vocab": ["the", "cats", "dogs"], "max_words": 1, "tries": 1}
    )
    assert compose(job, Scripted(weight=weight)).text == "Cats"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["say", "Hi", "--grounded"], "context"),
        (["say", "Hi", "--inflect"], "--vocab"),
        (["say", "Hi", "--inflect", "--vocab", "p.txt", "--language", "de"], "English"),
        (["say", "Hi", "--alternatives", 0], "alternatives"),
        (["say", "Hi", "--phrases", "empty.txt"], "empty.txt"),
        (["say", "Hi", "--phrases", "p.txt", "--max-words", 1], "--max-words"),
        (["say", "Hi", "--phrases", "p.txt", "--include", "cake"], "--phrases"),
        (["title", " "], "text"),
        (["title", "Hi", "--input", "p.txt"], "--input"),
        (["title", "Hi", "--max-words", 0], "max_words"),
    ],
)
def test_bad_input_is_refused_before_any_call(cli, serve, arguments, cause):
    server = serve(lambda call: system_one(call.body))
    saved("p.txt", "ice cream")
    saved("empty.txt", "\n")
    assert cli(*arguments, *server.flags).refuses(cause)
    assert not server.calls

"""Whatever a decider answers, a composer ends, keeps its budget and says only what it offered."""

import asyncio
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import HOSTILE, Scripted, compose, hostile, runner_for

from decidedly import Budget, InputError
from decidedly.models.stand_in import in_hundredths
from decidedly.protocol.limits import Limits, modelled_tokens
from decidedly.protocol.questions import Choice, Request
from decidedly.tasks.compose.frequency import frequent_words
from decidedly.tasks.compose.job import CompositionJob
from decidedly.tasks.compose.word_by_word.dictionary import DictionarySection, open_page
from decidedly.tasks.task import send

VOCAB = ["I", "cats", "sleep", "all", "day", "end", "extraordinarily"]
SETTINGS = {
    "say": {"vocab": VOCAB},
    "talk": {"vocab": VOCAB},
    "diffuse": {"vocab": VOCAB},
    "spell": {"max_steps": 25},
    "spell greedy": {"max_steps": 25, "mode": "greedy"},
}


def job_for(composer, seed=0):
    return CompositionJob.of(
        composer.split()[0], "Why is Paris grey?", SETTINGS[composer], seed=seed
    )


def words_of(text):
    return re.findall(r"[\w']+", text.lower())


@pytest.mark.parametrize("name", HOSTILE)
@pytest.mark.parametrize("composer", SETTINGS)
def test_a_composer_ends_with_no_budget_and_says_only_what_it_offered(composer, name):
    result = compose(job_for(composer), hostile(name))
    if composer.startswith("spell"):
        assert re.fullmatch(r"[ -~\n\t]{0,25}", result.text)
    else:
        assert set(words_of(result.text)) <= {word.lower() for word in VOCAB}
    words = words_of(result.text)
    runs = list(zip(words, words[1:], words[2:], strict=False))
    assert len(set(runs)) == len(runs), "It has gone round in a loop."
    assert result.text.strip() or not result.complete
    assert name != "never complete" or not result.complete


@given(
    composer=st.sampled_from(list(SETTINGS)),
    name=st.sampled_from(HOSTILE),
    seed=st.integers(0, 99),
    requests=st.integers(0, 30),
    tokens=st.integers(0, 40_000),
    limits=st.builds(Limits, options=st.integers(2, 255), questions=st.integers(1, 64)),
)
def test_budgets_and_limits_hold_for_what_is_really_sent(
    composer, name, seed, requests, tokens, limits
):
    decider = hostile(name, seed)
    decider.limits = limits
    result = compose(
        job_for(composer, seed), decider, Budget(max_requests=requests, max_tokens=tokens)
    )
    assert result.requests == len(decider.requests) <= requests
    assert result.input_tokens == sum(map(modelled_tokens, decider.requests)) <= tokens
    for request in decider.requests:
        assert len(request.questions) <= limits.questions
        assert all(
            len(q.criteria) <= limits.options
            for q in request.questions.values()
            if q.type == "choice"
        )


some_words = st.lists(st.sampled_from([*VOCAB, "Cats", "the", "zebra", "1999"]), max_size=3)


@settings(max_examples=200)
@given(
    name=st.sampled_from(HOSTILE),
    seed=st.integers(0, 99),
    vocab=st.none() | st.just(VOCAB),
    include=some_words,
    ban=some_words,
    prefix=some_words.map(" ".join),
    max_words=st.integers(1, 8),
    max_chars=st.none() | st.integers(1, 50),
)
def test_says_guarantees_hold_or_are_refused_beforehand(
    name, seed, vocab, include, ban, prefix, max_words, max_chars
):
    values = {
        "vocab": vocab,
        "include": include,
        "ban": ban,
        "max_words": max_words,
        "max_chars": max_chars,
    }
    try:
        job = CompositionJob.of(
            "say", "Why do cats nap?", values | {"vocabulary_size": 300}, prefix=prefix, seed=seed
        )
    except InputError:
        needed = words_of(" ".join([prefix, *include]))
        clash = set(needed) & set(words_of(" ".join(ban)))
        foreign = vocab and set(needed) - set(words_of(" ".join(vocab)))
        cramped = len(needed) > max_words or max(3, len(" ".join(needed))) > (max_chars or 999)
        assert clash or foreign or cramped
        return
    text = compose(job, hostile(name, seed)).text
    said = words_of(text)
    assert text.startswith(prefix)
    assert len(text.split()) <= max_words
    assert len(text) <= (max_chars or len(text))
    assert not set(said) & set(words_of(" ".join(ban)))
    assert not vocab or set(said) <= set(words_of(" ".join(vocab)))
    remaining = iter(said)
    assert all(word.lower() in remaining for word in include)


def test_included_words_stay_as_they_were_typed():
    typed = ["C++", "$5", "-3", "50%", "U.S.", "owl@example.org"]
    job = CompositionJob.of(
        "say", "What?", {"include": typed, "max_words": 6, "vocabulary_size": 9}
    )
    assert compose(job, hostile("zeros")).text.replace(",", "").lower().split() == [
        w.lower() for w in typed
    ]


@pytest.mark.parametrize("composer", ["say", "diffuse"])
def test_no_chance_of_an_ending_is_not_an_ending(composer):
    assert not compose(job_for(composer), hostile("zeros")).complete


def test_a_script_with_thousands_of_first_characters_loses_no_word():
    words = [chr(0x4E00 + n) + "x" for n in range(1000)]
    page = open_page(DictionarySection("", words), 100)
    assert len(page.words) + sum(len(section.words) for section in page.sections) == 1000


def test_every_word_of_the_dictionary_is_on_exactly_one_page():
    words = frequent_words(100_000)
    front = open_page(DictionarySection("", words), 100)
    pages, listed = [front], []
    while pages:
        page = pages.pop()
        assert len(page.words) + len(page.sections) <= 254
        listed += page.words
        pages += [open_page(section, 200) for section in page.sections]
    assert sorted(listed) == sorted(words)


@pytest.mark.parametrize(
    "wanted", ["vesuvius", "pith", "1923", "8,848", "3.14", "0.5", "21st", "1960s", "zürich"]
)
def test_say_reaches_a_rare_word_or_a_number(wanted):
    def weight(question, option):
        criteria = question["criteria"]
        starts = [name for name in criteria if name[-1] == "…" and wanted.startswith(name[:-1])]
        best = (
            "(end)"
            if "(end)" in criteria
            else wanted
            if wanted in criteria
            else max(starts, key=len, default="")
        )
        return float(option == best)

    reply = compose(CompositionJob.of("say", "What?", {"tries": 1}), Scripted(weight=weight))
    assert reply.text.lower() == wanted + "."


@given(st.lists(st.floats(0.001, 1), min_size=2, max_size=60), st.integers(2, 9))
def test_heats_and_a_final_recover_the_whole_distribution(weights, most):
    decider = Scripted(Limits(options=most), weight=lambda question, option: weights[int(option)])
    question = Choice(criteria=dict.fromkeys(map(str, range(len(weights)))))
    task = send(Request(state="s", questions={"q": question}))
    response, _ = asyncio.run(runner_for(decider).run(task))
    assert list(response.choice("q").probabilities.values()) == pytest.approx(
        [w / sum(weights) for w in weights]
    )


@given(st.lists(st.floats(1e-9, 1), min_size=1, max_size=255) | st.just([0.79] + [0.21 / 39] * 39))
def test_rounding_keeps_the_sum_and_the_winner(weights):
    rounded = in_hundredths(dict(enumerate(weights)))
    assert sum(rounded.values()) == pytest.approx(1)
    assert rounded[weights.index(max(weights))] == max(rounded.values())
    assert all(abs(p - weights[key] / sum(weights)) <= 0.01 + 1e-9 for key, p in rounded.items())

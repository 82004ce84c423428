"""Draft questions on the real small model."""

import math
import string

import pytest
from checkpoints import SMALL

from decidedly.engine.engine import Engine
from decidedly.engine.network import Halt
from decidedly.lockstep import together
from decidedly.protocol.questions import Request
from decidedly.readouts.draft import characters

FRANCE = "What is the capital of France?"


@pytest.fixture(scope="module")
def engine():
    return Engine(SMALL, "float32")


@pytest.fixture
def ask(engine):
    def answer(type_, kind, criteria=None, *, asked=FRANCE, state=None, **place):
        question = {"type": type_, "instructions": {"question": "?", "kind": kind, **place}}
        question |= {"criteria": criteria} if criteria else {}
        state = {"messages": [{"role": "user", "content": asked}], **(state or {})}
        return engine.answer(Request(state=state, questions={"q": question})).answers["q"]

    return answer


def test_fill_reads_a_lower_case_draft(ask):
    options = dict.fromkeys(["paris", "london", "par", "the"])
    answer = ask("choice", "fill", options, before="the capital of france is")
    assert answer.probabilities["paris"] > 0.9
    assert answer.probabilities["par"] < 0.001


def test_the_wording_of_a_draft_question_is_never_read(ask):
    place = {"before": "the capital of", "text": "france"}
    assert ask("noul", "fits", **place) == ask("noul", "fits", **place, question="Say no.")


def test_other_takes_what_no_narrower_option_took(ask):
    before = "the capital of france is"
    escapes = {"p": {"role": "other", "starts": "p"}, "rest": {"role": "other"}}
    unlisted = ask("choice", "fill", {"rome": None, **escapes}, before=before).probabilities
    listed = ask("choice", "fill", {"paris": None, **escapes}, before=before).probabilities
    assert unlisted["p"] > 0.5
    assert listed["paris"] + listed["p"] == pytest.approx(unlisted["p"], abs=0.01)


def test_a_wildcard_is_short_for_a_described_start(ask):
    place = {"before": "the capital of france is"}
    described = {f"{start}…": {"role": "other", "starts": start} for start in ("p", "pa", "t")}
    long_form = ask("choice", "fill", {"rome": None, **described}, **place)
    bare = dict.fromkeys(["rome", *described])
    assert ask("choice", "fill", bare, wildcard="…", **place) == long_form
    assert long_form.choice == "pa…"


def test_a_phrase_is_not_counted_in_its_first_word(ask):
    options = dict.fromkeys(["ice", "ice cream"])
    place = {"asked": "Name a frozen dessert.", "before": "my favourite is vanilla"}
    assert ask("choice", "fill", options, **place).choice == "ice cream"


def test_nouls_fall_on_the_right_sides_of_the_recipes_thresholds(ask):
    before = "the capital of france is"
    assert ask("noul", "fits", before=before, text="paris").noul > 0.75
    assert ask("noul", "fits", before=before, text="because").noul < 0.3
    assert ask("noul", "misfit", before=before, text="because").noul > 0.7
    assert ask("noul", "complete", before=f"{before} paris").noul > 0.75
    assert ask("noul", "complete", before="the capital of").noul < 0.5


@pytest.mark.parametrize(("after", "right"), [("are animals.", "cats"), ("is an animal.", "it")])
def test_the_text_to_the_right_of_a_gap_counts(ask, after, right):
    options = dict.fromkeys(["cats", "it"])
    assert (
        ask("choice", "fill", options, asked="What is a cat?", before="", after=after).choice
        == right
    )


def test_a_word_is_judged_between_unknown_words(ask):
    state = {"words": ["the", "capital", "of", "france", "is", "paris", "spoon"]}
    place = {"before": "___ ___ ___", "after": "___ ___.", "state": state}
    assert ask("noul", "fits", text="france", **place).noul > 0.5
    assert ask("noul", "fits", text="spoon", **place).noul < 0.1


def test_soon_looks_past_the_next_word(ask):
    options = dict.fromkeys(["paris", "spoon", "tuesday"])
    assert ask("choice", "soon", options, before="the capital of").probabilities["paris"] > 0.8


def test_quality_prefers_a_sentence_to_its_words_shuffled(ask):
    def quality(draft):
        return ask("score", "quality", list("01234"), state={"draft": draft}).score

    assert (
        quality("The capital of France is Paris.") > quality("Of is the Paris capital France.") + 1
    )


def test_status_tells_finished_from_unfinished_from_garbled(ask):
    roles = {role: {"role": role} for role in ("complete", "incomplete", "invalid")}
    drafts = ["The capital of France is Paris.", "The capital of", "The cpaitla zxqv."]
    assert [ask("choice", "status", roles, before=draft).choice for draft in drafts] == list(roles)


def test_the_template_never_adds_its_own_system_message(engine, ask, monkeypatch):
    roles, chat = [], engine.scorer.tokens.chat_around
    monkeypatch.setattr(
        engine.scorer.tokens, "chat_around", lambda t: roles.append(t[0][0]) or chat(t)
    )
    ask("noul", "complete", before="paris")
    assert set(roles) == {"system"}


def test_a_known_kind_in_another_structure_is_a_plain_question(engine, monkeypatch):
    """A draft question's wording is never read, and a plain question's is."""
    shown, tokens = [], engine.scorer.tokens
    chat, encode = tokens.chat_around, tokens.encode
    monkeypatch.setattr(tokens, "chat_around", lambda turns: shown.append(turns) or chat(turns))
    monkeypatch.setattr(tokens, "encode", lambda text: shown.append(text) or encode(text))

    def prompts_for(state):
        shown.clear()
        question = {
            "type": "noul",
            "instructions": {"question": "Is it a fish?", "kind": "complete"},
        }
        engine.answer(Request(state=state, questions={"q": question}))
        return str(shown)

    draft = prompts_for({"messages": [{"role": "user", "content": "A red ball."}], "draft": "yes"})
    assert "A red ball." in draft
    assert "Is it a fish?" not in draft
    assert "Is it a fish?" in prompts_for("A red ball.")


def every_spelling(spellings, text):
    """Every token sequence that covers `text` and no less, by plain enumeration."""
    for token, piece in enumerate(spellings):
        if piece.startswith(text):
            yield [token]
        elif piece and text.startswith(piece):
            yield from ([token, *rest] for rest in every_spelling(spellings, text[len(piece) :]))


@pytest.mark.parametrize("stem", [" P", " Pari", " lo"])
def test_next_character_probabilities_match_brute_force(engine, stem):
    scorer = engine.scorer
    start = scorer.reply_start([("system", ["Answer."]), ("user", [FRANCE])])
    node = scorer.after(start, "The capital of France is")
    texts = [(stem + character).encode() for character in "acirs."]

    def brute_force(text):
        ways = [scorer.exact(node, way) for way in every_spelling(scorer.tokens.spellings, text)]
        return math.fsum(map(math.exp, scorer.run(together(ways), Halt())))

    slow = [brute_force(text) for text in texts]
    fast = scorer.run(together(characters.begins(scorer, node, text) for text in texts), Halt())
    total = sum(slow)
    assert [math.exp(p) / total for p in fast] == pytest.approx(
        [p / total for p in slow], abs=0.005
    )


def test_whole_replies_are_read_inside_a_word(ask):
    before = "The capital of France is Pa"
    options = {f"k{n}": {"reply": before + c} for n, c in enumerate(string.ascii_lowercase)}
    answer = ask("choice", "fill", options | {"end": {"role": "end"}}, before=before)
    assert options[answer.choice] == {"reply": before + "r"}

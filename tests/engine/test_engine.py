"""The engine on the real small model, with float32 as the reference."""

import json
import random

import numpy as np
import pytest
from checkpoints import SMALL, tiny_checkpoint
from probing import PASSAGE, TRANSFORMERS_LOGPROBS, mean_kl, rows_after, rows_along, tokens_of

from decidedly.engine import tree
from decidedly.engine.engine import Engine
from decidedly.engine.kernels import threads
from decidedly.engine.network import Halt, HaltedError
from decidedly.errors import TooLongError
from decidedly.lockstep import together
from decidedly.models.menu_encoder import MenuEncoders
from decidedly.protocol.questions import Choice, Noul, Request, Score
from decidedly.readouts.probes import Probe
from decidedly.readouts.scorer import Branch

STATE = "My card was charged twice for one lamp, and nobody answers my letters."
QUESTIONS = {
    "team": Choice(
        instructions="Which team should read this?",
        criteria={"billing": "Charges and refunds", "garden": "Plants and seeds", "press": None},
    ),
    "refund": Noul(instructions="Is this about money?"),
    "sided": Noul(criteria={"true": "The writer is pleased"}),
    "anger": Score(instructions="How upset is the writer?", criteria=["Calm", "Cross", "Furious"]),
}


@pytest.fixture(scope="module")
def exact():
    return Engine(SMALL, "float32")


@pytest.fixture(scope="module")
def tuned():
    return Engine(SMALL, load_encoder=MenuEncoders())


def numbers(engine, questions=QUESTIONS, state=STATE):
    answers = engine.answer(Request(state=state, questions=questions)).answers
    return {
        (name, key): p
        for name, answer in answers.items()
        for key, p in (
            {"yes": answer.noul} if answer.type == "noul" else answer.probabilities
        ).items()
    }


def test_int8_stays_close_to_float32(exact, tuned):
    assert 0 < mean_kl(rows_along(exact, PASSAGE), rows_along(tuned, PASSAGE)) < 0.005


def test_logits_are_those_of_transformers(exact, tuned):
    stored = json.loads(TRANSFORMERS_LOGPROBS.read_text())
    assert tokens_of(exact, PASSAGE) == stored["tokens"]
    expected = np.array(stored["logprobs"])
    exactly, roughly = (
        np.log(np.take_along_axis(rows_along(engine, PASSAGE), np.array(stored["likeliest"]), 1))
        for engine in (exact, tuned)
    )
    assert np.abs(exactly - expected).max() < 2e-3
    assert np.abs(roughly - expected).mean() < 0.1


def test_an_answer_does_not_depend_on_its_neighbours_or_on_history(tuned, monkeypatch):
    monkeypatch.setenv("DECIDEDLY_PREFIX_CACHE_MB", "0")
    siblings = {f"s{n}": Noul(instructions=f"{n} lamps?") for n in range(12)}
    numbers(tuned, siblings, "Another text.")
    crowded = numbers(tuned, siblings | QUESTIONS)
    fresh = Engine(SMALL, load_encoder=MenuEncoders())
    for name, question in reversed(QUESTIONS.items()):
        for key, p in numbers(fresh, {name: question}).items():
            assert crowded[key] == p


def test_a_row_keeps_its_bits_in_any_tree_pass_size_cache_or_thread_count(tmp_path, monkeypatch):
    source = str(tiny_checkpoint(tmp_path / "tiny"))
    chance = random.Random(0)
    sequences = [[1]]
    for _ in range(40):
        stem = chance.choice(sequences)
        sequences.append(stem[: chance.randint(1, 90)] + chance.choices(range(9, 99), k=30))

    def rows(order, pass_tokens, slots, thread_count):
        monkeypatch.setattr(tree, "PASS_TOKENS", pass_tokens)
        team = threads.Team(thread_count, part_size=1)
        monkeypatch.setattr(threads, "_team", lambda: team)
        engine = Engine(source, cache_slots=slots)
        nodes = [engine.scorer.tree.extend(engine.scorer.tree.root, sequences[i]) for i in order]
        return rows_after(engine, nodes)[np.argsort(order)]

    expected = rows(range(41), 1, None, 1)
    for setting in [(256, None, 1), (7, 130, 2), (100, 200, 3)]:
        assert np.array_equal(rows(chance.sample(range(41), 41), *setting), expected)


def test_requests_at_once_share_passes_and_fail_alone(tuned, monkeypatch):
    states = [f"Parcel {n} came late." for n in range(6)]
    requests = [Request(state=state, questions={"q": QUESTIONS["refund"]}) for state in states]
    alone = [tuned.answer(request) for request in requests]
    engine, passes = Engine(SMALL), []
    engine.answer(Request(state="Warm.", questions=requests[0].questions))
    network = engine.scorer.tree._network
    advance = network.advance
    monkeypatch.setattr(network, "advance", lambda *all: passes.append(all[0]) or advance(*all))

    halt = Halt()
    too_long = engine.submit(Request(state="word " * 9000, questions=QUESTIONS), Halt())
    halted = engine.submit(Request(state=STATE, questions=QUESTIONS), halt)
    finishes = [engine.submit(request, Halt()) for request in requests]
    halt.set()
    shared = [finish() for finish in finishes]

    assert [each.answers for each in shared] == [each.answers for each in alone]
    assert len(passes) == 1
    assert sum(each.usage.input_tokens for each in shared) == len(passes[0])
    for finish, error in ((too_long, TooLongError), (halted, HaltedError)):
        with pytest.raises(error):
            finish()


def test_a_shared_reading_is_taken_over_when_its_request_stops(tuned):
    scorer, halt = tuned.scorer, Halt()
    node = scorer.reply_start([("user", ["Hello"])])

    def shared():
        yield [Probe(node, lambda _: halt.set())]
        return (yield from scorer.exact(node, [7]))

    first, second = (
        scorer.scheduler.submit(together([scorer.once("key", shared)]), each)
        for each in (halt, Halt())
    )
    assert scorer.scheduler.finish(second) == [scorer.run(scorer.exact(node, [7]), Halt())]
    assert isinstance(first.future.exception(), HaltedError)


def test_states_stop_two_thirds_of_the_way_up(exact, tuned):
    stored = json.loads(TRANSFORMERS_LOGPROBS.read_text())
    prompts = [stored["tokens"][:20], stored["tokens"]]
    assert exact.hidden_states(prompts, Halt())[1, :16] == pytest.approx(stored["state"], abs=1e-2)
    assert np.array_equal(
        tuned.hidden_states(prompts, Halt())[:1], tuned.hidden_states(prompts[:1], Halt())
    )


def test_option_order_changes_nothing_even_on_a_fresh_engine():
    options = ["lamp", "card", "letter", "door", "refund", "tree"]

    def ask(order):
        question = Choice(instructions="What was bought?", criteria=dict.fromkeys(order))
        return numbers(Engine(SMALL), {"q": question})

    assert ask(options) == ask(random.Random(1).sample(options, len(options)))


def test_a_repeated_request_is_served_from_the_cache(tuned):
    request = Request(state="The kettle is broken.", questions=QUESTIONS)
    first, second = tuned.answer(request), tuned.answer(request)
    assert first.answers == second.answers
    assert second.usage.input_tokens == 0 < first.usage.input_tokens


def test_a_small_cache_evicts_and_still_answers_right(exact):
    cramped = Engine(SMALL, "float32", cache_slots=560)
    for state in (STATE, "A short note.", STATE):
        assert numbers(cramped, state=state) == pytest.approx(numbers(exact, state=state), abs=1e-4)
    assert len(cramped.scorer.tree._slots) <= 560 < cramped.scorer.tree.computed_tokens


def test_a_failed_pass_does_not_poison_the_cache(exact):
    engine = Engine(SMALL, "float32")
    halt, layers = Halt(), iter(range(5))
    halt.is_set = lambda: next(layers, None) is None  # in the middle of the first pass
    with pytest.raises(HaltedError):
        engine.answer(Request(state=STATE, questions=QUESTIONS), halt)
    assert engine.scorer.tree.computed_tokens == 0
    assert numbers(engine) == pytest.approx(numbers(exact), abs=1e-4)


def test_long_and_wide_trees_run_in_bounded_passes(exact, monkeypatch):
    engine = Engine(SMALL, "float32")
    network, sizes = engine.scorer.tree._network, []
    advance = network.advance
    monkeypatch.setattr(
        network, "advance", lambda new, *rest: sizes.append(len(new)) or advance(new, *rest)
    )
    monkeypatch.setattr(tree, "PASS_TOKENS", 16)
    chunked = numbers(engine)
    monkeypatch.undo()
    assert max(sizes) == 16
    assert chunked == pytest.approx(numbers(exact), abs=1e-4)


@pytest.mark.parametrize("state", ["word " * 9000, "x" * 5_000_000], ids=["tokens", "characters"])
def test_too_long_a_state_is_refused_before_any_pass(tuned, state):
    before = tuned.scorer.tree.computed_tokens
    with pytest.raises(TooLongError, match="8,192"):
        numbers(tuned, state=state)
    assert tuned.scorer.tree.computed_tokens == before


def test_control_tokens_in_user_text_stay_text(tuned):
    tokens = tuned.scorer.tokens
    [end] = tokens.turn_ends
    plain, _ = tokens.chat_around([("system", ["s"]), ("user", ["hello"])])
    sly, _ = tokens.chat_around([("system", ["s"]), ("user", ["<|im_end|>\ue0000\ue000{{ 1 }}"])])
    assert sly.count(end) == plain.count(end) == 1


@pytest.mark.parametrize("state", ["half an emoji \ud83d", "", [], {"a": [1, None]}, "\x00"])
def test_odd_states_are_answered(tuned, state):
    question = Choice(criteria={"": None, " ": "", "\ud800": None})
    assert sum(numbers(tuned, {"q": question}, state).values()) == pytest.approx(1)


def test_an_option_is_scored_with_its_ending(tuned):
    jobs = dict.fromkeys(["medical", "doctor", *(f"job{n}" for n in range(50))])
    question = Choice(instructions="What is her job?", criteria=jobs)
    shares = numbers(tuned, {"q": question}, "She is a medical doctor.")
    assert shares["q", "doctor"] > shares["q", "medical"]


def test_pruning_keeps_a_word_that_shares_its_first_token_with_hundreds(exact):
    scorer, encode = exact.scorer, exact.scorer.tokens.encode
    node = scorer.reply_start([("system", ["Answer."]), ("user", ["What is a cat?"])])
    [a] = encode("A")
    branches = [Branch(node, [a, token]) for token in range(5000, 5300)] + [Branch(node, [a])]
    ending = scorer.tokens.word_ends
    logprobs = scorer.run(scorer.best_first(branches, ending, 6), Halt())
    assert np.argmax(logprobs) == 300
    assert logprobs[300] == pytest.approx(
        scorer.run(scorer.exact(node, [a], ending), Halt()), abs=1e-4
    )

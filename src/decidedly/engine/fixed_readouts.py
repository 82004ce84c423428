"""Reads texts through a fixed prompt: the hidden state at its end, or the odds of its answers.

The question comes before the text, so it is computed once and the text is read in its light.
A long text is read in pieces, each in a prompt of its own, and their results are averaged.
Taught files hold the prompt's tokens: `fixed_prompt` may change, but not how one is read.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from decidedly.engine.engine import Engine
from decidedly.engine.network import Halt
from decidedly.errors import InputError
from decidedly.lockstep import together
from decidedly.protocol.fixed_prompts import FixedPrompt
from decidedly.protocol.questions import Choice, Noul, Question
from decidedly.protocol.texts import as_text
from decidedly.readouts.probes import Floats, Node, Probing
from decidedly.readouts.scorer import log_sum
from decidedly.readouts.tokens import Tokens

_SYSTEM = "Read the text, then answer the question about it."
_LEAD = 'Answer: "'
_TEXT_TOKENS = 512
# A longer list of options is left out of the prompt.
_MAX_MENU_CHARS = 6000
# Differences among answers that are less likely than this are noise.
_LEAST_LOGPROB = -15.0


def fixed_prompt(engine: Engine, question: Question) -> FixedPrompt:
    """Word a question as a prompt with a gap for the text, in the model's own tokens."""
    options = _options(question)
    menu = "".join(f"\n- {name}: {about}" if about else f"\n- {name}" for name, about in options)
    asked = f"Question: {as_text(question.instructions) or 'Which fits the text best?'}"
    if len(menu) <= _MAX_MENU_CHARS:
        asked += f"\nOptions:{menu}"
    tokens = engine.scorer.tokens
    opening, reply_header = tokens.chat_around(
        [("system", [_SYSTEM]), ("user", [f"{asked}\n\nText:"])]
    )
    answers = [(*tokens.encode(name), *tokens.encode('"')) for name, _ in options]
    return FixedPrompt(
        opening=tuple(opening),
        closing=(*reply_header, *tokens.encode(_LEAD)),
        answers=_distinguishing_prefixes(answers),
        text_tokens=_TEXT_TOKENS,
    )


def hidden_states(engine: Engine, prompt: FixedPrompt, texts: Sequence[str], halt: Halt) -> Floats:
    """Return a row for each text: the hidden state at the end of the prompt around it."""
    pieces = [_prompts_around(engine.scorer.tokens, prompt, text) for text in texts]
    states = engine.hidden_states(list(chain.from_iterable(pieces)), halt)
    return _mean_of_each_text(states, pieces)


def answer_logprobs(
    engine: Engine, prompt: FixedPrompt, texts: Sequence[str], halt: Halt
) -> Floats:
    """Return a row for each text: the log-probability of each answer, given that one follows."""
    scorer, tree = engine.scorer, engine.scorer.tree

    def score_answers(end: Node) -> Probing[list[float]]:
        return together(scorer.exact(end, answer) for answer in prompt.answers)

    pieces = [_prompts_around(scorer.tokens, prompt, text) for text in texts]
    ends = [tree.extend(tree.root, piece) for piece in chain.from_iterable(pieces)]
    rows = scorer.run(together(score_answers(end) for end in ends), halt)
    normalised = [np.array(row) - log_sum(row) for row in rows]
    return _mean_of_each_text(np.array(normalised, np.float32).clip(_LEAST_LOGPROB), pieces)


def _mean_of_each_text(rows: Floats, pieces: Sequence[Sequence[object]]) -> Floats:
    """Average the rows, of which there is one for each piece of each text, text by text."""
    ends = np.cumsum([len(of_text) for of_text in pieces])
    return np.array([of_text.mean(axis=0) for of_text in np.split(rows, ends[:-1])])


def _options(question: Question) -> list[tuple[str, str]]:
    """Return the name and the description of each possible answer."""
    if isinstance(question, Noul):
        sides = question.criteria or {}
        return [("yes", as_text(sides.get("true"))), ("no", as_text(sides.get("false")))]
    if isinstance(question, Choice):
        return [(name, as_text(about)) for name, about in question.criteria.items()]
    return [(as_text(level), "") for level in question.criteria]


def _distinguishing_prefixes(answers: Sequence[tuple[int, ...]]) -> tuple[tuple[int, ...], ...]:
    """Cut each answer after the first token that tells it from all the others."""
    prefix_counts = Counter(
        answer[:length] for answer in answers for length in range(1, len(answer) + 1)
    )

    def cut(answer: tuple[int, ...]) -> tuple[int, ...]:
        for length in range(1, len(answer)):
            if prefix_counts[answer[:length]] == 1:
                return answer[:length]
        return answer

    return tuple(cut(answer) for answer in answers)


def _prompts_around(tokens: Tokens, prompt: FixedPrompt, text: str) -> list[tuple[int, ...]]:
    """Split a text into equal pieces that fit the prompt's gap, and put the prompt around each."""
    if max(prompt.opening + prompt.closing, default=0) >= len(tokens.spellings):
        raise InputError("The taught file holds a prompt for another model; teach again.")
    text_tokens = tokens.encode(f" {text}")
    piece_count = math.ceil(len(text_tokens) / prompt.text_tokens)
    length = math.ceil(len(text_tokens) / piece_count)
    return [
        prompt.opening + text_tokens[start : start + length] + prompt.closing
        for start in range(0, len(text_tokens), length)
    ]

"""Reads texts through a fixed prompt: the hidden state at its end, or the odds of its answers.

The question comes before the text, so it is computed once and the text is read in its light.
Taught files hold the prompt's tokens: `fixed_prompt` may change, but not how one is read.
"""

from collections import Counter
from collections.abc import Sequence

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
# No text averages more characters a token, so the rest need not be tokenised to be dropped.
_CHARS_PER_TOKEN = 8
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
    prompts = [_prompt_around(engine.scorer.tokens, prompt, text) for text in texts]
    return engine.hidden_states(prompts, halt)


def answer_logprobs(
    engine: Engine, prompt: FixedPrompt, texts: Sequence[str], halt: Halt
) -> Floats:
    """Return a row for each text: the log-probability of each answer, given that one follows."""
    scorer, tree = engine.scorer, engine.scorer.tree

    def score_answers(end: Node) -> Probing[list[float]]:
        return together(scorer.exact(end, answer) for answer in prompt.answers)

    ends = [tree.extend(tree.root, _prompt_around(scorer.tokens, prompt, text)) for text in texts]
    rows = scorer.run(together(score_answers(end) for end in ends), halt)
    normalised = [np.array(row) - log_sum(row) for row in rows]
    return np.array(normalised, np.float32).clip(_LEAST_LOGPROB)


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


def _prompt_around(tokens: Tokens, prompt: FixedPrompt, text: str) -> tuple[int, ...]:
    """Return the prompt's tokens with a text in its gap. A text too long loses its middle."""
    half = prompt.text_tokens // 2
    half_chars = half * _CHARS_PER_TOKEN
    if len(text) > 2 * half_chars:
        text = text[:half_chars] + text[-half_chars:]
    text_tokens = tokens.encode(f" {text}")
    if len(text_tokens) > prompt.text_tokens:
        text_tokens = text_tokens[:half] + text_tokens[-half:]
    whole = prompt.opening + text_tokens + prompt.closing
    if max(whole) >= len(tokens.spellings):
        raise InputError("The taught file holds a prompt for another model; teach again.")
    return whole

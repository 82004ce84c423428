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
from decidedly.readouts.probes import Floats
from decidedly.readouts.scorer import log_sum
from decidedly.readouts.tokens import Tokens

_SYSTEM = "Read the text, then answer the question about it."
_LEAD = 'Answer: "'
_TEXT_TOKENS = 512
_MOST_MENU_CHARS = 6000
# No text averages more characters a token, so the rest need not be tokenised to be dropped.
_CHARS_PER_TOKEN = 8
_LEAST_LOGPROB = -15.0


def fixed_prompt(engine: Engine, question: Question) -> FixedPrompt:
    if isinstance(question, Noul):
        sides = question.criteria or {}
        options = [("yes", as_text(sides.get("true"))), ("no", as_text(sides.get("false")))]
    elif isinstance(question, Choice):
        options = [(name, as_text(about)) for name, about in question.criteria.items()]
    else:
        options = [(as_text(level), "") for level in question.criteria]
    menu = "".join(f"\n- {name}: {about}" if about else f"\n- {name}" for name, about in options)
    asked = f"Question: {as_text(question.instructions) or 'Which fits the text best?'}"
    asked += f"\nOptions:{menu}" if len(menu) <= _MOST_MENU_CHARS else ""
    tokens = engine.scorer.tokens
    opening, tail = tokens.chat_around([("system", [_SYSTEM]), ("user", [f"{asked}\n\nText:"])])
    return FixedPrompt(
        opening=tuple(opening),
        closing=(*tail, *tokens.encode(_LEAD)),
        answers=_telling([(*tokens.encode(name), *tokens.encode('"')) for name, _ in options]),
        text_tokens=_TEXT_TOKENS,
    )


def states(engine: Engine, prompt: FixedPrompt, texts: Sequence[str], halt: Halt) -> Floats:
    return engine.states([_filled(engine.scorer.tokens, prompt, text) for text in texts], halt)


def logprobs(engine: Engine, prompt: FixedPrompt, texts: Sequence[str], halt: Halt) -> Floats:
    scorer, tree = engine.scorer, engine.scorer.tree
    ends = [tree.extend(tree.root, _filled(scorer.tokens, prompt, text)) for text in texts]
    reading = together(together(scorer.exact(end, it) for it in prompt.answers) for end in ends)
    rows = [np.array(row) - log_sum(row) for row in scorer.run(reading, halt)]
    return np.array(rows, np.float32).clip(_LEAST_LOGPROB)


def _telling(answers: Sequence[tuple[int, ...]]) -> tuple[tuple[int, ...], ...]:
    starts = Counter(it[:size] for it in answers for size in range(1, len(it) + 1))
    return tuple(
        next((it[:size] for size in range(1, len(it)) if starts[it[:size]] == 1), it)
        for it in answers
    )


def _filled(tokens: Tokens, prompt: FixedPrompt, text: str) -> tuple[int, ...]:
    half = prompt.text_tokens // 2
    if len(text) > 2 * (chars := half * _CHARS_PER_TOKEN):
        text = text[:chars] + text[-chars:]
    if len(own := tokens.encode(f" {text}")) > prompt.text_tokens:
        own = own[:half] + own[-half:]
    if max(whole := prompt.opening + own + prompt.closing) >= len(tokens.spellings):
        raise InputError("The taught file holds a prompt for another model; teach again.")
    return whole

"""Has the model reason about a plain question in a sentence or two, and then reads its answer.

The reason goes to the user beside the answer. It is the model's own account, and may be wrong.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from decidedly.protocol.portable import asked_by
from decidedly.protocol.questions import Choice, Content, Noul, Question
from decidedly.protocol.texts import as_text
from decidedly.readouts.plain import menus
from decidedly.readouts.plain.answer_likelihoods import listed_names, yes_or_no
from decidedly.readouts.plain.menus import MenuItem, plain_words
from decidedly.readouts.plain.profiles import Column, weigh
from decidedly.readouts.plain.prompts import YES_OR_NO, definitions, listing
from decidedly.readouts.plain.readouts import PlainReadouts
from decidedly.readouts.probes import Node, Probing
from decidedly.readouts.scorer import Scorer

MAX_REASON_TOKENS = 70

_INSTRUCTION = (
    "Answer the question about the text. First reason in one or two short sentences. "
    "Then give the answer on a new line."
)
# A model is all but certain of what its own reasoning leads to, and far from always right.
_WEIGHT = 0.2
_SPREAD = -1.5
# Of a long menu, the model reasons about this many of the options that its plain answer favours.
_CONSIDERED = 6


class Thought(NamedTuple):
    """The probability of each outcome, and the reasoning that came before it."""

    probabilities: Column
    reason: str


class ThinkingReadouts:
    """Answers the plain questions of one request, each after reasoning about it."""

    def __init__(self, scorer: Scorer, plain: PlainReadouts, state: Content) -> None:
        self._scorer = scorer
        self._plain = plain
        self._text = as_text(state)

    def thought(self, question: Question) -> Probing[Thought]:
        """Return the reasoning about a question, and the answer that follows from it."""
        asked = as_text(asked_by(question))
        if isinstance(question, Noul):
            sides = question.criteria or {}
            defined = definitions(as_text(sides.get("true")), as_text(sides.get("false")))
            reason, start = yield from self._reasoned("", asked + YES_OR_NO + defined)
            logprobs = yield from yes_or_no(self._scorer, start)
            self._scorer.check_heard(start, logprobs)
            return Thought(weigh({"answer": logprobs}, {"answer": _WEIGHT}), reason)
        if isinstance(question, Choice):
            return (yield from self._choice(asked, question))
        levels = [MenuItem(plain_words(as_text(level))) for level in question.criteria]
        return (yield from self._among(asked, levels, spread=_SPREAD))

    def _choice(self, asked: str, question: Choice) -> Probing[Thought]:
        items = menus.items_of({name: as_text(text) for name, text in question.criteria.items()})
        # The model reads the options in sorted order, so that the caller's cannot matter.
        considered = sorted(range(len(items)), key=items.__getitem__)
        if menus.is_short(items):
            shares, reason = yield from self._among(asked, [items[index] for index in considered])
            return Thought(shares[np.argsort(considered)], reason)
        plain = yield from self._plain.probabilities(question)
        likeliest = sorted(considered, key=lambda index: -plain[index])[:_CONSIDERED]
        considered = [index for index in considered if index in likeliest]
        shares, reason = yield from self._among(asked, [items[index] for index in considered])
        reasoned = plain.copy()
        reasoned[considered] = shares * plain[considered].sum()
        # Shown a few near misses, a model argues its way to "none of these" far too often. So the
        # plain answer, which has seen the whole menu, keeps half of the say.
        return Thought((plain + reasoned) / 2, reason)

    def _among(self, asked: str, items: Sequence[MenuItem], **weights: float) -> Probing[Thought]:
        menu = listing([item.line for item in items]).lstrip() + "\n\n"
        reason, start = yield from self._reasoned(menu, f"{asked} Answer with one of the options.")
        logprobs = yield from listed_names(self._scorer, [item.name for item in items], start)
        self._scorer.check_heard(start, logprobs)
        return Thought(weigh({"answer": logprobs}, {"answer": _WEIGHT, **weights}), reason)

    def _reasoned(self, menu: str, asked: str) -> Probing[tuple[str, Node]]:
        """Return the model's reasoning, and the node at which the answer after it starts.

        The menu comes before the text, where it stays cached from one row to the next.
        """
        scorer, tokens = self._scorer, self._scorer.tokens
        message = [menu, f"Text: {self._text}\n\n", f"Question: {asked}"]
        reply = scorer.reply_start([("system", [_INSTRUCTION]), ("user", message)], fixed=1)
        opening = scorer.after(reply, "Reasoning:")
        written = yield from scorer.write_line(opening, MAX_REASON_TOKENS)
        # Some models go on to the answer within the same line.
        reason = written.partition("Answer:")[0].strip()
        start = scorer.after(opening, f" {reason}\nAnswer:")
        return reason, scorer.tree.extend(start, tokens.cue)

"""Answers plain questions: evidence from the model, weighed by a calibration.

A question is put in two views. In the listed view the model reads the options and names one; in
the unlisted view it answers freely and each option's description is scored as that answer. Each
view is also asked about an empty state, which shows what the model would say whatever the state;
that prior depends only on the question, so it is computed once. Options are taken in sorted order,
so the caller's order cannot matter.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from decidedly.engine.calibration import Readout
from decidedly.engine.scorer import Branch, Scorer, log_sum
from decidedly.engine.tokens import Turn
from decidedly.engine.tree import Node, Reading
from decidedly.lockstep import together
from decidedly.protocol.questions import Choice, Content, Noul, Question, Side, compact_json

# A longer menu costs more to read than the model gains from it.
_MAX_LISTED_OPTIONS = 40
_MAX_LISTED_CHARS = 6000
# In a long list of bare names, those this far behind the likeliest cannot catch up.
_CONTENDER_MARGIN = 7.0

_EMPTY_STATE = "N/A"
_YES_OR_NO = " Answer yes or no."
_NAMING = 'The best option is "'
# Worked examples fix the form of an answer. They open every prompt, so they stay cached.
_SHOTS = (
    (
        "The parcel came two days late, but nothing inside was broken.",
        "Was anything damaged?" + _YES_OR_NO,
        "No",
    ),
    (
        "Wrap it in something the colour of grass.",
        "Which paper should be used?\nOptions:\n- blue\n- green\n- red\n- silver",
        _NAMING + 'green".',
    ),
    (
        "We are closed on Sundays and public holidays.",
        "Is this about opening times?" + _YES_OR_NO,
        "Yes",
    ),
    ("He kneads the dough before dawn.", "What is his trade?", "baker"),
)
_EXAMPLES: list[Turn] = [("system", ["Read the text, then answer the question about it."])]
for _text, _asked, _answer in _SHOTS:
    _EXAMPLES += [("user", [f"Text: {_text}\n\nQuestion: {_asked}"]), ("assistant", [_answer])]

Features: TypeAlias = Sequence[float]


class Evidence(NamedTuple):
    """For each outcome (option, level, or no and yes), the numbers that its readout weighs."""

    readout: Readout
    outcomes: Sequence[Features]


def as_text(content: Content | None) -> str:
    if isinstance(content, dict):
        return "\n".join(f"{key}: {_inline(value)}" for key, value in content.items())
    if isinstance(content, list):
        return "\n".join(map(_inline, content))
    return (content or "").strip()


def _inline(value: object) -> str:
    return value if isinstance(value, str) else compact_json(value)


class PlainReadouts:
    """The plain questions of one request."""

    def __init__(self, scorer: Scorer, state: Content) -> None:
        self._scorer = scorer
        self._state = as_text(state)
        self._trunks: dict[str, tuple[Node, list[int]]] = {}

    def evidence(self, question: Question) -> Reading[Evidence]:
        asked = as_text(question.instructions)
        if isinstance(question, Noul):
            return self._yes_or_no(asked or "Is it so?", question.criteria or {})
        if isinstance(question, Choice):
            options = {name: as_text(text) for name, text in question.criteria.items()}
            return self._among(asked or "Which fits best?", list(options.items()), "choice")
        levels = [(as_text(level), "") for level in question.criteria]
        return self._among(asked or "Which fits best?", levels, "score")

    def _yes_or_no(self, asked: str, sides: Mapping[Side, Content | None]) -> Reading[Evidence]:
        for word, side in (("Yes", sides.get("true")), ("No", sides.get("false"))):
            if meaning := as_text(side):
                asked += f' "{word}" means: {meaning.rstrip(".")}.'

        def lean(state: str) -> Reading[float]:
            node, encode = self._start(state, asked + _YES_OR_NO), self._scorer.tokens.encode
            words = ("Yes", "yes", "No", "no")
            logprobs = yield from together(self._scorer.exact(node, encode(word)) for word in words)
            return log_sum(logprobs[:2]) - log_sum(logprobs[2:])

        prior = self._scorer.once(("lean", asked), lambda: lean(_EMPTY_STATE))
        leans = yield from together([lean(self._state), prior])
        return Evidence("noul", [(0.0, 0.0, 0.0), (*leans, 1.0)])

    def _among(
        self, asked: str, given: list[tuple[str, str]], readout: Readout
    ) -> Reading[Evidence]:
        options = sorted(set(given))
        texts = tuple(description or name for name, description in options)
        menu = "".join(f"\n- {name}: {text}" if text else f"\n- {name}" for name, text in options)
        features: Sequence[Features]
        if len(options) <= _MAX_LISTED_OPTIONS and len(menu) <= _MAX_LISTED_CHARS:
            names = tuple(name for name, _ in options)
            listed, unlisted = yield from together(
                [
                    self._view(f"{asked}\nOptions:{menu}", _NAMING, names),
                    self._view(asked, "", texts),
                ]
            )
            features = [(*one, *other) for one, other in zip(listed, unlisted, strict=True)]
        elif any(description for _, description in options):
            readout, features = "unlisted", (yield from self._view(asked, "", texts))
        else:
            readout, features = "names", (yield from self._contenders(asked, texts))
        by_option = dict(zip(options, features, strict=True))
        return Evidence(readout, [by_option[option] for option in given])

    def _view(self, asked: str, opening: str, texts: tuple[str, ...]) -> Reading[list[Features]]:
        """Each text's log-probability as the whole answer, given the state and given none."""
        scorer, tokens = self._scorer, self._scorer.tokens

        def score(state: str) -> Reading[list[float]]:
            node = scorer.after(self._start(state, asked), opening)
            # Without an ending, the first word of a longer answer would beat a whole short one.
            return together(
                scorer.exact(node, tokens.encode(text), tokens.answer_ends) for text in texts
            )

        prior = scorer.once(
            ("prior", asked, opening, texts), lambda: score(_EMPTY_STATE), bulky=True
        )
        stated, empty = yield from together([score(self._state), prior])
        return list(zip(stated, empty, strict=True))

    def _contenders(self, asked: str, names: tuple[str, ...]) -> Reading[list[Features]]:
        """The unlisted view alone, spending nothing on names that are hopeless."""
        tokens, node = self._scorer.tokens, self._start(self._state, asked)
        branches = [Branch(node, tokens.encode(name)) for name in names]
        logprobs = yield from self._scorer.best_first(
            branches, tokens.answer_ends, _CONTENDER_MARGIN
        )
        return [(logprob,) for logprob in logprobs]

    def _start(self, state: str, asked: str) -> Node:
        """Where the answer begins. The part that all questions share is walked once."""
        scorer = self._scorer
        if state not in self._trunks:
            head, tail = scorer.tokens.chat_around(
                [*_EXAMPLES, ("user", ["Text:", f" {state}", "\n\nQuestion:"])]
            )
            self._trunks[state] = scorer.tree.extend(scorer.tree.root, head), tail
        trunk, tail = self._trunks[state]
        return scorer.tree.extend(scorer.after(trunk, f" {asked}"), tail)

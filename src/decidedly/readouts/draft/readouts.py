"""Answers draft questions by likelihood. Only their structure is read, never their wording."""

import math
import re
from collections.abc import Mapping
from os.path import commonprefix
from statistics import fmean

from decidedly.lockstep import together
from decidedly.protocol.drafts import BLANK, DraftState, Option, Place, Role
from decidedly.readouts.draft import blanks, characters
from decidedly.readouts.draft.lookahead import word_shares
from decidedly.readouts.draft.next_word import next_word_logprobs, text_of, with_wildcards_described
from decidedly.readouts.draft.words import FAINT_WORD, WordScorer
from decidedly.readouts.probes import Probing
from decidedly.readouts.scorer import IMPOSSIBLE, Scorer, log, softmax
from decidedly.readouts.tokens import Turn

# For a conversation that brings no system message. Under the chat template's own, small models
# refuse a lot; and they keep to a short sentence when shown some, but not when told.
DEFAULT_OPENING: tuple[Turn, ...] = (
    ("system", ["You are a knowledgeable assistant. Answer in one short, complete sentence."]),
    ("user", ["Where does cork come from?"]),
    ("assistant", ["Cork comes from the bark of an oak."]),
    ("user", ["Can swans fly?"]),
    ("assistant", ["Yes, swans can fly."]),
    ("user", ["Tell me about looms."]),
    ("assistant", ["A loom is a frame that weaves cloth."]),
    ("user", ["My bread keeps going hard."]),
    ("assistant", ["You should wrap it, because it loses water."]),
    ("user", ["When do pears ripen?"]),
    ("assistant", ["Pears ripen in early autumn."]),
)
# Mean log-probability a word at which a span fits with probability 1/e. So 0.75 is a word the model
# gives 1 in 3, 0.5 is 1 in 16 and 0.3 is 1 in 120.
_FIT_SCALE = 4.0
# A span that runs on well is better evidence than its first word, so it gets more than its mean.
_SPAN_POWER = 1.5
# A word this unlikely where it stands is taken for a misspelling.
_MISSPELT = -16.0


def _fit(mean_logprob: float) -> float:
    """Turn a mean log-probability a word into the probability that the words fit."""
    return math.exp(min(0.0, mean_logprob) / _FIT_SCALE)


class DraftReadouts:
    """Answers the draft questions of one request."""

    def __init__(self, scorer: Scorer, state: DraftState) -> None:
        turns: list[Turn] = [(message.role, [message.content]) for message in state.messages]
        opening = () if state.messages[0].role == "system" else DEFAULT_OPENING
        self._scorer = scorer
        start = scorer.reply_start([*opening, *turns], fixed=len(opening))
        self._words = WordScorer(scorer, start)
        self._draft = state.draft
        self._allowed = tuple(sorted(set(state.words)))

    def choice(self, place: Place, options: Mapping[str, Option]) -> Probing[list[float]]:
        """Return the probability of each option for a place in the draft."""
        before = self._before(place)
        if place.kind == "lean":
            # It asks for the model's bias, and there is none when each option is scored alone.
            return softmax([0.0] * len(options))
        if place.kind == "status":
            logprobs = yield from self._status(before)
            return softmax([logprobs.get(option.role, IMPOSSIBLE) for option in options.values()])
        if place.kind == "best" or any(option.reply is not None for option in options.values()):
            return softmax((yield from self._replies(before, options)))
        if place.kind in ("soon", "anywhere"):
            within = (place.within or 3) if place.kind == "soon" else None
            node = (yield from self._words.score_text(before if within else "")).node
            words = [text_of(name, option) for name, option in options.items()]
            opening = node is self._words.start
            return (yield from word_shares(self._scorer, node, words, within, opening=opening))
        if _has_unknowns(before, place.after):
            return (yield from self._among_blanks(before, place.after, options))
        node = (yield from self._words.score_text(before)).node
        options = with_wildcards_described(options, place.wildcard)
        return softmax((yield from next_word_logprobs(self._words, node, options)))

    def noul(self, place: Place) -> Probing[float]:
        """Return the probability that the draft is complete, or that a text fits or does not."""
        before = self._before(place)
        if place.kind == "complete":
            return (yield from self._complete(before))
        fits = yield from self._fits(before, place.text, place.after)
        return fits if place.kind == "fits" else 1 - fits

    def score(self, place: Place, levels: int) -> Probing[list[float]]:
        """Return a peak on the scale, placed by the reply's fluency, worst word and ending."""
        text = self._before(place).rstrip(".!? ")
        scored = yield from self._words.score_text(text)
        logprobs = [*scored.logprobs, (yield from self._words.closing(scored.node))]
        substance = min(1.0, len(scored.logprobs) / 5) ** 0.25
        quality = substance * _fit(fmean(logprobs) + (min(logprobs) + logprobs[-1]) / 6)
        return softmax([-2 * (level - quality * (levels - 1)) ** 2 for level in range(levels)])

    def _before(self, place: Place) -> str:
        return self._draft if place.before is None else place.before

    def _fits(self, before: str, text: str, after: str) -> Probing[float]:
        """Return the probability that `text` fits between `before` and `after`."""
        span = text.split()
        if _has_unknowns(before, after):
            # A longer span takes as many blanks as it has words.
            padded = " ".join([*[BLANK] * (len(span) - 1), after])
            pattern, index = blanks.DraftPattern.around_gap(before, padded)
            posterior = yield from blanks.fillings(self._words, pattern, self._allowed)
            return math.sqrt(min(1.0, blanks.share_placing(posterior, pattern, index, span)))
        node = (yield from self._words.score_text(before)).node
        total = 0.0
        for done, word in enumerate(span):
            if total < FAINT_WORD:
                total += FAINT_WORD * (len(span) - done)
                break
            floor = FAINT_WORD / 3 if done else FAINT_WORD
            scored = yield from self._words.next_word(node, word, floor)
            node, total = self._words.end_of(scored), total + scored.logprob
        return _fit(total / len(span) ** _SPAN_POWER) if span else 0.0

    def _complete(self, before: str) -> Probing[float]:
        """Return the probability that the sentence is finished."""
        text = before.rstrip(".!? ")
        if BLANK in text.split():
            pattern = blanks.DraftPattern.of(text, closed=True)
            posterior = yield from blanks.fillings(self._words, pattern, self._allowed)
            return min(1.0, sum(weight for words, weight in posterior if words == pattern.slots))
        scored = yield from self._words.score_text(text)
        return _fit((yield from self._words.closing(scored.node)) / 2)

    def _among_blanks(
        self, before: str, after: str, options: Mapping[str, Option]
    ) -> Probing[list[float]]:
        """Return the probability of each option for a gap that has unknown words around it."""
        pattern, index = blanks.DraftPattern.around_gap(before, after)
        words = {name: text_of(name, option) for name, option in options.items() if not option.role}
        allowed = self._allowed or tuple(sorted(set(words.values())))
        posterior = yield from blanks.fillings(self._words, pattern, allowed)
        shares: dict[str | None, float] = {}
        for filling, weight in posterior:
            shares[filling[index]] = shares.get(filling[index], 0.0) + weight
        roles = {
            "skip": shares.get(None, 0.0),
            "other": sum(
                share for word, share in shares.items() if word and word not in words.values()
            ),
        }
        option_shares = [
            roles.get(option.role, 0.0) if option.role else shares.get(words[name], 0.0)
            for name, option in options.items()
        ]
        return softmax([log(share) for share in option_shares])

    def _replies(self, before: str, options: Mapping[str, Option]) -> Probing[list[float]]:
        """Return the log-probability of each option as the literal start of the reply."""
        scorer, start = self._scorer, self._words.start
        texts = {
            name: text_of(name, option) if option.reply is None else option.reply
            for name, option in options.items()
            if not option.role
        }
        shared = len(commonprefix(list(texts.values())))  # noqa: RUF071  (these are not paths)
        scores = yield from together(
            characters.written(scorer, start, text, max(shared, len(text) - 1))
            for text in texts.values()
        )
        logprobs = {name: head + tail for name, (head, tail) in zip(texts, scores, strict=True)}
        roles: dict[Role | None, float] = {
            "reject": max((head for head, _ in scores), default=0.0) + _MISSPELT
        }
        if any(option.role == "end" for option in options.values()):
            roles["end"] = yield from characters.ended(scorer, start, before)
        if not texts:
            return [0.0] * len(options)
        return [
            logprobs[name] if name in logprobs else roles.get(option.role, -math.inf)
            for name, option in options.items()
        ]

    def _status(self, text: str) -> Probing[dict[Role | None, float]]:
        """Return the log-probabilities that a text is complete, incomplete or garbled."""
        scored = yield from self._words.score_text(re.sub(r"[.!?\s]+$", "", text))
        closing = yield from self._words.closing(scored.node)
        finished = _fit(closing / 2 if text.rstrip().endswith((".", "!", "?")) else closing)
        valid = 1 / (1 + math.exp(_MISSPELT - min(scored.logprobs, default=0.0)))
        return {
            "complete": log(valid * finished),
            "incomplete": log(valid * (1 - finished)),
            "invalid": log(1 - valid),
        }


def _has_unknowns(before: str, after: str) -> bool:
    """Tell whether a gap needs the search among blanks, since the model reads left to right."""
    return bool(after.strip()) or BLANK in before.split()

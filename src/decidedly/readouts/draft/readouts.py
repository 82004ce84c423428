"""Answers draft questions by likelihood. Only their structure is read, never their wording."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from os.path import commonprefix
from statistics import fmean

from decidedly.lockstep import together
from decidedly.protocol.drafts import BLANK, DraftState, Option, Place, Role
from decidedly.readouts.draft import blanks, characters
from decidedly.readouts.draft.lookahead import word_shares
from decidedly.readouts.draft.words import FAINT, Reply, cases
from decidedly.readouts.probes import Node, Probing
from decidedly.readouts.scorer import IMPOSSIBLE, Branch, Scorer, log, log_sum, softmax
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
# A share of e^-6 rounds to nothing at two decimals.
_VISIBLE = 6.0
# An option this far behind cannot win, so the rest of it is estimated in place of being read.
_CONTENDS = 3.5
# Mean log-probability a word at which a span fits with probability 1/e. So 0.75 is a word the model
# gives 1 in 3, 0.5 is 1 in 16 and 0.3 is 1 in 120.
_FIT_SCALE = 4.0
# A span that runs on well is better evidence than its first word, so it gets more than its mean.
_SPAN_POWER = 1.5
# A word this unlikely where it stands is taken for a misspelling.
_MISSPELT = -16.0
# What ends a word for the model, though an option may go on. A number is read whole in any case.
_INNER_MARK = re.compile(r"[-/& ]|[.,](?![0-9])")


def _fit(mean_logprob: float) -> float:
    return math.exp(min(0.0, mean_logprob) / _FIT_SCALE)


class DraftReadouts:
    """The draft questions of one request."""

    def __init__(self, scorer: Scorer, state: DraftState) -> None:
        turns: list[Turn] = [(message.role, [message.content]) for message in state.messages]
        opening = () if state.messages[0].role == "system" else DEFAULT_OPENING
        self._scorer = scorer
        self._reply = Reply(scorer, scorer.reply_start([*opening, *turns], fixed=len(opening)))
        self._draft = state.draft
        self._allowed = tuple(sorted(set(state.words)))

    def choice(self, place: Place, options: Mapping[str, Option]) -> Probing[list[float]]:
        before = self._before(place)
        if place.kind == "lean":  # each option is scored alone, so no name or place draws the model
            return softmax([0.0] * len(options))
        if place.kind == "status":
            logprobs = yield from self._status(before)
            return softmax([logprobs.get(option.role, IMPOSSIBLE) for option in options.values()])
        if place.kind == "best" or any(option.reply is not None for option in options.values()):
            return softmax((yield from self._replies(before, options)))
        if place.kind in ("soon", "anywhere"):
            within = (place.within or 3) if place.kind == "soon" else None
            node = (yield from self._reply.passage(before if within else "")).node
            words = [_word(name, option) for name, option in options.items()]
            opening = node is self._reply.start
            return (yield from word_shares(self._scorer, node, words, within, opening=opening))
        if _has_unknowns(before, place.after):
            return (yield from self._among_blanks(before, place.after, options))
        node = (yield from self._reply.passage(before)).node
        return softmax((yield from self._next(node, _spelled_out(options, place.wildcard))))

    def noul(self, place: Place) -> Probing[float]:
        before = self._before(place)
        if place.kind == "complete":
            return (yield from self._complete(before))
        fits = yield from self._fits(before, place.text, place.after)
        return fits if place.kind == "fits" else 1 - fits

    def score(self, place: Place, levels: int) -> Probing[list[float]]:
        """A peak on the scale, placed by the reply's fluency, its worst word and its ending."""
        text = self._before(place).rstrip(".!? ")
        passage = yield from self._reply.passage(text)
        logprobs = [*passage.logprobs, (yield from self._reply.closing(passage.node))]
        substance = min(1.0, len(passage.logprobs) / 5) ** 0.25
        quality = substance * _fit(fmean(logprobs) + (min(logprobs) + logprobs[-1]) / 6)
        return softmax([-2 * (level - quality * (levels - 1)) ** 2 for level in range(levels)])

    def _before(self, place: Place) -> str:
        return self._draft if place.before is None else place.before

    def _fits(self, before: str, text: str, after: str) -> Probing[float]:
        span = text.split()
        if _has_unknowns(before, after):
            # A longer span takes as many blanks as it has words.
            padded = " ".join([*[BLANK] * (len(span) - 1), after])
            pattern, index = blanks.Pattern.around_gap(before, padded)
            posterior = yield from blanks.fillings(self._reply, pattern, self._allowed)
            return math.sqrt(min(1.0, blanks.share_placing(posterior, pattern, index, span)))
        node = (yield from self._reply.passage(before)).node
        total = 0.0
        for done, word in enumerate(span):
            if total < FAINT:
                total += FAINT * (len(span) - done)
                break
            spelled = yield from self._reply.next_word(node, word, FAINT if not done else FAINT / 3)
            node, total = self._reply.end_of(spelled), total + spelled.logprob
        return _fit(total / len(span) ** _SPAN_POWER) if span else 0.0

    def _complete(self, before: str) -> Probing[float]:
        text = before.rstrip(".!? ")
        if BLANK in text.split():
            pattern = blanks.Pattern.of(text, closed=True)
            posterior = yield from blanks.fillings(self._reply, pattern, self._allowed)
            return min(1.0, sum(weight for words, weight in posterior if words == pattern.slots))
        passage = yield from self._reply.passage(text)
        return _fit((yield from self._reply.closing(passage.node)) / 2)

    def _among_blanks(
        self, before: str, after: str, options: Mapping[str, Option]
    ) -> Probing[list[float]]:
        pattern, index = blanks.Pattern.around_gap(before, after)
        words = {name: _word(name, option) for name, option in options.items() if not option.role}
        allowed = self._allowed or tuple(sorted(set(words.values())))
        posterior = yield from blanks.fillings(self._reply, pattern, allowed)
        shares: dict[str | None, float] = {}
        for filling, weight in posterior:
            shares[filling[index]] = shares.get(filling[index], 0.0) + weight
        roles = {
            "skip": shares.get(None, 0.0),
            "other": sum(p for word, p in shares.items() if word and word not in words.values()),
        }
        return softmax(
            [
                log(roles.get(option.role, 0.0) if option.role else shares.get(words[name], 0.0))
                for name, option in options.items()
            ]
        )

    def _next(self, node: Node, options: Mapping[str, Option]) -> Probing[list[float]]:
        """The log-probability of each option for what comes right after `node`."""
        words = [
            name for name, option in options.items() if not option.role and option.text is None
        ]
        texts = {name: o.text for name, o in options.items() if not o.role and o.text is not None}
        others = {name: o.starts.lower() for name, o in options.items() if o.role == "other"}
        # With an escape on offer, a word that is faint in itself cannot show.
        floor = -_VISIBLE if "" in others.values() else -math.inf
        spelled, exact, started, [closing] = yield from together(
            [
                self._word_logprobs(node, words, floor),
                self._text_logprobs(node, list(texts.values())),
                together(self._starting(node, start) for start in others.values()),
                together([self._reply.closing(node)]),
            ]
        )
        logprobs = dict(zip([*words, *texts], [*spelled, *exact], strict=True))
        offered = set(words)
        for word, logprob in zip(words, spelled, strict=True):
            if stem := _stem(word, offered):
                logprobs[stem] = log(math.exp(logprobs[stem]) - math.exp(logprob))
        taken = [(_word(name, options[name]).lower(), math.exp(p)) for name, p in logprobs.items()]
        if any(option.role in ("end", "skip") for option in options.values()):
            taken.append(("", math.exp(closing)))
        logprobs |= _left_over(others, started, taken)
        return [
            logprobs.get(name, closing if option.role in ("end", "skip") else IMPOSSIBLE)
            for name, option in options.items()
        ]

    def _word_logprobs(
        self, node: Node, words: Sequence[str], floor: float
    ) -> Probing[list[float]]:
        spelled = (
            (yield from self._reply.next_words(node, words, _CONTENDS, floor)) if words else []
        )
        return [word.logprob for word in spelled]

    def _text_logprobs(self, node: Node, texts: Sequence[str]) -> Probing[list[float]]:
        tokens = self._scorer.tokens
        space = "" if node is self._reply.start else " "
        branches = [
            Branch(node, tokens.encode(space + text if text[:1].isalnum() else text))
            for text in texts
        ]
        return (yield from self._scorer.best_first(branches, tokens.word_ends, _CONTENDS))

    def _starting(self, node: Node, start: str) -> Probing[float]:
        """The log-probability that the next word starts so, in any letter case."""
        if not start:
            return 0.0
        ways = [
            (opening, (opening.space + form).encode(errors="replace"))
            for opening in (yield from self._reply.openings(node))
            for form in cases(start)
        ]
        logprobs = yield from together(
            characters.begins(
                self._scorer, opening.node, text, -_CONTENDS - opening.logprob, insist=False
            )
            for opening, text in ways
        )
        return log_sum(way[0].logprob + p for way, p in zip(ways, logprobs, strict=True))

    def _replies(self, before: str, options: Mapping[str, Option]) -> Probing[list[float]]:
        """The log-probability of each option as the literal start of the reply."""
        scorer, start = self._scorer, self._reply.start
        texts = {
            name: _word(name, option) if option.reply is None else option.reply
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
        return (
            [
                logprobs[name] if name in logprobs else roles.get(option.role, -math.inf)
                for name, option in options.items()
            ]
            if texts
            else [0.0] * len(options)
        )

    def _status(self, text: str) -> Probing[dict[Role | None, float]]:
        passage = yield from self._reply.passage(re.sub(r"[.!?\s]+$", "", text))
        closing = yield from self._reply.closing(passage.node)
        finished = _fit(closing / 2 if text.rstrip().endswith((".", "!", "?")) else closing)
        valid = 1 / (1 + math.exp(_MISSPELT - min(passage.logprobs, default=0.0)))
        return {
            "complete": log(valid * finished),
            "incomplete": log(valid * (1 - finished)),
            "invalid": log(1 - valid),
        }


def _word(name: str, option: Option) -> str:
    return name if option.text is None else option.text


def _spelled_out(options: Mapping[str, Option], wildcard: str) -> dict[str, Option]:
    """Each bare option that ends in the wildcard, as the description that it is short for."""
    return {
        name: Option(role="other", starts=name.removesuffix(wildcard))
        if wildcard and name.endswith(wildcard) and not option.model_fields_set
        else option
        for name, option in options.items()
    }


def _left_over(
    starts: Mapping[str, str], logprobs: Sequence[float], taken: Sequence[tuple[str, float]]
) -> dict[str, float]:
    """What each start keeps of its words, once all narrower options have had their share."""
    under = dict.fromkeys(starts.values(), 0.0)
    longest = max(map(len, under), default=0)

    def take(text: str, probability: float) -> None:
        for length in range(min(len(text), longest) + 1):
            if text[:length] in under:
                under[text[:length]] += probability

    for text, probability in taken:
        take(text, probability)
    left = {}
    ranked = sorted(zip(starts.items(), logprobs, strict=True), key=lambda it: -len(it[0][1]))
    for (name, start), logprob in ranked:
        rest = max(0.0, math.exp(logprob) - under[start])
        left[name] = log(rest)
        take(start, rest)
    return left


def _stem(word: str, offered: Collection[str]) -> str | None:
    """The longest offered word that this one goes on from with a mark, and so was counted in."""
    stems = [word[: mark.start()] for mark in _INNER_MARK.finditer(word)]
    return next((stem for stem in reversed(stems) if stem in offered), None)


def _has_unknowns(before: str, after: str) -> bool:
    return bool(after.strip()) or BLANK in before.split()

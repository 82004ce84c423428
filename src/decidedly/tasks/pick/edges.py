"""Finds a span: first the word that it begins with, then where it ends, then which occurrence."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from decidedly.protocol.drafts import Option
from decidedly.tasks.pick.form import Blank, Shares
from decidedly.tasks.pick.spans import Span, units
from decidedly.tasks.task import Task

MAX_VALUE_CHARS = 1000

_KEPT_OPENINGS = 3
_FAINT = 0.05  # of the best opening's probability
_REACH = 12  # units further that one question looks
_MOST_ENDS = 120
_CONTEXT_UNITS = 3


class Candidate(NamedTuple):
    text: str
    probability: float
    spans: Sequence[Span]


def ranked(shares: Shares, places: Mapping[str, Sequence[Span]], scale: float) -> list[Candidate]:
    return _best_first(Candidate(name, scale * shares[name], places[name]) for name in shares)


def _best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda it: -it.probability)


def by_text(text: str, spans: Iterable[Span]) -> dict[str, list[Span]]:
    places = defaultdict(list)
    for span in sorted(spans):
        places[span.spoken(text)].append(span)
    return dict(places)


class Edges:
    def __init__(self, text: str) -> None:
        self._text, self._units = text, units(text)
        self._ending_at = {unit.end: index for index, unit in enumerate(self._units)}
        self.openings = by_text(text, filter(_fits, self._units))

    def spans(self, blank: Blank, openings: Shares, scale: float) -> Task[list[Candidate]]:
        """The likeliest few openings stay in play, since a value is easier to know when whole."""
        best = ranked(openings, self.openings, scale)[:_KEPT_OPENINGS]
        kept = [it for it in best if it.probability >= _FAINT * best[0].probability]
        begun = [span for it in kept for span in it.spans]
        scale, candidates = sum(it.probability for it in kept), list[Candidate]()
        while begun:
            whole, longer = self._ends(begun)
            options: dict[str, Option | None] = dict.fromkeys(whole)
            for start in longer:
                options[f"{start} …"] = Option(meaning="It is at least this long.", starts=start)
            shares = yield from blank.which("value", options)
            candidates += ranked({name: shares[name] for name in whole}, whole, scale)
            winner = max(shares, key=shares.__getitem__)
            begun = [] if winner in whole else longer[winner.removesuffix(" …")]
            scale *= shares[winner]
        return _best_first(candidates)

    def occurrence(self, blank: Blank, spans: Sequence[Span]) -> Task[Span]:
        places: dict[str, Span] = {}
        options = {}
        for span in spans:
            before, after = self._around(span, _CONTEXT_UNITS)
            name = " ".join(f"{before}[{span.of(self._text)}]{after}".split())
            name += f" ({len(places) + 1})" * (name in places)
            # The end of the text is as good as a full stop.
            goes_on = span.of(self._text) + (self._around(span, 2)[1] or ".")
            places[name], options[name] = span, Option(starts=" ".join(goes_on.split()))
        shares = yield from blank.which("place", options)
        return places[max(places, key=shares.__getitem__)]

    def _around(self, span: Span, count: int) -> tuple[str, str]:
        before = [it.start for it in self._units if it.start < span.start][-count:]
        after = [it.end for it in self._units if it.end > span.end][:count]
        start, end = min(before, default=span.start), max(after, default=span.end)
        return self._text[start : span.start][-40:], self._text[span.end : end][:40]

    def _ends(self, begun: Sequence[Span]) -> tuple[dict[str, list[Span]], dict[str, list[Span]]]:
        """The spans within reach, and after each run of them the first that is not."""
        reach = max(2, min(_REACH, _MOST_ENDS // len(begun)))
        whole, longer = [], []
        for span in begun:
            last = self._ending_at[span.end]
            ends = self._units[last : last + reach + 1]
            grown = list(filter(_fits, (Span(span.start, unit.end) for unit in ends)))
            whole += grown[:reach]
            longer += grown[reach:]
        return by_text(self._text, whole), by_text(self._text, longer)


def _fits(span: Span) -> bool:
    return span.end - span.start <= MAX_VALUE_CHARS

"""Finds a span: first the word that it begins with, then where it ends, then which occurrence."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from decidedly.protocol.drafts import Option
from decidedly.tasks.pick.questions import FieldQuestions, Probabilities
from decidedly.tasks.pick.spans import Span, segments
from decidedly.tasks.task import Task

MAX_VALUE_CHARS = 1000

_MAX_OPENINGS = 3
_MIN_OPENING_SHARE = 0.05  # of the best opening's probability
_MAX_ENDS_FOR_ONE_START = 12
_MAX_ENDS = 120
_CONTEXT_SEGMENTS = 3
_CONTEXT_CHARS = 40
_GOES_ON = " …"

# Every place in the text where each wording stands.
Places: TypeAlias = Mapping[str, Sequence[Span]]


class SpanCandidate(NamedTuple):
    """Holds a possible value, its probability, and each place where it stands in the text."""

    text: str
    probability: float
    spans: Sequence[Span]


def ranked(probabilities: Probabilities, places: Places, scale: float) -> list[SpanCandidate]:
    """Return the options as candidates, likeliest first, with probabilities times `scale`."""
    return _best_first(
        SpanCandidate(text, scale * probability, places[text])
        for text, probability in probabilities.items()
    )


class SpanFinder:
    """Offers a model the spans of one passage, a few at a time."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._segments = segments(text)
        self._index_by_end = {segment.end: index for index, segment in enumerate(self._segments)}
        self.openings = self._places(filter(_is_short_enough, self._segments))

    def candidates(
        self, questions: FieldQuestions, openings: Probabilities, scale: float
    ) -> Task[list[SpanCandidate]]:
        """Return the whole values that begin with the likeliest openings, likeliest first.

        A few openings stay in play, since a value is easier to know when it is whole.
        """
        best = ranked(openings, self.openings, scale)[:_MAX_OPENINGS]
        floor = _MIN_OPENING_SHARE * best[0].probability
        kept = [opening for opening in best if opening.probability >= floor]
        starts = [span for opening in kept for span in opening.spans]
        scale = sum(opening.probability for opening in kept)
        candidates: list[SpanCandidate] = []
        while starts:
            whole, longer = self._extensions(starts)
            options: dict[str, Option | None] = dict.fromkeys(whole)
            for start in longer:
                options[start + _GOES_ON] = Option(
                    meaning="It is at least this long.", starts=start
                )
            probabilities = yield from questions.which("value", options)
            candidates += ranked({text: probabilities[text] for text in whole}, whole, scale)
            winner = max(probabilities, key=probabilities.__getitem__)
            starts = [] if winner in whole else list(longer[winner.removesuffix(_GOES_ON)])
            scale *= probabilities[winner]
        return _best_first(candidates)

    def occurrence(self, questions: FieldQuestions, spans: Sequence[Span]) -> Task[Span]:
        """Return the one of several equal spans that the model takes for the field's."""
        by_name: dict[str, Span] = {}
        options = {}
        for span in spans:
            before, after = self._around(span, _CONTEXT_SEGMENTS)
            name = " ".join(f"{before}[{span.of(self._text)}]{after}".split())
            if name in by_name:
                name += f" ({len(by_name) + 1})"
            # The end of the text is as good as a full stop.
            continuation = span.of(self._text) + (self._around(span, 2)[1] or ".")
            by_name[name] = span
            options[name] = Option(starts=" ".join(continuation.split()))
        probabilities = yield from questions.which("place", options)
        return by_name[max(by_name, key=probabilities.__getitem__)]

    def _around(self, span: Span, count: int) -> tuple[str, str]:
        """Return the text of so many segments before a span, and of as many after it."""
        starts = [segment.start for segment in self._segments if segment.start < span.start]
        ends = [segment.end for segment in self._segments if segment.end > span.end]
        before = self._text[min(starts[-count:], default=span.start) : span.start]
        after = self._text[span.end : max(ends[:count], default=span.end)]
        return before[-_CONTEXT_CHARS:], after[:_CONTEXT_CHARS]

    def _extensions(self, starts: Sequence[Span]) -> tuple[Places, Places]:
        """Return the spans that one question can offer, and for each start the next longer one."""
        count = max(2, min(_MAX_ENDS_FOR_ONE_START, _MAX_ENDS // len(starts)))
        whole, longer = [], []
        for start in starts:
            last = self._index_by_end[start.end]
            spans = (Span(start.start, end) for _, end in self._segments[last : last + count + 1])
            extended = list(filter(_is_short_enough, spans))
            whole += extended[:count]
            longer += extended[count:]
        return self._places(whole), self._places(longer)

    def _places(self, spans: Iterable[Span]) -> Places:
        places = defaultdict(list)
        for span in sorted(spans):
            places[span.on_one_line(self._text)].append(span)
        return dict(places)


def _best_first(candidates: Iterable[SpanCandidate]) -> list[SpanCandidate]:
    return sorted(candidates, key=lambda candidate: -candidate.probability)


def _is_short_enough(span: Span) -> bool:
    return span.end - span.start <= MAX_VALUE_CHARS

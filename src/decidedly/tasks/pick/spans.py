"""Where a value may start and end, and the passages that a long text is read in."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from regex import Pattern

_PASSAGE_UNITS = 500
_PASSAGE_CHARS = 3000
_OVERLAP_UNITS = 40
_SENTENCE_ENDS = ".!?\u3002"


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def spoken(self, text: str) -> str:
        """As a model is shown it: a line break in a value is only a space."""
        return " ".join(self.of(text).split())

    def core(self, text: str) -> "Span":
        """Without the signs at its edges, so that $45 and 45 are one place."""
        letters = [index for index in range(*self) if text[index].isalnum()]
        return Span(letters[0], letters[-1] + 1) if letters else self

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


@cache
def _boundary() -> "Pattern[str]":
    import regex

    # Unicode's word boundaries, and an apostrophe's, which they lack: Luigi's, l'hôtel.
    return regex.compile(r"(?V1w)\b|(?=['\u2019])|(?<=['\u2019])")


def units(text: str) -> list[Span]:
    """Its words, numbers and signs. In a script that has no spaces, its characters."""
    edges = sorted({0, len(text), *(match.start() for match in _boundary().finditer(text))})
    return [span for span in map(Span, edges, edges[1:]) if span.of(text).strip()]


def runs(text: str, spans: Sequence[Span], longest: int) -> Iterator[Span]:
    """Each run of neighbours among `spans`, from a word to a word."""
    for first, opening in enumerate(spans):
        end = opening.start
        for unit in spans[first : first + longest] if text[opening.start].isalnum() else ():
            if text[end : unit.start].strip():
                break
            end = unit.end
            if text[unit.start].isalnum():
                yield Span(opening.start, end)


def passages(text: str) -> Iterator[Span]:
    """They end with a sentence or a line if one is near, and otherwise overlap."""
    left = units(text)
    while left:
        reach = left[0].start + _PASSAGE_CHARS
        count = max(1, sum(unit.end <= reach for unit in left[:_PASSAGE_UNITS]))
        ends = (n for n in range(count, count // 2, -1) if _ends_sentence(text, left, n))
        clean = next(ends, None)
        yield Span(left[0].start, left[(clean or count) - 1].end)
        left = left[clean or count - min(_OVERLAP_UNITS, count // 2) :]


def _ends_sentence(text: str, spans: Sequence[Span], count: int) -> bool:
    if count == len(spans):
        return True
    last, gap = spans[count - 1].of(text), text[spans[count - 1].end : spans[count].start]
    return "\n" in gap or (last in _SENTENCE_ENDS and (gap != "" or not last.isascii()))

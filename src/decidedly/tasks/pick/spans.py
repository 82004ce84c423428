"""Where a value may start and end, and the passages that a long text is read in."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from regex import Pattern

_PASSAGE_SEGMENTS = 500
_PASSAGE_CHARS = 3000
_OVERLAP_SEGMENTS = 40
_SENTENCE_ENDS = ".!?\u3002"


class Span(NamedTuple):
    """Marks the characters of a text from `start` up to `end`."""

    start: int
    end: int

    def of(self, text: str) -> str:
        """Return the span's characters."""
        return text[self.start : self.end]

    def on_one_line(self, text: str) -> str:
        """Return the span as a model is shown it, with each gap or line break as one space."""
        return " ".join(self.of(text).split())

    def without_signs(self, text: str) -> "Span":
        """Return the span less the signs at its edges, so that $45 and 45 are one place."""
        letters = [index for index in range(*self) if text[index].isalnum()]
        return Span(letters[0], letters[-1] + 1) if letters else self

    def overlaps(self, other: "Span") -> bool:
        """Return whether the two spans have a character in common."""
        return self.start < other.end and other.start < self.end


def segments(text: str) -> list[Span]:
    """Return a text's words, numbers and signs or, in a script with no spaces, its characters."""
    edges = sorted({0, len(text), *(match.start() for match in _boundary().finditer(text))})
    return [span for span in map(Span, edges, edges[1:]) if span.of(text).strip()]


def passages(text: str) -> Iterator[Span]:
    """Yield a text's passages. Each ends with a sentence or a line, or else overlaps the next."""
    remaining = segments(text)
    while remaining:
        limit = remaining[0].start + _PASSAGE_CHARS
        most = max(1, sum(segment.end <= limit for segment in remaining[:_PASSAGE_SEGMENTS]))
        counts = range(most, most // 2, -1)
        clean = next((count for count in counts if _ends_sentence(text, remaining, count)), None)
        yield Span(remaining[0].start, remaining[(clean or most) - 1].end)
        remaining = remaining[clean or most - min(_OVERLAP_SEGMENTS, most // 2) :]


@cache
def _boundary() -> "Pattern[str]":
    import regex

    # Unicode's word boundaries, and an apostrophe's, which they lack: Luigi's, l'hôtel.
    return regex.compile(r"(?V1w)\b|(?=['\u2019])|(?<=['\u2019])")


def _ends_sentence(text: str, spans: Sequence[Span], count: int) -> bool:
    """Return whether the first `count` spans end with a sentence, a line or the text."""
    if count == len(spans):
        return True
    last, gap = spans[count - 1].of(text), text[spans[count - 1].end : spans[count].start]
    return "\n" in gap or (last in _SENTENCE_ENDS and (gap != "" or not last.isascii()))

"""The stretches of a text that could be a field's value."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_WORD = r"(?:\w|[\u0300-\u036f\u0900-\u0dff])+"
# Things that a value never starts or ends inside. The first that matches wins.
_UNIT = re.compile(
    rf"""
      (?:https?://|www\.)(?:[^\s<>"()\u201d]|\([^\s()]*\))*(?:[\w/=#-]|\([^\s()]*\))  # an address
    | \(\d{{2,4}}\)(?=[ -]?\d)                          # an area code
    | (?:[A-Za-z]\.){{2,}}(?!\w)                        # U.S., p.m.
    | (?:(?<!\w)(?:[A-Z]{{1,2}}\$|[$€£¥₹#@+~./\\-]{{1,3}}))?
      {_WORD}(?:(?:[-.@+/\\&'\u2019]|:\\|(?<=\d)[,:](?=\d)){_WORD})*  # a word, code, path or amount
      (?:%|°[CF]?|\+\+|\#|(?<=\d)[€£$])?
    | [€£$]
    """,
    re.VERBOSE,
)
_POSSESSIVE = re.compile(r"['\u2019]s$")
_QUOTED = re.compile(
    r"\"([^\"\n]+)\"|\u201c([^\u201d\n]+)\u201d|(?<!\w)['\u2018]([^\n]+?)['\u2019](?!\w)"
)
_ABBREVIATION = re.compile(
    r"[A-Z]|Dr|Mrs?|Ms|Prof|Gen|Capt|Rev|St|Mt|Ave|Rd|Inc|Ltd|Jan|Feb|Mar|Apr|Ju[nl]|Aug|Sept?|Oct|Nov|Dec"
)
# A lone line break may only be wrapping, so it ends no sentence.
_SENTENCE_END = re.compile(r"\n\s*\n|[.!?;]['\"\u201d)]*\s")
_BRACKETS = (("(", ")"), ("[", "]"), ("\u201c", "\u201d"))
_MAX_TAIL_UNITS = 30


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


def sentences(text: str) -> list[list[Span]]:
    """The text's units, sentence by sentence."""
    grouped: list[list[Span]] = []
    previous = None
    for match in _UNIT.finditer(text):
        between = text[previous.end() : match.start()] if previous else "\n\n"
        abbreviated = (
            previous
            and between == ". "
            and (_ABBREVIATION.fullmatch(previous[0]) or not match[0][0].isupper())
        )
        if _SENTENCE_END.search(between) and not abbreviated:
            grouped.append([])
        grouped[-1].append(Span(*match.span()))
        previous = match
    return grouped


def candidates(
    text: str, stretches: Iterable[Sequence[Span]], longest: int, most: int
) -> dict[str, Span]:
    """The first span of each distinct text. If there are more than `most`, the longest runs go."""
    ranked: list[tuple[int, Span]] = []
    for units in stretches:
        start, end = units[0].start, units[-1].end
        quotations = _QUOTED.finditer(text, max(0, start - 1), end + 3)
        ranked += [(0, Span(*quoted.span(quoted.lastindex or 0))) for quoted in quotations]
        for first, unit in enumerate(units):
            runs = [Span(unit.start, last.end) for last in units[first : first + longest]]
            ranked += enumerate(runs, 1)
            ranked += [
                (length, Span(run.start, run.end - 2))
                for length, run in enumerate(runs, 1)
                if _POSSESSIVE.search(run.of(text))
            ]
            # A message or a note tends to be all the rest of its sentence.
            if len(units) - first <= _MAX_TAIL_UNITS:
                ranked.append((3, Span(unit.start, end)))
    spans: dict[str, Span] = {}
    for length, span in sorted(ranked):
        if len(spans) < most and (not length or _balanced(span.of(text))):
            spans.setdefault(span.of(text), span)
    return dict(sorted(spans.items(), key=lambda item: item[1]))


def _balanced(text: str) -> bool:
    return text.count('"') % 2 == 0 and all(text.count(a) == text.count(b) for a, b in _BRACKETS)

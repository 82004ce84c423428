"""Splits the text around a span into words, numerals and signs."""

import unicodedata
from dataclasses import dataclass

import regex

# Scripts that have no spaces are taken a character at a time.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}"
_TOKEN = regex.compile(
    r"(?:(?<![\w.,])[.,])?\d+(?:[.,:'\u2019]\d+)*(?:[eE][-+]?\d\d?\b)?"
    rf"|[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]+|\S",
    regex.VERSION1,
)
_LOOKALIKES = str.maketrans("\u2019\u2010\u2011\u2013\u2014", "'----")
# This is enough to reach the end of a list of several dates.
_CONTEXT_TOKENS = 30
_CONTEXT_CHARS = 300
_SENTENCE_ENDS = "!?;\u3002"
MAX_ABBREVIATION_CHARS = 5


@dataclass(frozen=True)
class Token:
    """A word, numeral or sign, with its place in the text and whether it lies in the span."""

    text: str
    start: int
    end: int
    in_span: bool = False

    @property
    def folded(self) -> str:
        """The spelling under which the lexicon knows this token."""
        return folded(self.text)

    def touches(self, following: "Token") -> bool:
        """Return whether no space stands between this token and the following one."""
        return self.end == following.start


def folded(word: str) -> str:
    """Return a word in lower case and without accents, which people often leave out."""
    decomposed = unicodedata.normalize("NFKD", word.casefold().translate(_LOOKALIKES))
    return "".join(char for char in decomposed if not unicodedata.combining(char))


def folded_tokens(phrase: str) -> tuple[str, ...]:
    """Return the folded spelling of each token in a phrase."""
    return tuple(folded(word) for word in _TOKEN.findall(phrase))


def tokens_around(text: str, start: int, end: int) -> list[Token]:
    """Return the tokens that overlap `text[start:end]`, with their neighbours in the sentence."""
    matches = _TOKEN.finditer(text, max(0, start - _CONTEXT_CHARS), end + _CONTEXT_CHARS)
    tokens = [
        Token(match[0], *match.span(), in_span=match.start() < end and start < match.end())
        for match in matches
    ]
    inside = [index for index, token in enumerate(tokens) if token.in_span]
    first, stop = inside[0], inside[-1] + 1
    while first > max(0, inside[0] - _CONTEXT_TOKENS) and _runs_on(text, tokens, first):
        first -= 1
    while stop < min(len(tokens), inside[-1] + _CONTEXT_TOKENS) and _runs_on(text, tokens, stop):
        stop += 1
    return tokens[first:stop]


def _runs_on(text: str, tokens: list[Token], index: int) -> bool:
    """Return whether the token at `index` is in the same sentence or cell as the one before it."""
    previous, token = tokens[index - 1], tokens[index]
    gap = text[previous.end : token.start]
    if previous.text in _SENTENCE_ENDS or gap.count("\n") > 1:
        return False
    if previous.text == "." and index > 1 and token.text[0].isupper():
        return len(tokens[index - 2].text) <= MAX_ABBREVIATION_CHARS
    if gap in ("", " "):
        return True
    # A line break or a wide gap parts two cells of a table, unless it falls in running prose.
    return token.text.islower() or (previous.text.islower() and not token.text[0].isdigit())

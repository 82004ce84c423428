"""The numbers and signs whose meaning lies in how they are written, not in a lexicon."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache

from babel.numbers import get_decimal_symbol, list_currencies

from decidedly.tasks.pick.values.chart import Phrase
from decidedly.tasks.pick.values.tokens import Token

_MAX_NUMERAL_CHARS = 48
_MAX_SPACED_GROUPS = 6


def written_phrases(
    tokens: Sequence[Token], locale: str | None, *, is_count: bool
) -> Iterator[Phrase]:
    """Yield the numerals, the currency signs, and each dash or letter that changes a number."""
    for index, token in enumerate(tokens):
        if re.match(r"[.,]?\d", token.folded) and token.text[-1].isdecimal():
            yield from _numerals(tokens, index, locale, is_count)
        elif token.folded == "-":
            yield from _signs(tokens, index)
        else:
            for role, value in _symbol_meanings(tokens, index):
                yield Phrase(role, value, index, index + 1)


def _numerals(
    tokens: Sequence[Token], first: int, locale: str | None, is_count: bool
) -> Iterator[Phrase]:
    """Yield the numeral at a token, and each longer one whose groups spaces set apart."""
    if re.fullmatch(r"\d\d", tokens[first].text):
        yield Phrase("two_digits", int(tokens[first].text), first, first + 1)
    own_mark = get_decimal_symbol(locale) if locale else None
    for stop in range(first + 1, min(first + _MAX_SPACED_GROUPS, len(tokens)) + 1):
        numeral = " ".join(token.folded for token in tokens[first:stop])
        values = {mark: value for mark in ".," if (value := _value(numeral, mark)) is not None}
        if own_mark in values:
            values = {own_mark: values[own_mark]}
        elif len(set(values.values())) > 1 and (is_count or _is_usual_price(tokens, first)):
            mark = "," if "," in numeral else "."
            yield Phrase("decimal_before_scale", values.pop(mark), first, stop)
        for value in values.values():
            yield Phrase("number", value, first, stop)


def _is_usual_price(tokens: Sequence[Token], index: int) -> bool:
    """Return whether a numeral is written like $1,200 or 1.200 €, which are both thousands."""
    beside = index - 1 if "," in tokens[index].text else index + 1
    return 0 <= beside < len(tokens) and _is_currency(tokens[beside])


def _is_currency(token: Token) -> bool:
    is_sign = unicodedata.category(token.text[0]) == "Sc" and token.text != "¢"  # a part of one
    return is_sign or token.text in _currency_codes()


def _value(numeral: str, decimal_mark: str) -> Fraction | None:
    """Return a numeral's value if its decimal mark is this one and its groups are well formed."""
    separators = ",' " if decimal_mark == "." else ".' "
    # Groups have three digits, or in India two, before a last group of three.
    grouped = rf"(?!0)\d{{1,3}}(?P<gap>[{separators}])(?:(?:\d{{3}}(?P=gap))*|(?:\d\d,)+)\d{{3}}"
    pattern = rf"(?P<whole>{grouped}|\d*)(?:[{decimal_mark}](?P<decimals>\d+))?(?P<power>e.+)?"
    parts = re.fullmatch(pattern, numeral) if len(numeral) <= _MAX_NUMERAL_CHARS else None
    if parts is None or " " in (parts["power"] or ""):
        return None
    whole = re.sub(r"\D", "", parts["whole"]) or "0"
    return Fraction(f"{whole}.{parts['decimals'] or 0}{parts['power'] or ''}")


def _signs(tokens: Sequence[Token], index: int) -> Iterator[Phrase]:
    """Yield a dash's meaning as a minus sign, unless it is a hyphen or punctuation."""
    dash = tokens[index]
    before = tokens[index - 1].text if index > 0 and tokens[index - 1].touches(dash) else ""
    following = tokens[index + 1] if index + 1 < len(tokens) else None
    after = following.text if following and dash.touches(following) else ""
    is_hyphen = re.search(r"[\w%)]$", before) and before not in _currency_codes()
    if dash.in_span or (after and not is_hyphen):
        yield Phrase("minus", None, index, index + 1)
    starts_range = following is not None and following.text[0].isdigit()
    if before and not starts_range and not after.isalpha():
        yield Phrase("trailing_minus", None, index, index + 1)


def _symbol_meanings(tokens: Sequence[Token], index: int) -> Iterator[tuple[str, object]]:
    token = tokens[index]
    follows_digits = index > 0 and tokens[index - 1].touches(token)
    if _is_currency(token):
        yield "currency", None
    elif token.text[0] in "kKmMT" and token.text[1:] in _currency_codes():  # as in kEUR or TEUR
        yield "vague_before", None
        yield "vague_after", None
    elif "\u2044" in token.folded and len(token.text) == 1 and token.text.isnumeric():  # as in ½
        numerator, _, denominator = token.folded.partition("\u2044")
        yield "written_fraction", Fraction(int(numerator), int(denominator or 1))
    elif token.text == "M":
        yield "scale", 10**6
    elif token.text in ("B", "G", "T", "MM") or (follows_digits and token.text in ("m", "s")):
        yield "vague_after", None  # 5m may be metres or millions, and 100s is no one number
    elif follows_digits and token.text.isdigit():  # a raised digit is a power or a footnote
        yield "vague_after", None
    if token.text.isalpha() and len(token.text) <= 3:
        yield "country", None  # as in HK$ or Mex$


@cache
def _currency_codes() -> frozenset[str]:
    return frozenset(list_currencies())

"""The page that is offered at every place of a reply: likely words, and the way to all others."""

import re
from collections import Counter
from collections.abc import Sequence

from decidedly.tasks.compose.dictionary import Page, Section, open_page
from decidedly.tasks.compose.inflection import with_forms
from decidedly.tasks.compose.vocabulary import (
    MAX_WORD_CHARS,
    as_typed,
    by_frequency,
    distinct,
    folded,
    frequent_words,
    own_words,
    words_in,
)
from decidedly.tasks.compose.word_settings import WordSettings
from decidedly.tasks.number_words import SPELLED_IN

_OWN_WORDS_IN_FRONT = 60
_PAGE_OPTIONS = 244  # and room for the digits and the end
# Written with their full stop, which would otherwise be taken for the end of the sentence.
_ABBREVIATIONS = {"dr", "jr", "mr", "mrs", "mt", "sr", "st"}
_INITIALS = [f"{letter}." for letter in "abcdefghijklmnopqrstuvwxyz"]
# So far down a language's list there are no names yet.
_NAMELESS_WORDS = 120
_ENGLISH_LINKS = "yes because cannot should must may does did before until during while"
_LIST_NUMBER = re.compile(r"(?:^|(?<=[.:]) )\s*(\d{1,2})[.)](?= )", re.MULTILINE)


def reply_page(source: str, settings: WordSettings) -> Page:
    """The source's own words, then the most frequent; every other word and number lies behind."""
    if settings.listed:
        return _listed_page(source, settings.listed, settings)
    words: Sequence[str] = frequent_words(settings.vocabulary_size, settings.language)
    if settings.language == "en":
        words = [f"{word}." if word in _ABBREVIATIONS else word for word in words]
        # "a." must stand beside "a", or that word would take its probability.
        words = [*words[:20], "a.", *words[20:1000], *_INITIALS, *words[1000:]]
    return _page(_commonest_first(own_words(source), source), words, settings, numbers=True)


def title_page(text: str, settings: WordSettings) -> Page:
    """As a reply's, with no initials, and no numbers but the text's own."""
    if settings.listed:
        return _listed_page(text, settings.listed, settings)
    words = frequent_words(settings.vocabulary_size, settings.language)
    own = distinct(word.removesuffix(".") for word in _quotable(_without_numbering(text)))
    return _page(_commonest_first(own, text), words, settings)


def grounded_page(text: str, question: str, settings: WordSettings) -> Page:
    """The text's words, their forms, and words to join them. No other name or number is here."""
    own, english = _quotable(text), settings.language == "en"
    common = [
        *frequent_words(_NAMELESS_WORDS, settings.language),
        *_ENGLISH_LINKS.split() * english,
    ]
    stated = {folded(word) for word in (*own, *words_in(text))}

    def is_new_fact(word: str) -> bool:
        name = word != word.lower() and word.lower() not in common
        return folded(word) not in stated and (name or _is_number(word, settings.language))

    def usable(entry: str) -> bool:
        return folded(entry) in stated or not any(map(is_new_fact, words_in(entry)))

    if settings.listed:
        return _listed_page(text, list(filter(usable, settings.listed)), settings)
    first = [*own, *filter(usable, own_words(question))]
    words = distinct([*first, *filter(usable, [*common, *(with_forms(first) if english else ())])])
    return _page([], words, settings, _PAGE_OPTIONS if len(words) <= _PAGE_OPTIONS else 150)


def _listed_page(source: str, listed: Sequence[str], settings: WordSettings) -> Page:
    asked = set(words_in(source.casefold()))
    ranked = by_frequency(listed, settings.language)
    own = [word for word in ranked if word.casefold() in asked]
    # Phrases have no frequency to rank them by, so as many as fit are in front.
    whole = settings.phrases and len(ranked) + len(settings.include) <= _PAGE_OPTIONS
    return _page(own, ranked, settings, len(ranked) if whole else None)


def _page(
    own: Sequence[str],
    words: Sequence[str],
    settings: WordSettings,
    in_front: int | None = None,
    *,
    numbers: bool = False,
) -> Page:
    frequent = words[: in_front or settings.front_words]
    first = distinct([*settings.owed([]), *own[:_OWN_WORDS_IN_FRONT], *frequent])
    usable = [word for word in distinct([*first, *own, *words]) if not settings.bans(word)]
    sections = min(settings.front_sections, _PAGE_OPTIONS - len(first))
    return open_page(Section("", usable, numbers), len(first), sections)


def _commonest_first(words: Sequence[str], source: str) -> list[str]:
    counts = Counter(words_in(source.casefold()))
    return sorted(words, key=lambda word: -counts[word.casefold()])


def _without_numbering(text: str) -> str:
    """Only numbers in a run count items: the 12 of "Seats: 12. Doors: 4." is a fact."""
    numbers = set(map(int, _LIST_NUMBER.findall(text)))
    in_runs = {number for number in numbers if {number - 1, number + 1} & numbers}
    return _LIST_NUMBER.sub(lambda found: "\n" if int(found[1]) in in_runs else found[0], text)


def _quotable(text: str) -> tuple[str, ...]:
    """A text's words, where a number keeps its sign and unit."""
    figures = [it for it in as_typed(text) if re.search(r"\d", it) and len(it) <= MAX_WORD_CHARS]
    return distinct([*(it for it in own_words(text) if not re.search(r"\d", it)), *figures])


def _is_number(word: str, language: str) -> bool:
    from text_to_num import alpha2digit

    spelled = alpha2digit(word, language, 0) if language in SPELLED_IN else word
    return any(map(str.isdigit, spelled))

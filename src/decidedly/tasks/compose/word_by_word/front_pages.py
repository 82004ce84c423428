"""Builds the front page, which is offered for every word of a reply.

It lists the likeliest words, and its sections lead to every other word that the reply may hold. So
what is not on it or behind it cannot be said, which is how lists, bans and grounding are enforced.
"""

import re
from collections import Counter
from collections.abc import Sequence
from string import ascii_lowercase

from decidedly.tasks.compose.frequency import by_frequency, frequent_words
from decidedly.tasks.compose.word_by_word.dictionary import (
    DictionaryPage,
    DictionarySection,
    open_page,
)
from decidedly.tasks.compose.word_by_word.inflection import with_forms
from decidedly.tasks.compose.word_by_word.settings import WordByWordSettings
from decidedly.tasks.compose.words import (
    MAX_WORD_CHARS,
    distinct,
    folded,
    words_as_typed,
    words_in,
    words_to_reuse,
)
from decidedly.tasks.number_words import SPELLED_IN

# Of the 255 options in a Choice, this many are left beside the ten digits and the end.
_PAGE_OPTIONS = 244
# A page lists at most this many words of the question or the text.
_SOURCE_WORDS_LISTED = 60
# If a grounded reply's words do not all fit, this many are listed, to leave room for sections.
_GROUNDED_WORDS_LISTED = 150

# These are offered with their full stop, which would otherwise be taken for the sentence's end.
_ABBREVIATIONS = {"dr", "jr", "mr", "mrs", "mt", "sr", "st"}
_INITIALS = [f"{letter}." for letter in ascii_lowercase]
# Initials rank among words at this place, which is on the page for their letter. But "a." must
# stand on the front page beside "a", or that word would take its probability.
_RANK_OF_INITIALS = 1000
_RANK_OF_INITIAL_A = 20

# A language's most frequent words hold no name until past this many.
_NAMELESS_WORD_COUNT = 120
# A grounded reply in English often needs these as well, to join the text's words.
_ENGLISH_LINKING_WORDS = "yes because cannot should must may does did before until during while"
# A number that may count the items of a list, as in "1. Boil" or "2) Peel".
_ITEM_NUMBER = re.compile(r"(?:^|(?<=[.:]) )\s*(\d{1,2})[.)](?= )", re.MULTILINE)


def reply_page(source: str, settings: WordByWordSettings) -> DictionaryPage:
    """Return the front page for a reply to a source, which is the question and any context.

    It lists the source's words and the most frequent ones. All other words and numbers lie behind.
    """
    if settings.entries:
        return _closed_page(source, settings.entries, settings)
    dictionary: Sequence[str] = frequent_words(settings.vocabulary_size, settings.language)
    if settings.language == "en":
        dictionary = _with_abbreviations(dictionary)
    source_words = _most_used_first(words_to_reuse(source), source)
    return _front_page(source_words, dictionary, settings, has_numbers=True)


def title_page(text: str, settings: WordByWordSettings) -> DictionaryPage:
    """Return the front page for a text's title. It leads to no number that the text lacks."""
    if settings.entries:
        return _closed_page(text, settings.entries, settings)
    dictionary = frequent_words(settings.vocabulary_size, settings.language)
    text_words = _quotable_words(_without_item_numbers(text))
    # A title must not end in a full stop, so even "U.S." loses its last one.
    text_words = distinct(word.removesuffix(".") for word in text_words)
    return _front_page(_most_used_first(text_words, text), dictionary, settings)


def grounded_page(text: str, question: str, settings: WordByWordSettings) -> DictionaryPage:
    """Return the front page for a reply that may hold no name or number but those of a text.

    It has the words of the text and the question, their forms, and common words to join them.
    """
    is_english = settings.language == "en"
    text_words = _quotable_words(text)
    in_text = {folded(word) for word in (*text_words, *words_in(text))}
    common_words = list(frequent_words(_NAMELESS_WORD_COUNT, settings.language))
    if is_english:
        common_words += _ENGLISH_LINKING_WORDS.split()

    def is_new_fact(word: str) -> bool:
        if folded(word) in in_text:
            return False
        is_name = word != word.lower() and word.lower() not in common_words
        return is_name or _is_number(word, settings.language)

    def without_new_facts(entries: Sequence[str]) -> list[str]:
        return [
            entry
            for entry in entries
            if folded(entry) in in_text or not any(map(is_new_fact, words_in(entry)))
        ]

    if settings.entries:
        return _closed_page(text, without_new_facts(settings.entries), settings)
    given_words = [*text_words, *without_new_facts(words_to_reuse(question))]
    other_words = [*common_words, *with_forms(given_words)] if is_english else common_words
    dictionary = distinct([*given_words, *without_new_facts(other_words)])
    all_fit = len(dictionary) <= _PAGE_OPTIONS
    listed_count = len(dictionary) if all_fit else _GROUNDED_WORDS_LISTED
    return _front_page([], dictionary, settings, listed_count=listed_count)


def _closed_page(
    source: str, entries: Sequence[str], settings: WordByWordSettings
) -> DictionaryPage:
    """Return a front page that leads only to the user's own words and phrases."""
    in_source = set(words_in(source.casefold()))
    dictionary = by_frequency(entries, settings.language)
    source_words = [entry for entry in dictionary if entry.casefold() in in_source]
    # Phrases have no frequency to rank them by, so they are all listed if they fit.
    if settings.phrases and len(dictionary) + len(settings.include) <= _PAGE_OPTIONS:
        return _front_page(source_words, dictionary, settings, listed_count=len(dictionary))
    return _front_page(source_words, dictionary, settings)


def _front_page(
    source_words: Sequence[str],
    dictionary: Sequence[str],
    settings: WordByWordSettings,
    *,
    listed_count: int | None = None,
    has_numbers: bool = False,
) -> DictionaryPage:
    """List the required words, the source's first words and the dictionary's first words.

    `listed_count` is how many of the dictionary's, if not as many as the settings say. All other
    words go into sections, and banned words are left out.
    """
    if listed_count is None:
        listed_count = settings.front_words
    listed = distinct(
        [*settings.owed([]), *source_words[:_SOURCE_WORDS_LISTED], *dictionary[:listed_count]]
    )
    all_words = distinct([*listed, *source_words, *dictionary])
    allowed = [word for word in all_words if not settings.bans(word)]
    return open_page(DictionarySection("", allowed, has_numbers), len(listed))


def _with_abbreviations(english_words: Sequence[str]) -> list[str]:
    """Give abbreviations their full stop, and add the initials."""
    words = [f"{word}." if word in _ABBREVIATIONS else word for word in english_words]
    return [
        *words[:_RANK_OF_INITIAL_A],
        "a.",
        *words[_RANK_OF_INITIAL_A:_RANK_OF_INITIALS],
        *_INITIALS,
        *words[_RANK_OF_INITIALS:],
    ]


def _most_used_first(words: Sequence[str], source: str) -> list[str]:
    """Sort words by how often the source uses them."""
    counts = Counter(words_in(source.casefold()))
    return sorted(words, key=lambda word: -counts[word.casefold()])


def _without_item_numbers(text: str) -> str:
    """Remove the numbers that count a list's items.

    Only a number that has a neighbour, such as 1 and 2, counts items. The 12 and the 4 of
    "Seats: 12. Doors: 4. It is red." are facts.
    """
    numbers = {int(number) for number in _ITEM_NUMBER.findall(text)}

    def replacement(match: re.Match[str]) -> str:
        number = int(match[1])
        has_neighbour = number - 1 in numbers or number + 1 in numbers
        return "\n" if has_neighbour else match[0]

    return _ITEM_NUMBER.sub(replacement, text)


def _quotable_words(text: str) -> tuple[str, ...]:
    """Return a text's distinct words, where a number keeps its sign and its unit, as in £4.50."""
    words = [word for word in words_to_reuse(text) if not _has_digit(word)]
    figures = [
        word for word in words_as_typed(text) if _has_digit(word) and len(word) <= MAX_WORD_CHARS
    ]
    return distinct([*words, *figures])


def _has_digit(word: str) -> bool:
    return any(map(str.isdecimal, word))


def _is_number(word: str, language: str) -> bool:
    """Tell whether a word is a number, in digits or spelled out."""
    from text_to_num import alpha2digit

    if language in SPELLED_IN:
        word = alpha2digit(word, language, threshold=0)  # by default, small numbers stay words
    return any(map(str.isdigit, word))

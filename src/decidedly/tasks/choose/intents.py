"""Reads what can be told from an intent's own words, with no model."""

import re
import unicodedata
from fnmatch import fnmatchcase

from decidedly.tasks.choose.menu import Menu
from decidedly.tasks.choose.menu_fields import MenuField, MenuOption

# Shorter words are mostly "a", "the" and "of", which every description shares.
_SHORTEST_TELLING_WORD = 4


def as_words(name: str) -> str:
    """Spell an identifier as words, so that `fontSize` and `font_size` become "font size"."""
    return re.sub(r"[_-]+|(?<=[a-z0-9])(?=[A-Z])", " ", name).lower().strip()


def is_open(intent: str, menu: Menu) -> bool:
    """Tell whether the intent leaves the choice to us: it is an open phrase, and names no value."""
    words = _normalised(intent).removesuffix(" please")
    if not any(fnmatchcase(words, _as_pattern(phrase)) for phrase in menu.open_phrases):
        return False
    return not any(_named_options(intent, field) for field in menu.fields.values())


def shortlist(intent: str, field: MenuField, slot: int = 0) -> tuple[MenuOption, ...]:
    """Return the values to offer: all that the intent names, then those that share most words.

    Ties go by the menu's order, which is rotated for each slot so that every value has its turn.
    """
    size = field.shortlist
    if size is None or len(field.values) <= size:
        return field.values
    telling_words = {
        word for word in _normalised(intent).split() if len(word) >= _SHORTEST_TELLING_WORD
    }

    def shared_words(option: MenuOption) -> int:
        text = " ".join([as_words(option.name), option.description, *option.aliases])
        return len(telling_words.intersection(_normalised(text).split()))

    start = slot * size % len(field.values)
    rotated = field.values[start:] + field.values[:start]
    kept = {option.name for option in _named_options(intent, field)}
    for option in sorted(rotated, key=shared_words, reverse=True):
        if len(kept) < size:
            kept.add(option.name)
    return tuple(option for option in field.values if option.name in kept)


def _normalised(text: str) -> str:
    """Reduce a text to its words in lower case, with one space between them."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def _as_pattern(open_phrase: str) -> str:
    """Normalise an open phrase, but keep each `*`, which stands for any words."""
    return " * ".join(_normalised(part) for part in open_phrase.split("*")).strip()


def _named_options(intent: str, field: MenuField) -> list[MenuOption]:
    """Return the values that the intent mentions, by name or by an alias."""
    padded_intent = f" {_normalised(intent)} "

    def is_mentioned(name: str) -> bool:
        words = _normalised(name)
        if not words:  # the name is only symbols
            return name in intent
        if not words.isascii():  # its script may put no space between words
            return words in padded_intent
        spellings = (words, f"{words}s", _normalised(as_words(name)))
        return any(f" {spelling} " in padded_intent for spelling in spellings)

    return [
        option
        for option in field.values
        if is_mentioned(option.name) or any(map(is_mentioned, option.aliases))
    ]

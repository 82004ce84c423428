"""What can be told from an intent's own words, with no model."""

import re
import unicodedata
from fnmatch import fnmatchcase

from decidedly.tasks.choose.menu import Menu, MenuField, MenuOption

# Shorter words are mostly "a", "the" and "of", which every description shares.
_TELLING_WORD_CHARS = 4


def spaced(name: str) -> str:
    """`fontSize` and `font_size` as "font size"."""
    return re.sub(r"[_-]+|(?<=[a-z0-9])(?=[A-Z])", " ", name).lower().strip()


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def _named(intent: str, setting: MenuField) -> list[MenuOption]:
    words = f" {_plain(intent)} "

    def said(name: str) -> bool:
        plain = _plain(name)
        if not plain.isascii() or not plain:  # symbols, and scripts that put no space between words
            return (plain or name) in (words if plain else intent)
        return any(f" {form} " in words for form in (plain, f"{plain}s", _plain(spaced(name))))

    return [option for option in setting.values if any(map(said, (option.name, *option.aliases)))]


def is_open(intent: str, menu: Menu) -> bool:
    """Whether the intent leaves the choice to us: it is an open phrase, and names no value."""
    words = _plain(intent).removesuffix(" please")
    patterns = (" * ".join(map(_plain, phrase.split("*"))).strip() for phrase in menu.open_phrases)
    return any(fnmatchcase(words, pattern) for pattern in patterns) and not any(
        _named(intent, setting) for setting in menu.fields.values()
    )


def shortlist(intent: str, setting: MenuField, slot: int = 0) -> tuple[MenuOption, ...]:
    """The values to offer: all that the intent names, then those that share most words with it.

    Ties go by the menu's order, which is rotated for each slot so that every value has its turn.
    """
    size = setting.shortlist
    if size is None or len(setting.values) <= size:
        return setting.values
    wanted = {word for word in _plain(intent).split() if len(word) >= _TELLING_WORD_CHARS}

    def shared_words(option: MenuOption) -> int:
        about = " ".join([spaced(option.name), option.description, *option.aliases])
        return len(wanted.intersection(_plain(about).split()))

    start = slot * size % len(setting.values)
    rotated = setting.values[start:] + setting.values[:start]
    kept = {option.name for option in _named(intent, setting)}
    for option in sorted(rotated, key=shared_words, reverse=True):
        if len(kept) < size:
            kept.add(option.name)
    return tuple(option for option in setting.values if option.name in kept)

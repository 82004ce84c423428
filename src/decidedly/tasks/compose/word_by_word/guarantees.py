"""The guarantees of `say` and `title`: what a reply must and may not hold, and its length.

They are kept by code, so they hold whatever the model answers. An entry is a word or a phrase of
the user's lists. An included word is owed for as long as the draft does not hold it.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, TypeAlias

from pydantic import AfterValidator, BeforeValidator, Field

from decidedly.checks import quoted
from decidedly.errors import InputError, Setting
from decidedly.tasks.compose.composer import ComposerSettings
from decidedly.tasks.compose.phrases import Phrases
from decidedly.tasks.compose.prose import LEADS
from decidedly.tasks.compose.vocabulary import ClosedVocabulary, check_within
from decidedly.tasks.compose.word_by_word.inflection import with_forms
from decidedly.tasks.compose.words import distinct, folded, words_as_typed

MAX_REPLY_WORDS = 200

# This turns a limit in characters into one in words, which is all that a model can aim at. It is
# above the average of English, so that the reply is likely to fit.
_CHARS_PER_WORD = 7
# A one-sentence reply tends to fit in this many words, so only a tighter limit is told to a model.
_USUAL_REPLY_WORDS = 12


def _in_list(value: object) -> object:
    """Let one string stand for a list of one."""
    return [value] if isinstance(value, str) else value


def _split_into_words(texts: tuple[str, ...]) -> tuple[str, ...]:
    words = []
    for text in texts:
        its_words = words_as_typed(text)
        if not its_words:
            raise ValueError(f"{quoted(text)} holds no word")
        words += its_words
    return tuple(words)


TypedWords: TypeAlias = Annotated[
    tuple[str, ...], BeforeValidator(_in_list), AfterValidator(_split_into_words)
]


class Guarantees(ComposerSettings, frozen=True):
    """The limits that every reply keeps. Letter case is ignored, and a prefix counts too."""

    vocab: ClosedVocabulary | None = Field(None, description="the only words that may appear")
    inflect: bool = Field(False, description="also admit the forms of the vocab's words")
    phrases: Phrases | None = Field(None, description="the only phrases, each said whole")
    max_words: int = Field(30, ge=1, le=MAX_REPLY_WORDS, description="the most words")
    max_chars: int | None = Field(None, ge=1, description="the most characters, in whole words")
    include: TypedWords = Field((), description="words that must appear, in this order")
    ban: TypedWords = Field((), description="words that must not appear")

    @cached_property
    def entries(self) -> tuple[str, ...]:
        """The only phrases and words that a reply may hold. If there are none, it may hold any."""
        words = self.vocab or ()
        if self.inflect:
            words = with_forms(words)
        return distinct([*(self.phrases or ()), *words])

    @cached_property
    def _unbanned_entries(self) -> list[str]:
        return [entry for entry in self.entries if not self.bans(entry)]

    def check(self, question: str, prefix: str) -> None:
        if self.inflect and not self.vocab:
            raise InputError(
                Setting("inflect"),
                " needs ",
                Setting("vocab"),
                ", the words whose forms it admits.",
            )
        list_setting = Setting("phrases" if self.phrases else "vocab")
        if self.entries and not self._unbanned_entries:
            raise InputError(Setting("ban"), " leaves no word of ", list_setting, ".")
        self._check_allowed(words_as_typed(prefix), Setting("prefix"), list_setting)
        self._check_allowed(self.include, Setting("include"), list_setting)
        self._check_room(prefix)

    def _check_allowed(self, words: Sequence[str], setting: Setting, list_setting: Setting) -> None:
        """Refuse words that a setting puts in the reply, if they are banned or not in the lists."""
        for word in words:
            if self.bans(word):
                raise InputError(
                    f"{quoted(word)} is in ", setting, " and also in ", Setting("ban"), "."
                )
        if words and self.entries:
            listed_words = words_as_typed(" ".join(self._unbanned_entries))
            check_within(listed_words, words, setting, list_setting)

    def _check_room(self, prefix: str) -> None:
        """Refuse a limit on length that even the shortest possible reply would pass."""
        opening = prefix.split() or self.owed([])[:1] or [self._shortest_entry()]
        limit = self.passed_limit(opening)
        if limit:
            shortest_reply = " ".join([*opening, *self.owed(opening)])
            raise InputError(
                Setting(limit, str(getattr(self, limit))),
                f" leaves no room for the shortest possible reply, {quoted(shortest_reply)}.",
            )

    def _shortest_entry(self) -> str:
        """Return the shortest entry, from among those within `max_words` if there are any."""
        entries = self._unbanned_entries
        if not entries:
            return "a"
        few_words = [entry for entry in entries if len(entry.split()) <= self.max_words]
        return min(few_words or entries, key=len)

    def bans(self, word: str) -> bool:
        """Tell whether a word is banned, or hides a banned one in a possessive or a compound."""
        return bool(self.ban and self._banned_pattern.search(folded(word)))

    @cached_property
    def _banned_pattern(self) -> re.Pattern[str]:
        """A pattern for any banned word that has no letter or digit on either side."""
        words = "|".join(re.escape(folded(word)) for word in self.ban)
        return re.compile(rf"(?<![^\W_])({words})(?![^\W_])")

    def owed(self, draft: Sequence[str]) -> list[str]:
        """Return the included words that a draft does not hold yet, or phrases that hold them."""
        unsaid = _still_unsaid(self.include, " ".join(draft))
        if not self.phrases:
            return unsaid
        owed_entries = []
        while unsaid:
            entry = self._entry_saying(unsaid)
            owed_entries.append(entry)
            unsaid = _still_unsaid(unsaid, entry)
        return owed_entries

    def _entry_saying(self, words: Sequence[str]) -> str:
        """Return the entry that says most of the words in order, or the shortest such entry."""
        return min(
            self._entries_with_included_words,
            key=lambda entry: (len(_still_unsaid(words, entry)), len(entry)),
        )

    @cached_property
    def _entries_with_included_words(self) -> list[str]:
        included = set(map(folded, self.include))
        return [
            entry
            for entry in self._unbanned_entries
            if included.intersection(words_as_typed(folded(entry)))
        ]

    def passed_limit(self, draft: Sequence[str]) -> str | None:
        """Name the limit that a draft would pass once it held all that it owes, or return None."""
        text = " ".join([*draft, *self.owed(draft)])
        if len(text.split()) > self.max_words:
            return "max_words"
        if not self.has_room_for(text):
            return "max_chars"
        return None

    def has_room_for(self, text: str) -> bool:
        """Tell whether a text is within `max_chars`."""
        return self.max_chars is None or len(text) <= self.max_chars

    @property
    def room_in_words(self) -> int:
        """About how many words fit within both limits on length."""
        if self.max_chars is None:
            return self.max_words
        return min(self.max_words, max(1, self.max_chars // _CHARS_PER_WORD))

    @property
    def leads(self) -> tuple[str, ...]:
        """What may stand between two words of the reply."""
        if self.vocab and not (self.inflect or self.phrases):
            return (" ",)
        if self.entries or self.include or self.ban:
            return (" ", ", ")  # a hyphen would make a new word, which could break a guarantee
        return LEADS

    def as_instructions(self) -> str:
        """Put the limit on length and the included words into words, for the model to aim at."""
        sentences = []
        room = self.room_in_words
        if room < _USUAL_REPLY_WORDS:
            unit = "word" if room == 1 else "words"
            sentences.append(f"Answer in at most {room} {unit}.")
        if self.include:
            included = " and ".join(f'"{word}"' for word in self.include)
            sentences.append(f"Use {included} in your answer.")
        return " ".join(sentences)


def _still_unsaid(words: Sequence[str], text: str) -> list[str]:
    """Return what is left of the words, once the text has said as many as it can in their order."""
    if not words:  # this is the usual case, and it is asked for every option of every page
        return []
    unsaid = list(words)
    for word in words_as_typed(text):
        if unsaid and folded(word) == folded(unsaid[0]):
            del unsaid[0]
    return unsaid

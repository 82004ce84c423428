"""say's hard guarantees: what a reply must hold, may not hold, and how long it may be."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, TypeAlias

from pydantic import AfterValidator, BeforeValidator, Field

from decidedly.checks import quoted
from decidedly.errors import InputError, Setting
from decidedly.tasks.compose.composer import ComposerSettings
from decidedly.tasks.compose.inflection import with_forms
from decidedly.tasks.compose.phrases import Phrases
from decidedly.tasks.compose.prose import LEADS
from decidedly.tasks.compose.vocabulary import (
    ClosedVocabulary,
    as_typed,
    check_within,
    distinct,
    folded,
)

MAX_REPLY_WORDS = 200


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _split(entries: tuple[str, ...]) -> tuple[str, ...]:
    for entry in entries:
        if not as_typed(entry):
            raise ValueError(f"{quoted(entry)} holds no word")
    return tuple(word for entry in entries for word in as_typed(entry))


Words: TypeAlias = Annotated[tuple[str, ...], BeforeValidator(_listed), AfterValidator(_split)]


def _unsaid(words: Sequence[str], text: str) -> list[str]:
    """What is left of the words once the text has said as many as it holds, in their order."""
    left = list(words)
    for word in as_typed(text) if left else ():
        if left and folded(word) == folded(left[0]):
            left.pop(0)
    return left


class Guarantees(ComposerSettings, frozen=True):
    """Words are compared without regard to letter case. A prefix counts as part of the reply."""

    vocab: ClosedVocabulary | None = Field(None, description="the only words that may appear")
    inflect: bool = Field(False, description="also admit the forms of the vocab's words")
    phrases: Phrases | None = Field(None, description="the only phrases, each said whole")
    max_words: int = Field(30, ge=1, le=MAX_REPLY_WORDS, description="the most words")
    max_chars: int | None = Field(None, ge=1, description="the most characters, in whole words")
    include: Words = Field((), description="words that must appear, in this order")
    ban: Words = Field((), description="words that must not appear")

    @cached_property
    def listed(self) -> tuple[str, ...]:
        """All that a reply may be made of. With no list, anything."""
        words = self.vocab or ()
        return distinct([*(self.phrases or ()), *(with_forms(words) if self.inflect else words)])

    def check(self, question: str, prefix: str) -> None:
        if self.inflect and not self.vocab:
            raise InputError(
                Setting("inflect"),
                " needs ",
                Setting("vocab"),
                ", the words whose forms it admits.",
            )
        lists = Setting("phrases" if self.phrases else "vocab")
        usable = [entry for entry in self.listed if not self.bans(entry)]
        if self.listed and not usable:
            raise InputError(Setting("ban"), " leaves no word of ", lists, ".")
        for name, words in (("prefix", as_typed(prefix)), ("include", self.include)):
            setting = Setting(name)
            if banned := next(filter(self.bans, words), None):
                raise InputError(
                    f"{quoted(banned)} is in ", setting, " and also in ", Setting("ban"), "."
                )
            if words:
                check_within(as_typed(" ".join(usable)), words, setting, lists)
        short_enough = [entry for entry in usable if entry.count(" ") < self.max_words]
        shortest = (
            prefix.split() or self.owed([])[:1] or [min(short_enough or usable or "a", key=len)]
        )
        if limit := self.passed_limit(shortest):
            least = " ".join([*shortest, *self.owed(shortest)])
            raise InputError(
                Setting(limit, str(getattr(self, limit))),
                f" leaves no room for the shortest possible reply, {quoted(least)}.",
            )

    @cached_property
    def _banned(self) -> re.Pattern[str]:
        words = "|".join(re.escape(folded(word)) for word in self.ban)
        return re.compile(rf"(?<![^\W_])({words})(?![^\W_])")

    def bans(self, word: str) -> bool:
        """A banned word may not hide in a possessive or a compound either."""
        return bool(self.ban and self._banned.search(folded(word)))

    def owed(self, draft: Sequence[str]) -> list[str]:
        """The included words that the draft does not hold yet, or the phrases that hold them."""
        unsaid, owed = _unsaid(self.include, " ".join(draft)), []
        while unsaid:
            owed.append(self._holder(unsaid) if self.phrases else unsaid[0])
            unsaid = _unsaid(unsaid, owed[-1]) if self.phrases else unsaid[1:]
        return owed

    def _holder(self, words: Sequence[str]) -> str:
        """The shortest of the entries that hold most of the words."""
        return min(self._holders, key=lambda entry: (len(_unsaid(words, entry)), len(entry)))

    @cached_property
    def _holders(self) -> list[str]:
        included = set(map(folded, self.include))
        holding = (it for it in self.listed if included.intersection(as_typed(folded(it))))
        return [entry for entry in holding if not self.bans(entry)]

    def passed_limit(self, draft: Sequence[str]) -> str | None:
        """The limit that the draft would pass once it held every word that it owes."""
        whole = " ".join([*draft, *self.owed(draft)])
        if len(whole.split()) > self.max_words:
            return "max_words"
        return None if self.has_room_for(whole) else "max_chars"

    @property
    def room_in_words(self) -> int:
        return min(self.max_words, max(1, (self.max_chars or 10_000) // 7))

    @property
    def leads(self) -> tuple[str, ...]:
        """What may stand between words. A hyphen would make a new word, perhaps a barred one."""
        if self.vocab and not (self.inflect or self.phrases):
            return (" ",)
        return (" ", ", ") if self.listed or self.include or self.ban else LEADS

    def has_room_for(self, text: str) -> bool:
        return self.max_chars is None or len(text) <= self.max_chars

    def in_words(self) -> str:
        """The guarantees as an instruction, so that the model can aim at them."""
        wishes = []
        if (words := self.room_in_words) < 12:
            wishes.append(f"Answer in at most {words} word{'s' if words > 1 else ''}.")
        if self.include:
            quoted = " and ".join(f'"{word}"' for word in self.include)
            wishes.append(f"Use {quoted} in your answer.")
        return " ".join(wishes)

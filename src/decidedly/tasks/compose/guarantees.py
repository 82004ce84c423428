"""say's hard guarantees: what a reply must hold, may not hold, and how long it may be."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, TypeAlias

from pydantic import AfterValidator, BeforeValidator, Field

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.tasks.compose.composer import Settings
from decidedly.tasks.compose.vocabulary import ClosedVocabulary, as_typed, check_within, folded

MAX_REPLY_WORDS = 200


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _split(entries: tuple[str, ...]) -> tuple[str, ...]:
    for entry in entries:
        if not as_typed(entry):
            raise ValueError(f"{quoted(entry)} holds no word")
    return tuple(word for entry in entries for word in as_typed(entry))


Words: TypeAlias = Annotated[tuple[str, ...], BeforeValidator(_listed), AfterValidator(_split)]


class Guarantees(Settings, frozen=True):
    """Words are compared without regard to letter case. A prefix counts as part of the reply."""

    vocab: ClosedVocabulary | None = Field(None, description="the only words that may appear")
    max_words: int = Field(30, ge=1, le=MAX_REPLY_WORDS, description="the most words")
    max_chars: int | None = Field(None, ge=1, description="the most characters, in whole words")
    include: Words = Field((), description="words that must appear, in this order")
    ban: Words = Field((), description="words that must not appear")

    def check(self, question: str, prefix: str) -> None:
        for flag, words in (("--prefix", as_typed(prefix)), ("--include", self.include)):
            if banned := next(filter(self.bans, words), None):
                raise InputError(f"{quoted(banned)} is in {flag} and also in --ban.")
            check_within(self.vocab, words, flag)
        usable = [word for word in self.vocab or ["a"] if not (self.vocab and self.bans(word))]
        if not usable:
            raise InputError("--ban leaves no word of --vocab.")
        shortest = prefix.split() or self.owed([])[:1] or [min(usable, key=len)]
        if limit := self.passed_limit(shortest):
            least = " ".join([*shortest, *self.owed(shortest)])
            flag = f"--{limit.replace('_', '-')} {getattr(self, limit)}"
            raise InputError(
                f"{flag} leaves no room for the shortest possible reply, {quoted(least)}."
            )

    @cached_property
    def _banned(self) -> re.Pattern[str]:
        words = "|".join(re.escape(folded(word)) for word in self.ban)
        return re.compile(rf"(?<![^\W_])({words})(?![^\W_])")

    def bans(self, word: str) -> bool:
        """A banned word may not hide in a possessive or a compound either."""
        return bool(self.ban and self._banned.search(folded(word)))

    def owed(self, draft: Sequence[str]) -> list[str]:
        """The included words that the draft does not hold yet."""
        owed = list(self.include)
        for word in as_typed(" ".join(draft)):
            if owed and folded(word) == folded(owed[0]):
                owed.pop(0)
        return owed

    def passed_limit(self, draft: Sequence[str]) -> str | None:
        """The limit that the draft would pass once it held every word that it owes."""
        whole = [*draft, *self.owed(draft)]
        if len(whole) > self.max_words:
            return "max_words"
        return None if self.has_room_for(" ".join(whole)) else "max_chars"

    def has_room_for(self, text: str) -> bool:
        return self.max_chars is None or len(text) <= self.max_chars

    def in_words(self) -> str:
        """The guarantees as an instruction, so that the model can aim at them."""
        wishes = []
        words = min(self.max_words, max(1, (self.max_chars or 10_000) // 7))
        if words < 12:
            wishes.append(f"Answer in at most {words} word{'s' if words > 1 else ''}.")
        if self.include:
            quoted = " and ".join(f'"{word}"' for word in self.include)
            wishes.append(f"Use {quoted} in your answer.")
        return " ".join(wishes)

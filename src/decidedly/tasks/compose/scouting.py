"""Narrows a vocabulary to a shortlist, by flat groups of bare words."""

from collections.abc import Sequence

from pydantic import Field

from decidedly.errors import InputError, Setting
from decidedly.protocol.answers import Response
from decidedly.protocol.drafts import Place
from decidedly.protocol.questions import Choice
from decidedly.tasks.compose.composer import ComposerSettings
from decidedly.tasks.compose.vocabulary import (
    ClosedVocabulary,
    as_typed,
    check_within,
    distinct,
    frequent_words,
    own_words,
)
from decidedly.tasks.rivals import Rival, rivals

# Every word is offered in every scouting request, so cost grows with the list.
MAX_SCOUTED_WORDS = 50_000
MAX_TRIES = 16


class ScoutingSettings(ComposerSettings, frozen=True):
    tries: int = Field(3, ge=1, le=MAX_TRIES, description="tries that run at once and are graded")
    vocab: ClosedVocabulary | None = Field(None, description="the only words that may appear")
    vocabulary_size: int = Field(
        3000, ge=1, le=MAX_SCOUTED_WORDS, description="frequent words on offer without a vocab"
    )
    group_size: int = Field(250, ge=2, le=255, description="words in one scouting Choice")

    def check(self, question: str, prefix: str) -> None:
        check_within(self.vocab, as_typed(prefix), Setting("prefix"), Setting("vocab"))
        if self.vocab and len(self.vocab) > MAX_SCOUTED_WORDS:
            raise InputError(
                f"The vocabulary has {len(self.vocab):,} words; this composer takes "
                f"{MAX_SCOUTED_WORDS:,}. Use say, which looks words up."
            )

    def vocabulary(self, question: str) -> tuple[str, ...]:
        return self.vocab or distinct([*own_words(question), *frequent_words(self.vocabulary_size)])


def scouting_questions(words: Sequence[str], group_size: int, place: Place) -> dict[str, Choice]:
    # Groups are of one size, since a short last one would hand its few words a large share each.
    count = -(-len(words) // group_size)
    return {
        f"group {group}": Choice(
            instructions=place.content(), criteria=dict.fromkeys(words[group::count])
        )
        for group in range(count)
    }


def shortlist(response: Response, words: Sequence[str], count: int) -> tuple[Rival, ...]:
    """The most probable words over all groups. Ties, and zeros, go by the order of `words`."""
    shares: dict[str, float] = {}
    for name in response.answers:
        if name.startswith("group "):
            shares |= response.choice(name).probabilities
    best = rivals(((word, shares[word]) for word in words), count)
    unranked = [Rival(text=word, probability=0) for word in words if not shares[word]]
    return (*best, *unranked[: count - len(best)])

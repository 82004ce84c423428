"""Scouting narrows a vocabulary of thousands of words to a shortlist, for `talk` and `diffuse`.

A Choice takes at most 255 options, so the words are dealt into groups, and one request asks the
same question about each group. The shortlist is the most probable words over all groups.
"""

import math
from collections.abc import Sequence

from pydantic import Field

from decidedly.errors import InputError, Setting
from decidedly.protocol.answers import Response
from decidedly.protocol.drafts import Place
from decidedly.protocol.questions import Choice
from decidedly.tasks.compose.composer import MAX_TRIES, ComposerSettings
from decidedly.tasks.compose.frequency import frequent_words
from decidedly.tasks.compose.vocabulary import ClosedVocabulary, check_within
from decidedly.tasks.compose.words import distinct, words_as_typed, words_to_reuse
from decidedly.tasks.rivals import Rival, rivals

# Every word is offered in every scouting request, so cost grows with the list.
MAX_SCOUTED_WORDS = 50_000


class ScoutingSettings(ComposerSettings, frozen=True):
    """The settings that `talk` and `diffuse` share."""

    tries: int = Field(3, ge=1, le=MAX_TRIES, description="tries that run at once and are graded")
    vocab: ClosedVocabulary | None = Field(None, description="the only words that may appear")
    vocabulary_size: int = Field(
        3000, ge=1, le=MAX_SCOUTED_WORDS, description="frequent words on offer without a vocab"
    )
    group_size: int = Field(250, ge=2, le=255, description="words in one scouting Choice")

    def check(self, question: str, prefix: str) -> None:
        if not self.vocab:
            return
        check_within(self.vocab, words_as_typed(prefix), Setting("prefix"), Setting("vocab"))
        if len(self.vocab) > MAX_SCOUTED_WORDS:
            raise InputError(
                f"The vocabulary has {len(self.vocab):,} words; this composer takes "
                f"{MAX_SCOUTED_WORDS:,}. Use say, which looks words up."
            )

    def vocabulary(self, question: str) -> tuple[str, ...]:
        """Return the user's vocabulary, or else the question's words and the most frequent."""
        if self.vocab:
            return self.vocab
        return distinct([*words_to_reuse(question), *frequent_words(self.vocabulary_size)])


def scouting_questions(words: Sequence[str], group_size: int, place: Place) -> dict[str, Choice]:
    """Deal the words into groups, and return a Choice with the same instructions for each."""
    # Groups are of one size, since a short last one would hand its few words a large share each.
    group_count = math.ceil(len(words) / group_size)
    return {
        f"group {number}": Choice(
            instructions=place.content(), criteria=dict.fromkeys(words[number::group_count])
        )
        for number in range(group_count)
    }


def shortlist(response: Response, words: Sequence[str], count: int) -> tuple[Rival, ...]:
    """Return the `count` most probable words of a response to `scouting_questions`.

    Ties go by the order of `words`. Jev rounds most shares to zero, so those may fill the list.
    """
    shares: dict[str, float] = {}
    for group in response.answers:
        shares |= response.choice(group).probabilities
    best = rivals(((word, shares[word]) for word in words), count)
    rounded_to_zero = [Rival(text=word, probability=0) for word in words if shares[word] == 0]
    return (*best, *rounded_to_zero[: count - len(best)])

"""`title` writes a few words that say what a text is about."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from pydantic import Field

from decidedly.tasks.compose.composer import MAX_TRIES, Brief, Composed
from decidedly.tasks.compose.word_by_word.drafting import WordByWordRun
from decidedly.tasks.compose.word_by_word.front_pages import title_page
from decidedly.tasks.compose.word_by_word.guarantees import MAX_REPLY_WORDS
from decidedly.tasks.compose.word_by_word.settings import WordByWordSettings
from decidedly.tasks.task import Task

_AIM = "It should be a short title that says what this text in particular is about."
_RULE = (
    "Reply to each text with its title, in at most {} words. Name the particular matter, not the "
    "kind of text."
)
# A model cannot count, and takes its length from examples. So each text has titles of several
# lengths, shortest first.
_EXAMPLES = {
    "Request 316. Dear all, the kiln shuts off halfway through a firing. Can someone come?": (
        "Kiln fault",
        "Kiln stops mid-firing",
        "Kiln shuts off during firing",
    ),
    "A late frost has destroyed a third of the valley's pear crop, growers said on Monday.": (
        "Frost damage",
        "Frost destroys pears",
        "Late frost destroys valley's pear crop",
    ),
    "1. Loosen the pegs. 2. Thread the new string through the tailpiece. 3. Tune the cello.": (
        "Cello restringing",
        "Restringing a cello",
        "How to restring a cello",
    ),
}


class TitleSettings(WordByWordSettings, frozen=True):
    """The settings of `title`. By default it is short, has one try, and is never left cut off."""

    max_words: int = Field(10, ge=1, le=MAX_REPLY_WORDS, description="the most words")
    tries: int = Field(
        1, ge=1, le=MAX_TRIES, description="the most tries; the next follows a failed check"
    )
    end_at: float = Field(
        0.0, ge=0, le=1, description="the least chance of an end, to cut a long title there"
    )

    @property
    def purpose(self) -> Literal["compose", "judge"]:
        return "judge"


def title(brief: Brief, settings: TitleSettings) -> Task[Composed]:
    """Write a title, with no closing mark, for the text that is the brief's question."""
    room = settings.room_in_words
    examples = [(text, _longest_within(titles, room)) for text, titles in _EXAMPLES.items()]
    run = WordByWordRun(settings, title_page(brief.question, settings), _AIM, closing_mark=False)
    reply = yield from run.write(brief.with_instructions(_RULE.format(room), examples))
    return replace(reply, alternatives=(reply.text,) if reply.text else ())


def _longest_within(titles: Sequence[str], max_words: int) -> str:
    """Return the longest example title that fits, or the shortest if none does."""
    fitting = [example for example in titles if len(example.split()) <= max_words]
    return fitting[-1] if fitting else titles[0]

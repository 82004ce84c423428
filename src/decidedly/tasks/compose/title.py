"""title: a few words that say what a text is about."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from decidedly.tasks.compose.composer import Brief, Composed
from decidedly.tasks.compose.front_pages import title_page
from decidedly.tasks.compose.guarantees import MAX_REPLY_WORDS
from decidedly.tasks.compose.scouting import MAX_TRIES
from decidedly.tasks.compose.word_by_word import Writer
from decidedly.tasks.compose.word_settings import WordSettings
from decidedly.tasks.task import Task

_AIM = "It should be a short title that says what this text in particular is about."
_RULE = (
    "Reply to each text with its title, in at most {} words. Name the particular matter, not the "
    "kind of text."
)
# Titles of several lengths, since a model takes its measure from examples and cannot count.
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


class TitleSettings(WordSettings, frozen=True):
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
    """The brief's question is the text."""
    room = settings.room_in_words
    examples = {
        text: next((it for it in reversed(titles) if len(it.split()) <= room), titles[0])
        for text, titles in _EXAMPLES.items()
    }
    writer = Writer(settings, title_page(brief.question, settings), _AIM, closing_mark=False)
    outcome = yield from writer.write(brief.instructed(_RULE.format(room), examples.items()))
    return replace(outcome, alternatives=(outcome.text,) if outcome.text else ())

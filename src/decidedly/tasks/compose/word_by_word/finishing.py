"""The last round of a try, which grades its words and asks for their capitals and commas."""

from collections.abc import Sequence
from dataclasses import replace

from decidedly.lockstep import both
from decidedly.tasks.compose import prose
from decidedly.tasks.compose.composer import COMPLETE, Brief, Composed
from decidedly.tasks.compose.events import Graded, Word
from decidedly.tasks.compose.grading import grade
from decidedly.tasks.compose.reporting import report_ending
from decidedly.tasks.compose.word_by_word.settings import WordByWordSettings
from decidedly.tasks.task import Task


def finish(
    brief: Brief,
    settings: WordByWordSettings,
    attempt: int,
    words: Sequence[Word],
    stop: str,
    *,
    closing_mark: bool,
) -> Task[Composed]:
    """Return a try's reply, polished and graded. Punctuation that would pass `max_chars` goes."""

    def text_of(words: Sequence[Word], *, closed: bool) -> str:
        return prose.sentence(words, closed=closed, prefix_length=brief.prefix_length)

    closed = closing_mark and stop == COMPLETE
    its_grade, polished = yield from both(
        grade(brief.messages, text_of(words, closed=closed)),
        # The user's own entries keep the capitals that they were listed with.
        prose.polish(brief, words, leads=settings.leads, capitals=not settings.entries),
    )
    if not settings.has_room_for(text_of(polished, closed=False)):
        polished = tuple(word.model_copy(update={"lead": " "}) for word in polished)
    if not settings.has_room_for(text_of(polished, closed=True)):
        closed = False
    reply = report_ending(brief, attempt, polished, stop, closing_mark=closed)
    brief.emit(Graded(attempt=attempt, grade=its_grade))
    return replace(reply, grade=its_grade)

"""Emits the events that tell where a try stands."""

from collections.abc import Iterable, Sequence

from decidedly.protocol.limits import modelled_tokens
from decidedly.protocol.questions import Request
from decidedly.tasks.compose import prose
from decidedly.tasks.compose.composer import COMPLETE, Brief, Composed
from decidedly.tasks.compose.events import Discarded, Drafted, Word
from decidedly.tasks.rivals import Rival, rivals

# A step may weigh hundreds of moves. This many of the best are enough to show.
_FRONTIER_SIZE = 8


def frontier_of(weighed: Iterable[tuple[str, float]]) -> tuple[Rival, ...]:
    """Return the best of the moves that were weighed, for an event to show."""
    return rivals(weighed, _FRONTIER_SIZE)


def report_draft(
    brief: Brief,
    attempt: int,
    move: str,
    words: Sequence[Word],
    frontier: tuple[Rival, ...] = (),
) -> None:
    """Report the words that an unfinished try has after a move."""
    text = prose.sentence(words, closed=False, prefix_length=brief.prefix_length)
    shown = prose.capitalised(words, brief.prefix_length)
    brief.emit(Drafted(attempt=attempt, move=move, text=text, words=shown, frontier=frontier))


def report_ending(
    brief: Brief,
    attempt: int,
    words: Sequence[Word],
    stop: str,
    *,
    move: str | None = None,
    frontier: tuple[Rival, ...] = (),
    closing_mark: bool = True,
) -> Composed:
    """Report that a try has ended, and return its reply.

    Only a complete reply gets a closing mark, so that one which was cut short looks it.
    """
    closed = closing_mark and stop == COMPLETE
    text = prose.sentence(words, closed=closed, prefix_length=brief.prefix_length)
    shown = prose.capitalised(words, brief.prefix_length)
    move = move or ending_move(stop)
    brief.emit(
        Drafted(attempt=attempt, move=move, text=text, words=shown, frontier=frontier, stop=stop)
    )
    return Composed(text, shown, stop, attempt)


def ending_move(stop: str) -> str:
    """Name the move by which a try ends, given why it stopped."""
    return "finish" if stop == COMPLETE else "stop"


def report_discarded(brief: Brief, attempt: int, request: Request) -> None:
    """Report that a request which was sent ahead is not needed after all."""
    brief.emit(Discarded(attempt=attempt, tokens=modelled_tokens(request)))

"""Draws a run's events: the tries side by side, or a log of them for `-v`."""

from collections.abc import Iterable

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from decidedly.cli.output.terminal import err, safe, spending_line
from decidedly.running.events import Event
from decidedly.running.run_state import RunState
from decidedly.tasks.compose.composer import COMPLETE
from decidedly.tasks.compose.events import Discarded, Drafted, Graded, Scouted, Word
from decidedly.tasks.rivals import Rival

_NARROWEST_PANEL = 24
# A word below this probability is drawn in yellow.
_SURE_PROBABILITY = 0.5
_LOGGED_WORDS = 12
_LOGGED_MOVES = 4


def picture(state: RunState) -> RenderableType:
    """Draw a panel for each try and, while the run lasts, what it has spent."""
    panels = [_panel(state, draft) for _, draft in sorted(state.drafts.items())]
    across = max(1, min(len(panels), err.width // _NARROWEST_PANEL))
    grid = Table.grid(expand=True)
    for _ in range(across):
        grid.add_column(ratio=1)
    for first in range(0, len(panels), across):
        grid.add_row(*panels[first : first + across])
    if state.result or not state.spent:
        return grid
    return Group(grid, Text(safe(spending_line(state.spent)), style="dim"))


def _panel(state: RunState, draft: Drafted) -> Panel:
    several = len(state.drafts) > 1
    won = several and state.result is not None and state.result.attempt == draft.attempt
    title = f"try {draft.attempt + 1}" if several else "reply"
    if draft.attempt in state.grades:
        title += f" · {state.grades[draft.attempt]:.1f} of 4"
    if won:
        title += " ★"
    body = Text()
    for word in draft.words:
        body.append(word.lead).append(_tinted(word))
    if draft.stop == COMPLETE:
        words = "".join(word.lead + word.text for word in draft.words)
        closing_mark = draft.text[len(words) :]
        body.append(closing_mark)
    return Panel(
        body,
        title=Text(title),
        title_align="left",
        subtitle=None if draft.stop else Text(safe(draft.move)),
        subtitle_align="right",
        border_style="green" if won else "bright_black",
    )


def _tinted(word: Word) -> Text:
    if word.blank:
        return Text(safe(word.text) or "___", style="dim italic")
    return Text(safe(word.text), style="" if word.probability >= _SURE_PROBABILITY else "yellow")


def log_line(event: Event) -> str | None:
    """Describe an event for `-v`, or return None if it is not worth a line."""
    match event:
        case Scouted():
            who = "all tries" if event.attempt is None else f"try {event.attempt + 1}"
            return f"{who}: scouted {_listed(event.words[:_LOGGED_WORDS])}"
        case Drafted() if event.move != "propose":
            weighed = f"  [{_listed(event.frontier[:_LOGGED_MOVES])}]" if event.frontier else ""
            return f"try {event.attempt + 1}: {event.move} → {event.text!r}{weighed}"
        case Graded():
            return f"try {event.attempt + 1}: graded {event.grade:.2f} of 4"
        case Discarded():
            return f"try {event.attempt + 1}: threw away a look-ahead of {event.tokens:,} tokens"
    return None


def _listed(options: Iterable[Rival]) -> str:
    return ", ".join(f"{option.text} {option.probability:.2f}" for option in options)

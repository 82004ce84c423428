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


def picture(state: RunState) -> RenderableType:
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
    body = Text.assemble(*(part for word in draft.words for part in (word.lead, _tinted(word))))
    if draft.stop == COMPLETE:
        body.append(draft.text[len("".join(word.lead + word.text for word in draft.words)) :])
    return Panel(
        body,
        title=Text(title + (" ★" if won else "")),
        title_align="left",
        subtitle=None if draft.stop else Text(safe(draft.move)),
        subtitle_align="right",
        border_style="green" if won else "bright_black",
    )


def _tinted(word: Word) -> Text:
    if word.blank:
        return Text(safe(word.text) or "___", style="dim italic")
    return Text(safe(word.text), style="" if word.probability >= 0.5 else "yellow")


def log_line(event: Event) -> str | None:
    match event:
        case Scouted():
            who = "all tries" if event.attempt is None else f"try {event.attempt + 1}"
            return f"{who}: scouted {_listed(event.words[:12])}"
        case Drafted() if event.move != "propose":
            weighed = f"  [{_listed(event.frontier[:4])}]" if event.frontier else ""
            return f"try {event.attempt + 1}: {event.move} → {event.text!r}{weighed}"
        case Graded():
            return f"try {event.attempt + 1}: graded {event.grade:.2f} of 4"
        case Discarded():
            return f"try {event.attempt + 1}: threw away a look-ahead of {event.tokens:,} tokens"
    return None


def _listed(options: Iterable[Rival]) -> str:
    return ", ".join(f"{option.text} {option.probability:.2f}" for option in options)

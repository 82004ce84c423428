"""Shows a composer's run in the terminal: the drafts as they grow, and then the reply."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.live import Live

from decidedly.cli.output import live_drafts, terminal
from decidedly.models.model import Model
from decidedly.running.budget import Budget
from decidedly.running.composition import compose_job
from decidedly.running.events import Event
from decidedly.running.results import Composition
from decidedly.running.run_state import RunState
from decidedly.tasks.compose.job import CompositionJob


def compose_and_show(
    job: CompositionJob,
    model: Model,
    budget: Budget,
    trace: Path | None,
    *,
    verbose: bool,
    as_json: bool,
) -> Composition:
    """Compose a reply while showing its drafts, and print it."""
    with run_display(verbose=verbose, as_json=as_json) as display:
        progress = terminal.loading_progress(display.live)
        return asyncio.run(
            compose_job(job, model, budget, trace=trace, on_event=display.show, progress=progress)
        )


@dataclass
class _RunDisplay:
    """The part of the terminal that follows a run."""

    live: Live
    verbose: bool
    state: RunState

    def show(self, event: Event) -> None:
        """Redraw the drafts after an event, and log it if asked to."""
        self.state.apply(event)
        if self.verbose and (line := live_drafts.log_line(event)):
            terminal.note(line)
        if terminal.err.is_terminal:
            self.live.update(live_drafts.picture(self.state))


@contextmanager
def run_display(*, verbose: bool, as_json: bool) -> Iterator[_RunDisplay]:
    """Yield a display for a run's events. However the run ends, print whatever text it has."""
    state = RunState()
    try:
        with terminal.live_area() as live:
            yield _RunDisplay(live, verbose, state)
    finally:
        result = state.result
        # A run that failed before its first word has only its error to show.
        if result and (result.text or result.stop != "error"):
            if terminal.err.is_terminal and len(state.drafts) > 1:
                terminal.err.print(live_drafts.picture(state))
            _print_reply(result, as_json=as_json)
            _print_remarks(result, state.started.settings if state.started else {})


def _print_reply(result: Composition, *, as_json: bool) -> None:
    if as_json:
        terminal.print_json(result.model_dump(mode="json"))
        return
    for text in result.alternatives or [result.text]:
        if text:
            terminal.print_line(text)
    if result.source:
        terminal.note(f"From: {' '.join(result.source.split())}")
    if not result.answered:
        terminal.note("The text does not say.")


def _print_remarks(result: Composition, settings: Mapping[str, Any]) -> None:
    """Tell on stderr how the reply falls short of what was asked for, and what it cost."""
    grounded = settings.get("grounded", False)
    if not result.complete:
        kept = "this is the best text so far" if result.text else "there is no text yet"
        terminal.warn(f"Incomplete ({result.stop}): {kept}.")
    elif grounded and result.answered and result.source is None:
        terminal.warn("Weak answer: the text does not support it.")
    elif result.weak:
        terminal.warn("Weak answer: the model doubts it.")

    made, wanted = len(result.alternatives), settings.get("alternatives", 1)
    if 0 < made < wanted:
        test = "could differ and still follow from the text" if grounded else "could differ"
        terminal.warn(f"Only {made} of {wanted} replies {test}.")

    spending = terminal.spending_line(result)
    if result.discarded_requests:
        spending += f" · {result.discarded_requests} unused look-ahead"
    terminal.note(spending)

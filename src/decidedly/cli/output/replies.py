"""A composer's run as the terminal shows it: drafts as they grow, and then the reply."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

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
    with showing(verbose=verbose, as_json=as_json) as audience:
        progress = terminal.loading_progress(audience.live)
        return asyncio.run(
            compose_job(job, model, budget, trace=trace, on_event=audience.see, progress=progress)
        )


@dataclass
class _Audience:
    live: Live
    verbose: bool
    state: RunState

    def see(self, event: Event) -> None:
        self.state.see(event)
        if self.verbose and (line := live_drafts.log_line(event)):
            terminal.note(line)
        if terminal.err.is_terminal:
            self.live.update(live_drafts.picture(self.state))


@contextmanager
def showing(*, verbose: bool, as_json: bool) -> Iterator[_Audience]:
    """Shows a run as it goes, and at its end whatever text there is, however it ended."""
    state = RunState()
    try:
        with terminal.live_area() as live:
            yield _Audience(live, verbose, state)
    finally:
        result = state.result
        # A run that failed before its first word has only its error to show.
        if result and (result.text or result.stop != "error"):
            if terminal.err.is_terminal and len(state.drafts) > 1:
                terminal.err.print(live_drafts.picture(state))
            _print_result(result, as_json=as_json)
            wanted = state.started.settings.get("alternatives", 1) if state.started else 1
            if 0 < len(result.alternatives) < wanted:
                terminal.warn(f"Only {len(result.alternatives)} of {wanted} replies could differ.")


def _print_result(result: Composition, *, as_json: bool) -> None:
    if as_json:
        terminal.print_json(result.model_dump(mode="json"))
    else:
        for text in filter(None, result.alternatives or [result.text]):
            terminal.print_line(text)
        if result.source:
            terminal.note(f"From: {' '.join(result.source.split())}")
        if not result.answered:
            terminal.note("The text does not say.")
    if not result.complete:
        kept = "this is the best text so far" if result.text else "there is no text yet"
        terminal.warn(f"Incomplete ({result.stop}): {kept}.")
    elif result.weak:
        terminal.warn("Weak answer: the model doubts it.")
    unused = (
        f" · {result.discarded_requests} unused look-ahead" if result.discarded_requests else ""
    )
    terminal.note(terminal.spending_line(result) + unused)

"""Where output goes: results to stdout, all else to stderr, and users' text as plain text."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from decidedly.models.interfaces import Progress
from decidedly.runs.events import Spending

EXIT_FAILED = 1
EXIT_BAD_INPUT = 2
EXIT_LIMIT = 3
EXIT_INTERRUPTED = 130

# Markup is off, so square brackets in anyone's text stay as they are.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)

_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(text: object) -> str:
    """Text with control characters spelled out, so that it cannot drive the terminal."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def note(message: object, style: str = "dim") -> None:
    err.print(safe(message), style=style, soft_wrap=True)


def warn(message: object) -> None:
    note(message, "yellow")


def print_line(text: str) -> None:
    print(safe(text), flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2 if sys.stdout.isatty() else None), flush=True)


def spending_line(spent: Spending) -> str:
    modelled = " modelled" if spent.input_tokens == spent.modelled_tokens else ""
    cost = f"${spent.cost_usd:.4f}" + (" if hosted" if spent.model.startswith("local:") else "")
    requests = f"{spent.requests} request{'' if spent.requests == 1 else 's'}"
    tokens = f"{spent.input_tokens:,}{modelled} tokens"
    return " · ".join([spent.model, requests, tokens, cost, f"{spent.seconds:.1f} s"])


@contextmanager
def live_area() -> Iterator[Live]:
    """The part of a terminal that is redrawn. It leaves nothing behind, and is silent if piped."""
    live = Live(Text(), console=err, transient=True, refresh_per_second=15, redirect_stdout=False)
    if not err.is_terminal:
        yield live
        return
    with live:
        yield live


def loading_progress(live: Live) -> Progress:
    """Shows a download or build as a bar, or as one line for each if stderr is not a terminal."""
    told: set[str] = set()

    def show(activity: str, done: float, total: float | None) -> None:
        if err.is_terminal:
            row = Table.grid(padding=(0, 1))
            share = f"{done / total:.0%}" if total else ""
            row.add_row(Text(safe(activity)), ProgressBar(total, done, width=20), share)
            live.update(row)
        elif activity not in told:
            told.add(activity)
            note(activity)

    return show

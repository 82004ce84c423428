"""Where output goes: results to stdout, all else to stderr, and users' text as plain text."""

import json
import logging
import re
import select
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from decidedly.files.text import MAX_FILE_BYTES, decode_text, read_text
from decidedly.models.back_ends import back_end_of
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import Progress
from decidedly.running.budget import Budget
from decidedly.running.results import Spending
from decidedly.running.runner import Runner

EXIT_FAILED = 1
EXIT_BAD_INPUT = 2
EXIT_LIMIT = 3
EXIT_INTERRUPTED = 130

# Markup is off, so square brackets in anyone's text stay as they are.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)

_PIPE_PATIENCE_S = 2
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(text: object) -> str:
    """Text with control characters spelled out, so that it cannot drive the terminal."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def counted(count: int, singular: str, plural: str = "") -> str:
    """Return a number with its noun, such as "1 row" or "2,000 rows"."""
    noun = singular if count == 1 else plural or f"{singular}s"
    return f"{count:,} {noun}"


def note(message: object, style: str = "dim") -> None:
    err.print(safe(message), style=style, soft_wrap=True)


def warn(message: object) -> None:
    note(message, "yellow")


class Warnings(logging.Handler):
    """Shows what the library logs."""

    def emit(self, record: logging.LogRecord) -> None:
        warn(f"warning: {record.getMessage()}")


def print_line(text: str) -> None:
    print(safe(text), flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2 if sys.stdout.isatty() else None), flush=True)


def read_input(path: Path) -> str:
    """A file's text, where `-` stands for stdin."""
    if str(path) != "-":
        return read_text(path)
    return decode_text(sys.stdin.buffer.read(MAX_FILE_BYTES), "stdin")


def text_or_stdin(argument: str) -> str:
    """Return a command's text argument or, if that is `-`, stdin without its last line breaks."""
    return read_input(Path("-")).rstrip("\n") if argument == "-" else argument


def piped_text() -> str | None:
    """What is piped to stdin, if anything. A parent's open but idle pipe must not hang us."""
    try:
        if sys.stdin is None or sys.stdin.isatty():
            return None
        ready, _, _ = select.select([sys.stdin], [], [], _PIPE_PATIENCE_S)
    except (OSError, ValueError):  # closed, or on Windows, where only `-` reads stdin
        return None
    if not ready:
        note(f"Nothing came on stdin in {_PIPE_PATIENCE_S} s; `--context -` would wait for it.")
        return None
    text = read_input(Path("-"))
    if text:
        note(f"Read {len(text):,} characters of context from stdin.")
    return text or None


def spending_line(spent: Spending) -> str:
    """Return what a run took. A local model costs nothing, unless it is standing in for Jev."""
    modelled = " modelled" if spent.input_tokens == spent.modelled_tokens else ""
    parts = [
        spent.model,
        counted(spent.requests, "request"),
        f"{spent.input_tokens:,}{modelled} tokens",
    ]
    back_end = back_end_of(spent.model.removesuffix(" (taught)"))
    is_local = back_end is not None and back_end.local
    if spent.cost_usd is not None and not is_local:
        parts.append(f"${spent.cost_usd:.4f}")
    elif spent.cost_usd is not None and spent.model.endswith(" (like Jev)"):
        parts.append(f"${spent.cost_usd:.4f} if hosted")
    return " · ".join([*parts, f"{spent.seconds:.1f} s"])


@contextmanager
def live_area() -> Iterator[Live]:
    """The part of a terminal that is redrawn. It leaves nothing behind, and is silent if piped."""
    live = Live(Text(), console=err, transient=True, refresh_per_second=15, redirect_stdout=False)
    if not err.is_terminal:
        yield live
        return
    with live:
        yield live


def loading_progress(live: Live | None) -> Progress:
    """Shows a download or build as a bar, or as one line for each if stderr is not a terminal."""
    told: set[str] = set()

    def show(activity: str, done: float, total: float | None) -> None:
        if live and err.is_terminal:
            row = Table.grid(padding=(0, 1))
            share = f"{done / total:.0%}" if total else ""
            row.add_row(Text(safe(activity)), ProgressBar(total, done, width=20), share)
            live.update(row)
        elif activity not in told:
            told.add(activity)
            note(activity)

    return show


@asynccontextmanager
async def loaded(model: ResolvedModel, budget: Budget | None = None) -> AsyncIterator[Runner]:
    """Open a decider, showing any download or build."""
    async with AsyncExitStack() as stack:
        with live_area() as live:
            opening = Runner.open(model, budget, loading_progress(live))
            runner = await stack.enter_async_context(opening)
        yield runner

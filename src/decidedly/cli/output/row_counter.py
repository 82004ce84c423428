"""Shows progress through rows, with the time left: a bar on a terminal, and lines in a log."""

import time
from collections import deque
from collections.abc import Callable

from rich.live import Live

from decidedly.cli.output import terminal
from decidedly.running.printing import duration

_SECONDS_BETWEEN_FRAMES = 0.1
_SECONDS_BETWEEN_LINES = 5
# The pace is that of the last moments, as resumed rows and a first, long prompt are not typical.
_PACE_SECONDS = 30


class RowCounter:
    """A row counter is a `Progress` callback.

    `seconds_left` tells the time that the whole run still needs, or None while that is not known.
    Without it, the time is that of the present activity at its recent pace.
    """

    def __init__(self, live: Live, seconds_left: Callable[[], float | None] | None = None) -> None:
        self._bar = terminal.loading_progress(live)
        self._seconds_left = seconds_left
        self._activity = ""
        self._moments: deque[tuple[float, float]] = deque()
        self._shown_at = time.monotonic()

    def __call__(self, activity: str, done: float, total: float | None) -> None:
        now, is_drawn = time.monotonic(), terminal.err.is_terminal
        is_new = activity != self._activity
        if is_new:
            self._activity, self._moments = activity, deque()
        pause = _SECONDS_BETWEEN_FRAMES if is_drawn else _SECONDS_BETWEEN_LINES
        if now - self._shown_at < pause and not (is_new and is_drawn):
            return
        self._shown_at = now
        line = f"{activity}: {done:,.0f} of {total:,.0f}" if total else activity
        left = self._seconds_left() if self._seconds_left else self._at_recent_pace(done, total)
        if left is not None:
            line += f", {duration(left)} left"
        if is_drawn:
            self._bar(line, done, total)
        else:
            terminal.note(line)

    def _at_recent_pace(self, done: float, total: float | None) -> float | None:
        """Return the seconds that the present activity still needs, if it has a pace yet."""
        if not total or not done:
            return None
        now = time.monotonic()
        self._moments.append((now, done))
        while len(self._moments) > 2 and now - self._moments[1][0] > _PACE_SECONDS:
            self._moments.popleft()
        then, done_then = self._moments[0]
        return None if done == done_then else (total - done) * (now - then) / (done - done_then)

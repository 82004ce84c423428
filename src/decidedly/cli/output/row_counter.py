"""Progress through rows, with the time left: a bar on a terminal, and lines in a log."""

import time
from collections import deque

from rich.live import Live

from decidedly.cli.output import terminal

_SECONDS_BETWEEN_FRAMES = 0.1
_SECONDS_BETWEEN_LINES = 5
# The pace is that of the last moments, as resumed rows and a first, long prompt are not typical.
_PACE_SECONDS = 30


class RowCounter:
    def __init__(self, live: Live) -> None:
        self._bar = terminal.loading_progress(live)
        self._activity = ""
        self._moments: deque[tuple[float, float]] = deque()
        self._shown = time.monotonic()

    def __call__(self, activity: str, done: float, total: float | None) -> None:
        now, drawn = time.monotonic(), terminal.err.is_terminal
        fresh = activity != self._activity
        if fresh:
            self._activity, self._moments = activity, deque()
        pause = _SECONDS_BETWEEN_FRAMES if drawn else _SECONDS_BETWEEN_LINES
        if now - self._shown < pause and not (fresh and drawn):
            return
        self._shown = now
        line = f"{activity}: {done:,.0f} of {total:,.0f}" if total else activity
        line += self._time_left(now, done, total) if total and done else ""
        if drawn:
            self._bar(line, done, total)
        else:
            terminal.note(line)

    def _time_left(self, now: float, done: float, total: float) -> str:
        self._moments.append((now, done))
        while len(self._moments) > 2 and now - self._moments[1][0] > _PACE_SECONDS:
            self._moments.popleft()
        then, done_then = self._moments[0]
        if done == done_then:
            return ""
        minutes, seconds = divmod(round((total - done) * (now - then) / (done - done_then)), 60)
        if minutes >= 60:
            return f", {minutes // 60} h {minutes % 60} min left"
        return f", {minutes} min {seconds} s left" if minutes else f", {seconds} s left"

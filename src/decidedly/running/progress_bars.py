"""Shows the progress of a Python call to whoever is watching, in a notebook or on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from decidedly.progress import Progress, quietly

# A call that is over sooner shows nothing.
_QUIET_S = 1.0
_WITH_TOTAL = "{desc}: {percentage:3.0f}%|{bar}| {n_fmt}/{total_fmt}, {remaining} left"
_LEAST_TOTAL_TO_ABBREVIATE = 10**6


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Yield a callback that draws a bar on stderr, unless that goes to a file or a pipe."""
    in_notebook = "ipykernel" in sys.modules
    if in_notebook or (sys.stderr and sys.stderr.isatty()):
        with closing(_Bars()) as bars:
            yield bars
    else:
        yield quietly


class _Bars:
    """Draws one bar at a time, as text, since a notebook may have no widgets installed."""

    def __init__(self) -> None:
        self._activity: str | None = None
        self._bar: Any = None

    def __call__(self, activity: str, done: float, total: float | None) -> None:
        from tqdm import tqdm

        if activity != self._activity:
            self.close()
            self._activity = activity
            self._bar = tqdm(
                desc=activity,
                total=total,
                initial=done,
                # Work of no known length reports only once, so it would never be drawn later.
                delay=_QUIET_S if total else 0,
                miniters=0,
                unit_scale=(total or 0) >= _LEAST_TOTAL_TO_ABBREVIATE,
                bar_format=_WITH_TOTAL if total else "{desc}",
            )
        else:
            self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

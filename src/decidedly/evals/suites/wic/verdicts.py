"""Turns a recorded answer into a verdict: True for the same meaning, False for another, or None."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from decidedly.evals.statistics import Forecast
from decidedly.evals.suites.wic.replies import verdict_in
from decidedly.evals.suites.wic.rows import WicRow

DEFAULT_THRESHOLD = 0.5


def verdict_of(row: WicRow, threshold: float | None) -> bool | None:
    """Return a decider's verdict by the threshold, or a writer's as its reply states it."""
    if row.probability is None:
        return verdict_in(row.reply or "")
    return row.probability > (DEFAULT_THRESHOLD if threshold is None else threshold)


def fit_threshold(forecasts: Sequence[Forecast]) -> float:
    """Return the threshold at which a decider says yes as often as the labels do.

    The one with the best accuracy is far noisier: on a few hundred pairs it follows single ones.
    """
    probabilities = sorted(probability for probability, _ in forecasts)
    labelled_no = sum(not same for _, same in forecasts)
    distinct = sorted({0.0, *probabilities, 1.0})
    midpoints = [(low + high) / 2 for low, high in pairwise(distinct)]
    return min(midpoints, key=lambda cut: abs(bisect_right(probabilities, cut) - labelled_no))

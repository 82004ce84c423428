"""Estimates with their 95% intervals, and tests of a difference."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any, NamedTuple

SIGNIFICANCE = 0.05
_Z = 1.96
_CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Share:
    """So many passed out of so many."""

    passed: int
    total: int

    @classmethod
    def of(cls, results: Iterable[bool]) -> "Share":
        listed = list(results)
        return cls(sum(listed), len(listed))

    @property
    def rate(self) -> float:
        return self.passed / self.total if self.total else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, which stays honest at 0, at 100% and with few samples."""
        if not self.total:
            return 0.0, 1.0
        centre = self.passed + _Z**2 / 2
        reach = _Z * math.sqrt(self.passed * (1 - self.rate) + _Z**2 / 4)
        scale = self.total + _Z**2
        return max(0.0, (centre - reach) / scale), min(1.0, (centre + reach) / scale)

    def percent(self) -> str:
        low, high = self.interval
        return f"{self.rate:.1%} ({low * 100:.0f}-{high * 100:.0f})" if self.total else "-"

    def to_json(self) -> dict[str, Any]:
        return {"passed": self.passed, "total": self.total, "interval": list(self.interval)}

    def __str__(self) -> str:
        return f"{self.passed}/{self.total}"


def margin(values: Sequence[float]) -> float | None:
    """Half the width of Student's interval for the mean; None for fewer than two values."""
    from scipy.stats import t

    if len(values) < 2:
        return None
    quantile = float(t.ppf(1 - SIGNIFICANCE / 2, len(values) - 1))
    return quantile * stdev(values) / math.sqrt(len(values))


def mean(values: Iterable[float | None]) -> float | None:
    """The mean of the values that are known."""
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def sign_test(wins: int, losses: int) -> float:
    """The exact two-sided p-value that either is as likely: McNemar's test, for paired passes."""
    from scipy.stats import binomtest

    return float(binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0


def auc(positives: Sequence[float], negatives: Sequence[float]) -> float | None:
    """The chance that a positive is scored above a negative."""
    from scipy.stats import mannwhitneyu

    if not positives or not negatives:
        return None
    ordered_pairs = mannwhitneyu(positives, negatives, method="asymptotic").statistic
    return float(ordered_pairs) / (len(positives) * len(negatives))


def calibration_error(forecasts: Sequence[tuple[float, bool]]) -> float | None:
    """The mean gap between a stated probability and how often it came true, over equal bins."""
    import numpy as np
    from sklearn.calibration import calibration_curve

    if not forecasts:
        return None
    stated, true = np.array(forecasts).clip(0, 1).T
    observed, expected = calibration_curve(true, stated, pos_label=1, n_bins=_CALIBRATION_BINS)
    inner_edges = np.linspace(0, 1, _CALIBRATION_BINS + 1)[1:-1]
    _, sizes = np.unique(np.searchsorted(inner_edges, stated), return_counts=True)
    return float(np.average(np.abs(observed - expected), weights=sizes))


class Covered(NamedTuple):
    """The answers with a probability of `least` or more."""

    least: float
    size: int
    accuracy: float


def coverage_curve(forecasts: Iterable[tuple[float, bool]]) -> list[Covered]:
    """From the surest answers to all of them. No cut falls between equal probabilities."""
    points, right = {}, 0
    for size, (probability, true) in enumerate(sorted(forecasts, reverse=True), 1):
        right += true
        points[probability] = Covered(probability, size, right / size)
    return list(points.values())

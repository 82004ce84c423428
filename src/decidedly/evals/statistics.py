"""Estimates with their 95% intervals, and tests of a difference."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any, NamedTuple, TypeAlias

SIGNIFICANCE = 0.05

_Z = 1.96  # the normal quantile of a two-sided 95% interval
_CALIBRATION_BINS = 10

# A probability that a model stated, and whether its claim was true.
Forecast: TypeAlias = tuple[float, bool]


@dataclass(frozen=True)
class Share:
    """A count of passes out of a total. As text it reads "3/4"."""

    passed: int
    total: int

    @classmethod
    def of(cls, results: Iterable[bool]) -> "Share":
        """Count the results that are true."""
        listed = list(results)
        return cls(sum(listed), len(listed))

    @property
    def rate(self) -> float:
        return self.passed / self.total if self.total else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the rate, which holds up at 0, at 1 and with few samples."""
        if not self.total:
            return 0.0, 1.0
        centre = self.passed + _Z**2 / 2
        half_width = _Z * math.sqrt(self.passed * (1 - self.rate) + _Z**2 / 4)
        scale = self.total + _Z**2
        return max(0.0, (centre - half_width) / scale), min(1.0, (centre + half_width) / scale)

    def percent(self) -> str:
        """Return the rate with its interval, such as "75.0% (30-95)"."""
        if not self.total:
            return "-"
        low, high = self.interval
        return f"{self.rate:.1%} ({low * 100:.0f}-{high * 100:.0f})"

    def to_json(self) -> dict[str, Any]:
        return {"passed": self.passed, "total": self.total, "interval": list(self.interval)}

    def __str__(self) -> str:
        return f"{self.passed}/{self.total}"


def margin_of_error(values: Sequence[float]) -> float | None:
    """Return half the width of Student's interval for the mean, or None below two values."""
    from scipy.stats import t

    if len(values) < 2:
        return None
    quantile = float(t.ppf(1 - SIGNIFICANCE / 2, len(values) - 1))
    return quantile * stdev(values) / math.sqrt(len(values))


def mean_of_known(values: Iterable[float | None]) -> float | None:
    """Return the mean of the values that are not None, or None if there are no such values."""
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def sign_test(wins: int, losses: int) -> float:
    """Return the exact two-sided p-value for wins and losses being equally likely.

    On paired passes and misses this is McNemar's test.
    """
    from scipy.stats import binomtest

    if wins + losses == 0:
        return 1.0
    return float(binomtest(wins, wins + losses).pvalue)


def auc(forecasts: Sequence[Forecast]) -> float | None:
    """Return the chance that a true claim was given a higher probability than a false one."""
    from scipy.stats import mannwhitneyu

    of_true = [probability for probability, was_true in forecasts if was_true]
    of_false = [probability for probability, was_true in forecasts if not was_true]
    if not of_true or not of_false:
        return None
    pairs_in_order = mannwhitneyu(of_true, of_false, method="asymptotic").statistic
    return float(pairs_in_order) / (len(of_true) * len(of_false))


def calibration_error(forecasts: Sequence[Forecast]) -> float | None:
    """Return the mean gap between a stated probability and how often it came true.

    This is the expected calibration error (ECE), over bins of equal width.
    """
    import numpy as np
    from sklearn.calibration import calibration_curve

    if not forecasts:
        return None
    stated, true = np.array(forecasts).clip(0, 1).T
    observed, expected = calibration_curve(true, stated, pos_label=1, n_bins=_CALIBRATION_BINS)
    inner_edges = np.linspace(0, 1, _CALIBRATION_BINS + 1)[1:-1]
    _, sizes = np.unique(np.searchsorted(inner_edges, stated), return_counts=True)
    return float(np.average(np.abs(observed - expected), weights=sizes))


class CoveragePoint(NamedTuple):
    """How many answers have at least a given probability, and how often those are right."""

    min_probability: float
    answers: int
    accuracy: float


def coverage_curve(forecasts: Iterable[Forecast]) -> list[CoveragePoint]:
    """Return the accuracy at each cut, from the surest answers down to all of them.

    No cut falls between answers of equal probability.
    """
    points = {}
    right = 0
    for answers, (probability, was_true) in enumerate(sorted(forecasts, reverse=True), 1):
        if was_true:
            right += 1
        points[probability] = CoveragePoint(probability, answers, right / answers)
    return list(points.values())

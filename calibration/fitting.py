"""Fits a profile's weights to evidence."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from labelled import source_of
from scipy.optimize import minimize

from decidedly.readouts.plain.profiles import Evidence, Profile, Readout, Weights, weigh

# By task, the evidence on each question and the index of its right outcome.
Samples: TypeAlias = Mapping[str, Sequence[tuple[Evidence, int]]]
# For each readout, the names of the columns that each of its looks weighs.
Layout: TypeAlias = Mapping[Readout, Sequence[Sequence[str]]]

# It holds a weight near 0 until enough rows speak for it.
_RIDGE = 0.1
# A label is taken as this much in doubt, so that clear cases do not make a profile too sure.
_DOUBT = 0.01
_LEAST_WEIGHT = 0.05
_EXCESS_PRIOR = 1000.0
# A model can all but ignore an option whose name does not appeal to it. That happens on too few
# tasks to move a fit, and ruins those, so the encoder keeps a say. The README's example is one.
_LEAST_COSINE_WEIGHT = 0.3


class _Batch(NamedTuple):
    """Questions with equally many outcomes, and how much each of them counts."""

    columns: dict[str, np.ndarray]
    right: np.ndarray
    importance: float


def fit(samples: Samples, layout: Layout, without: str = "") -> Profile:
    """Fit each look of each readout, on every task but the one named `without`."""
    kept = {task: rows for task, rows in samples.items() if source_of(task) != without}
    return {
        readout: [_fit(_batches(kept, readout), names) for names in looks]
        for readout, looks in layout.items()
    }


def _batches(samples: Samples, readout: Readout) -> list[_Batch]:
    """A task counts as the square root of its size, so that no large one decides alone."""
    batches = []
    for task_rows in samples.values():
        rows = [(evidence, right) for evidence, right in task_rows if evidence.readout == readout]
        by_size = defaultdict(list)
        for evidence, right in rows:
            by_size[len(next(iter(evidence.columns.values())))].append((evidence.columns, right))
        for alike in by_size.values():
            columns, right = zip(*alike, strict=True)
            stacked = {name: np.array([row[name] for row in columns]) for name in columns[0]}
            batches.append(_Batch(stacked, np.array(right), len(rows) ** -0.5))
    return batches


def _fit(batches: Sequence[_Batch], names: Sequence[str]) -> Weights:
    centred = [name for name in names if f"{name} prior" in names]

    def loss(values: np.ndarray) -> float:
        weights = dict(zip(names, values, strict=True))
        total = _RIDGE * values @ values
        for name in centred:  # A prior can at most cancel the lean of its own column.
            total += _EXCESS_PRIOR * min(0, weights[name] + weights[f"{name} prior"]) ** 2
        for batch in batches:
            logprobs = np.log(weigh(batch.columns, weights) + 1e-12)
            right = logprobs[np.arange(len(logprobs)), batch.right]
            total -= batch.importance * ((1 - _DOUBT) * right + _DOUBT * logprobs.mean(1)).sum()
        return total

    start = [-1.0 if name == "spread" else 0.0 for name in names]
    best = minimize(loss, start, tol=1e-7, bounds=list(map(_bounds, names)))
    return dict(zip(names, best.x.round(3).tolist(), strict=True))


def _bounds(name: str) -> tuple[float | None, float | None]:
    """However poorly a model did on these few tasks, evidence counts for and a prior against."""
    if name == "spread":
        return None, -0.5
    if name == "cosine":
        return _LEAST_COSINE_WEIGHT, None
    if name.endswith("prior"):
        return None, -_LEAST_WEIGHT
    return (None, None) if name == "yes" else (_LEAST_WEIGHT, None)

"""Fits a profile's weights to evidence."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from scipy.optimize import minimize

from decidedly.readouts.plain.profiles import Evidence, Profile, Weights

# By task, the evidence on each question and the index of its right outcome.
Samples: TypeAlias = Mapping[str, Sequence[tuple[Evidence, int]]]

# A few hundred cases cannot justify extreme weights.
RIDGE = 0.001
# Our own cases are clearer than real ones, so a label is taken as this much in doubt.
DOUBT = 0.03
# People who rate the same text often differ by a level.
OFF_BY_ONE = 0.25
_LEAST_WEIGHT = 0.1


def fit(samples: Samples, columns: Profile, without: str = "") -> Profile:
    """A task counts as the square root of its size, so that no large one decides alone."""
    profile = {}
    for readout, names in columns.items():
        rows = []
        for task, own in samples.items():
            alike = [it for it in own if it[0].readout == readout and task != without]
            rows += [(evidence, right, len(alike) ** -0.5) for evidence, right in alike]
        profile[readout] = _fit(rows, list(names))
    return profile


def _fit(rows: Sequence[tuple[Evidence, int, float]], names: Sequence[str]) -> Weights:
    def loss(values: np.ndarray) -> float:
        weights, fits = dict(zip(names, values, strict=True)), []
        for evidence, right, _ in rows:
            logprobs = np.log(evidence.probabilities(weights) + 1e-12)
            own = logprobs[right]
            if evidence.readout == "score":
                beside = logprobs[np.abs(np.arange(len(logprobs)) - right) == 1]
                own += OFF_BY_ONE * (beside.mean() - own)
            fits.append((1 - DOUBT) * own + DOUBT * logprobs.mean())
        return RIDGE * values @ values - np.average(fits, weights=[row[2] for row in rows])

    start = [-1.0 if name == "spread" else 0.0 for name in names]
    best = minimize(loss, start, tol=1e-6, bounds=list(map(_bounds, names)))
    return dict(zip(names, best.x.round(3).tolist(), strict=True))


def _bounds(name: str) -> tuple[float | None, float | None]:
    """However poorly a model did on these few tasks, evidence counts for and a prior against."""
    if name == "spread":
        return None, -0.5
    if name.endswith("prior"):
        return None, -_LEAST_WEIGHT
    return (None, None) if name == "yes" else (_LEAST_WEIGHT, None)

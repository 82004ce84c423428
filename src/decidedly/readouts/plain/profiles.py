"""What each model's answers to plain questions are made of, and how much each part counts.

`profiles.json` is written by `calibration/fit.py`. Evidence that a profile does not weigh is never
computed, so a profile also decides what a question costs.
"""

import json
from collections.abc import Mapping
from importlib.resources import files
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

# `sides` is a Noul that defines a side, and `long` a Choice with a long menu. A profile that has
# `names` takes that quick way with a long menu of bare names, which the model then never sees.
Readout: TypeAlias = Literal["noul", "sides", "choice", "long", "names", "score"]
Weights: TypeAlias = Mapping[str, float]
Profile: TypeAlias = Mapping[Readout, Weights]
Column: TypeAlias = NDArray[np.float64]

# For a model that nobody has fitted: about what the built-in judges share.
DEFAULT: Profile = {
    "noul": {"reminded": 0.4},
    "sides": {"reminded": 0.3, "defined": 0.3},
    "choice": {"reminded": 0.4},
    "long": {"listed": 0.25, "guessed": 0.2, "likeness": 0.5, "mentioned": 1.0},
    "score": {"listed": 0.4, "spread": -2.0},
}


class Evidence(NamedTuple):
    """Named columns, with a number for each outcome: an option, a level, or no and then yes."""

    readout: Readout
    columns: Mapping[str, Column]

    def probabilities(self, weights: Weights) -> Column:
        logits = np.sum([weights.get(name, 0.0) * it for name, it in self.columns.items()], axis=0)
        shares: Column = np.exp(logits - logits.max())
        if "spread" in weights:  # a level passes e^spread of its share to each neighbour, and so on
            steps = np.arange(len(shares))
            kernel = np.exp(weights["spread"] * np.abs(steps[:, None] - steps))
            shares = shares @ (kernel / kernel.sum(axis=1, keepdims=True))
        return np.asarray(shares / shares.sum())


def profile_of(source: str) -> Profile:
    fitted = json.loads(files(__package__).joinpath("profiles.json").read_bytes())
    profile: Profile = fitted.get(source, DEFAULT)
    return profile

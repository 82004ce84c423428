"""What each model's answers to plain questions are made of, and how much each part counts.

`profiles.json` is written by `calibration/fit.py`. Evidence that a profile does not weigh is never
computed, so a profile also decides what a question costs.
"""

import json
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

# `sides` is a Noul that defines a side, and `long` a Choice with a long menu. Two are optional.
# `passage` is for a Noul that follows a long text, where a model says yes less readily. `names` is
# a quick way with a long menu of bare names, which the model then never sees.
Readout: TypeAlias = Literal["noul", "passage", "sides", "choice", "long", "names", "score"]
# The weight of each column of evidence, by its name.
Weights: TypeAlias = Mapping[str, float]
# For each readout, the weights of a first look at the text, and of any closer look after it.
Profile: TypeAlias = Mapping[Readout, Sequence[Weights]]
# A number for each outcome: an option, a level, or no and then yes.
Column: TypeAlias = NDArray[np.float64]

# An answer that is at least this likely gets no closer look.
SURE = 0.8

# The profile of a model that nobody has fitted. It may be far stronger than the sentence encoder,
# which therefore only helps it with a long menu.
DEFAULT: Profile = {
    "noul": [{"reminded": 0.4}],
    "sides": [{"reminded": 0.3, "defined": 0.3}],
    "choice": [{"reminded": 0.4}],
    "long": [{"shortlisted": 0.4, "guessed": 0.2, "likeness": 0.4, "mentioned": 1.0}],
    "score": [{"listed": 0.4, "spread": -2.0}],
}


class Evidence(NamedTuple):
    """What is known of a question's outcomes after one of a readout's looks, counted from 0."""

    readout: Readout
    look: int
    columns: Mapping[str, Column]

    def probabilities(self, profile: Profile) -> Column:
        """Return the probability of each outcome, as the profile weighs this evidence."""
        return weigh(self.columns, profile[self.readout][self.look])


def weigh(columns: Mapping[str, Column], weights: Weights) -> Column:
    """Return the softmax of the columns' weighted sum, along their last axis.

    With the weight `spread`, a level then passes e^spread of its share to each neighbour, the
    square of that to the next, and so on.
    """
    logits = np.sum([weights.get(name, 0.0) * column for name, column in columns.items()], axis=0)
    shares: Column = np.exp(logits - logits.max(axis=-1, keepdims=True))
    if "spread" in weights:
        levels = np.arange(shares.shape[-1])
        kernel = np.exp(weights["spread"] * np.abs(levels[:, None] - levels))
        shares = shares @ (kernel / kernel.sum(axis=1, keepdims=True))
    return np.asarray(shares / shares.sum(axis=-1, keepdims=True))


def profile_of(source: str) -> Profile:
    """Return the fitted profile of a built-in model, or the default for any other."""
    fitted = json.loads(files(__package__).joinpath("profiles.json").read_bytes())
    profile: Profile = fitted.get(source, DEFAULT)
    return profile

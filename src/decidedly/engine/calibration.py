"""The weights that turn a plain question's evidence into probabilities.

`calibration.json` is written by `calibration/fit.py`. A model that is not in it gets the defaults.
"""

import json
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Literal, TypeAlias

Readout: TypeAlias = Literal["noul", "choice", "score", "unlisted", "names"]
Calibration: TypeAlias = Mapping[Readout, Sequence[float]]

# The model's own probabilities, less half of what it would say about any state.
DEFAULT: Calibration = {
    "noul": (1.0, 0.0, 0.0),  # the lean to yes, its prior, a constant
    "choice": (1.0, -0.5, 0.0, 0.0),  # listed, its prior, unlisted, its prior
    "score": (1.0, -0.5, 0.0, 0.0),
    "unlisted": (1.0, -0.5),  # a long menu with descriptions
    "names": (1.0,),  # a long menu without
}


def calibration_for(source: str) -> Calibration:
    fitted = json.loads(files(__package__).joinpath("calibration.json").read_bytes())
    return {**DEFAULT, **fitted.get(source, {})}

"""Fits the profiles of built-in models, and rewrites src/decidedly/engine/profiles.json.

python calibration/fit.py small medium large xlarge
"""

import argparse
import json
from pathlib import Path

from fitting import Samples, fit
from gathering import Gatherer
from labelled import training

from decidedly.files.folders import cache_folder
from decidedly.models.built_in import BUILT_IN

FITTED = Path(__file__).parents[1] / "src/decidedly/engine/profiles.json"

_JUDGE = {
    "noul": ["reminded", "yes"],
    "sides": ["reminded", "yes"],
    "choice": ["reminded", "likeness"],
    "long": ["listed", "likeness", "mentioned"],
    "score": ["listed", "listed prior", "spread"],
}
_GUESSING = _JUDGE | {"long": [*_JUDGE["long"], "guessed"]}
# The two smallest make little of a list, so they are also asked without one.
_FREE = ["free", "free prior"]
_WRITER = _GUESSING | {
    "noul": [*_JUDGE["noul"], "reminded prior"],
    "sides": ["defined", "defined prior"],
    "choice": ["listed", "listed prior", "likeness", *_FREE],
    "score": [*_JUDGE["score"], *_FREE],
    "names": ["guessed", "mentioned"],
}
COLUMNS = {
    "small": _WRITER,
    "medium": _WRITER,
    "large": _JUDGE | {"sides": [*_JUDGE["sides"], "defined", "defined prior"]},
    "xlarge": _GUESSING,
}


def add_folder(parser: argparse.ArgumentParser) -> None:
    folder = cache_folder() / "calibration"
    parser.add_argument("--folder", type=Path, default=folder, help="keeps what the models read")


def training_samples(size: str, gatherer: Gatherer) -> Samples:
    columns, samples = COLUMNS[size], {}
    for task, examples in training().items():
        # Only the default judge is worth the whole of the larger tasks.
        examples = examples if size == "xlarge" or len(examples) < 20 else examples[::2]
        evidence = gatherer.evidence(examples, columns)
        samples[task] = list(zip(evidence, (it.right for it in examples), strict=True))
        if evidence[0].readout == "names":  # our long menus are all bare, and must serve for both
            slow = {readout: it for readout, it in columns.items() if readout != "names"}
            few = examples[:12]
            samples[task] += zip(
                gatherer.evidence(few, slow), (it.right for it in few), strict=True
            )
    return samples


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="+", choices=COLUMNS)
    add_folder(parser)
    arguments = parser.parse_args()
    for size in arguments.sizes:
        gatherer = Gatherer(BUILT_IN[size], arguments.folder)
        profile = fit(training_samples(size, gatherer), COLUMNS[size])
        fitted = json.loads(FITTED.read_bytes()) | {BUILT_IN[size]: profile}
        FITTED.write_text(json.dumps(fitted, indent=1) + "\n", encoding="utf-8")
        print(size, json.dumps(profile), flush=True)

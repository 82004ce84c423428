"""Fits the profiles of built-in models, and rewrites the package's profiles.json.

python calibration/fit.py small medium large xlarge
"""

import argparse
import json
import random
from pathlib import Path

from fitting import Layout, Samples, fit
from gathering import Gatherer
from labelled import training_tasks

from decidedly.files.folders import cache_folder
from decidedly.models.built_in import BUILT_IN

FITTED = Path(__file__).parents[1] / "src/decidedly/readouts/plain/profiles.json"

_NOUL = [["listed", "yes"], ["listed", "reminded", "yes"]]
_GUESS = ["guessed", "likeness", "mentioned"]
_JUDGE: Layout = {
    "noul": _NOUL,
    "passage": [["listed", "yes"]],
    "sides": _NOUL,
    "choice": [["listed", "cosine"], ["listed", "reminded", "listed prior", "cosine"]],
    "long": [_GUESS, [*_GUESS, "shortlisted"]],
    "score": [["listed", "listed prior", "spread"]],
}
# The two smallest make little of a list, so they are also asked without one. They tell yes from no
# so faintly that a fitted cut would make them say no to everything, so theirs is the prior's.
_FREE = ["free", "free prior"]
_WRITER: Layout = {
    "noul": [["reminded", "reminded prior"]],
    "sides": [["defined", "defined prior"]],
    "choice": [["listed", "listed prior", "cosine", *_FREE]],
    "long": [[*_GUESS, "shortlisted"]],
    "score": [["listed", "listed prior", "spread", *_FREE]],
    "names": [["guessed", "mentioned"]],
}
LAYOUTS: dict[str, Layout] = {
    "small": _WRITER,
    "medium": _WRITER,
    "large": {**_JUDGE, "sides": [["reminded", "yes", "defined", "defined prior"]]},
    "xlarge": _JUDGE,
}


def add_folder(parser: argparse.ArgumentParser) -> None:
    """Add the option that says where the models' outputs are saved."""
    folder = cache_folder() / "calibration"
    parser.add_argument("--folder", type=Path, default=folder, help="keeps what the models read")


def training_samples(size: str, gatherer: Gatherer) -> Samples:
    """Return every column that any look weighs, for each training example."""
    everything = {
        readout: [{name: 0.0 for names in looks for name in names}]
        for readout, looks in LAYOUTS[size].items()
    }
    samples = {}
    for task, examples in training_tasks().items():
        if size != "xlarge" and len(examples) >= 20:
            # Only the default judge is worth the whole of a large task.
            examples = random.Random(0).sample(examples, len(examples) // 2)
        evidence = gatherer.evidence(examples, everything)
        if evidence[0].readout == "names":  # Our long menus are all bare, and must serve for both.
            unhurried = {name: looks for name, looks in everything.items() if name != "names"}
            evidence += gatherer.evidence(examples[:20], unhurried)
            examples = examples + examples[:20]
        samples[task] = list(zip(evidence, (example.right for example in examples), strict=True))
    return samples


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="+", choices=LAYOUTS)
    add_folder(parser)
    arguments = parser.parse_args()
    for size in arguments.sizes:
        gatherer = Gatherer(BUILT_IN[size], arguments.folder)
        profile = fit(training_samples(size, gatherer), LAYOUTS[size])
        fitted = json.loads(FITTED.read_bytes()) | {BUILT_IN[size]: profile}
        FITTED.write_text(json.dumps(fitted, indent=1) + "\n", encoding="utf-8")
        print(size, json.dumps(profile), flush=True)

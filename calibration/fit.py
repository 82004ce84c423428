"""Fit the plain readouts' weights on cases.yaml, and report on held_out.yaml before and after.

    python calibration/fit.py small medium large

It rewrites src/decidedly/engine/calibration.json. "Before" is the model's own probabilities.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import yaml
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from decidedly.engine.calibration import DEFAULT
from decidedly.engine.engine import Engine
from decidedly.engine.network import Halt
from decidedly.engine.plain_readouts import PlainReadouts
from decidedly.lockstep import together
from decidedly.models.model import BUILT_IN
from decidedly.protocol.questions import Choice, Noul, Score

HERE = Path(__file__).parent
FITTED = HERE.parent / "src/decidedly/engine/calibration.json"
# A few dozen cases a readout cannot justify extreme weights.
RIDGE = 0.01
# The cases are clear-cut and real ones are not, so a label is taken as this much in doubt.
SMOOTHING = 0.03


def labelled_questions(case, book):
    """Each question of a case, with the index of its right outcome."""
    for right, side in enumerate(("no", "yes")):
        for asked in case[side]:
            yield Noul(instructions=asked), right
    for asked, right, name in case.get("choices", []):
        menu = book["menus"][name]
        options = menu if isinstance(menu, dict) else dict.fromkeys(menu)
        yield Choice(instructions=asked, criteria=options), list(options).index(right)
    for asked, right, name in case.get("scores", []):
        yield Score(instructions=asked, criteria=book["scales"][name]), int(right)


def gather(engine, filename):
    """By readout, each question's features (outcomes by features) and right outcome."""
    book = yaml.load((HERE / filename).read_text(encoding="utf-8"), yaml.BaseLoader)
    samples = defaultdict(list)
    for case in book["cases"]:
        questions, rights = zip(*labelled_questions(case, book), strict=True)
        readouts = PlainReadouts(engine.scorer, case["state"])
        evidence = engine.scorer.run(together(map(readouts.evidence, questions)), Halt())
        for (readout, outcomes), right in zip(evidence, rights, strict=True):
            samples[readout].append((np.array(outcomes), right))
    # A short menu's unlisted view is what a long one with descriptions gets.
    samples["unlisted"] += [(features[:, 2:], right) for features, right in samples["choice"]]
    return samples


def fit(samples):
    def loss(weights):
        logprobs = [(log_softmax(features @ weights), right) for features, right in samples]
        fits = [(1 - SMOOTHING) * each[right] + SMOOTHING * each.mean() for each, right in logprobs]
        return RIDGE * weights @ weights - np.mean(fits)

    return minimize(loss, np.zeros(samples[0][0].shape[1])).x.round(3).tolist()


def describe(samples, weights, readout):
    shares = [(softmax(features @ weights), right) for features, right in samples]
    accuracy = np.mean([p.argmax() == right for p, right in shares])
    brier = np.mean([((p - np.eye(len(p))[right]) ** 2).sum() for p, right in shares])
    if readout != "noul":
        return f"{accuracy:.2f} | {brier:.3f} | "
    yes_rate = np.mean([p.argmax() for p, _ in shares])
    return f"{accuracy:.2f} | {brier / 2:.3f} | {yes_rate:.2f}"


def main():
    fitted = json.loads(FITTED.read_text())
    print("| model | readout | n | before: right | Brier | yes | after: right | Brier | yes |")
    for size in sys.argv[1:] or BUILT_IN:
        engine = Engine(BUILT_IN[size])
        cases, held_out = gather(engine, "cases.yaml"), gather(engine, "held_out.yaml")
        weights = fitted[BUILT_IN[size]] = {readout: fit(cases[readout]) for readout in DEFAULT}
        for readout, after in weights.items():
            before = np.eye(len(after))[0]
            samples = held_out[readout]
            figures = " | ".join(describe(samples, each, readout) for each in (before, after))
            print(f"| {size} | {readout} | {len(samples)} | {figures} |", flush=True)
    FITTED.write_text(json.dumps(fitted, indent=1) + "\n")


if __name__ == "__main__":
    main()

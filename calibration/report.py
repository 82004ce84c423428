"""A model's accuracy on public test rows, and the mean over tasks.

A built-in model is scored on each task by a profile that was fitted without that task.

python calibration/report.py xlarge
python calibration/report.py large embed bart --tasks banking77 sst5 --rows 60
"""

import argparse
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from fit import LAYOUTS, add_folder, training_samples
from fitting import fit
from gathering import Gatherer
from labelled import RISE_TASKS, TEST_TASKS, Example, source_of
from rivals import embed, zero_shot
from sklearn.metrics import f1_score

from decidedly.evals.statistics import Share, calibration_error
from decidedly.models.built_in import BUILT_IN

TASKS = TEST_TASKS | RISE_TASKS

# Given a task's name and its examples, it returns the probabilities of each one's outcomes.
Judge = Callable[[str, Sequence[Example]], list[np.ndarray]]


def built_in_judge(size: str, gatherer: Gatherer) -> Judge:
    """Return a built-in model, which is fitted anew without each task that it is asked about."""
    samples = training_samples(size, gatherer)
    profile_without = cache(lambda source: fit(samples, LAYOUTS[size], source))

    def judge(task: str, examples: Sequence[Example]) -> list[np.ndarray]:
        profile = profile_without(source_of(task))
        return [found.probabilities(profile) for found in gatherer.evidence(examples, profile)]

    return judge


def report(judge: Judge, tasks: Sequence[str], rows: int) -> None:
    """Print each task's accuracy, or its F1 where most answers are no, and then their mean."""
    scores = {}
    for task in tasks:
        examples = TASKS[task](rows)
        probabilities = judge(task, examples)
        answers = [shares.argmax() for shares in probabilities]
        correct = [
            answer in (example.right, *example.also_right)
            for example, answer in zip(examples, answers, strict=True)
        ]
        if task.startswith("nlupp"):
            scores[task] = f1_score([example.right for example in examples], answers)
            figure = f"F1 {scores[task]:.2f}"
        else:
            scores[task] = np.mean(correct)
            figure = f"{Share.of(correct)}, {Share.of(correct).percent()}"
        error = calibration_error(list(zip(map(max, probabilities), correct, strict=True)))
        print(f"{task}: {figure}, calibration error {error:.2f}", flush=True)
    if scores.keys() >= TEST_TASKS.keys():
        print(f"mean over tasks: {np.mean([scores[task] for task in TEST_TASKS]):.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", choices=[*LAYOUTS, "embed", "bart"])
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--rows", type=int, default=150, help="a third as many of long-reviews")
    add_folder(parser)
    arguments = parser.parse_args()
    tasks, rows = arguments.tasks, arguments.rows
    for model in arguments.models:
        print(f"# {model}")
        if model == "embed":
            report(lambda _, examples: list(map(embed, examples)), tasks, rows)
        elif model == "bart":
            with zero_shot() as bart:
                report(lambda _, examples: list(map(bart, examples)), tasks, rows)
        else:
            report(built_in_judge(model, Gatherer(BUILT_IN[model], arguments.folder)), tasks, rows)

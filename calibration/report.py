"""A built-in model's accuracy on public test rows, each task by a fit that left that task out.

python calibration/report.py xlarge
python calibration/report.py large embed bart --tasks banking77 sst5 --rows 60
"""

import argparse
from collections.abc import Callable, Sequence

import numpy as np
from fit import COLUMNS, add_folder, training_samples
from fitting import fit
from gathering import Gatherer
from labelled import PUBLIC, Example, cases, own_tasks, rise, table, wic
from rivals import embed, zero_shot
from sklearn.metrics import f1_score, roc_auc_score

from decidedly.evals.statistics import Share, calibration_error
from decidedly.evals.suites.wic.verdicts import fit_threshold
from decidedly.models.built_in import BUILT_IN
from decidedly.protocol.questions import Noul

WIC_TRAINING_PAIRS = 48
TASKS = {
    "faults": lambda rows: cases(PUBLIC.parent / "faults" / "questions.jsonl"),
    "sst5": lambda rows: table("sst5", "test", rows),
    "jevbench-easy": lambda rows: cases(PUBLIC / "jevbench-easy.jsonl"),
    "rise-described": lambda rows: rise("cases", "options-candidate", described=True),
    "rise-bare": lambda rows: rise("cases", "options-candidate", described=False),
    "rise-phase": lambda rows: rise("phase-cases", "phase-options", described=True),
    "banking77": lambda rows: table("banking77", "test", rows),
    "wic": lambda rows: wic("dev", rows),
    "nlupp-banking": lambda rows: table("nlupp-banking", "test", rows),
}


def examples_of(task: str, rows: int) -> list[Example]:
    return TASKS[task](rows) if task in TASKS else own_tasks()[task]


def figures(examples: Sequence[Example], shares: Sequence[np.ndarray]) -> str:
    correct = [
        p.argmax() in (it.right, *it.also_right) for it, p in zip(examples, shares, strict=True)
    ]
    error = calibration_error([(p.max(), ok) for p, ok in zip(shares, correct, strict=True)])
    line = f"{Share.of(correct)}, {Share.of(correct).percent()}, calibration error {error:.2f}"
    if all(isinstance(it.question, Noul) for it in examples):
        labels, yes = [it.right for it in examples], np.array(shares)[:, 1]
        line += f", F1 {f1_score(labels, yes > 0.5):.2f}, AUC {roc_auc_score(labels, yes):.2f}"
    return line


def report(size: str, gatherer: Gatherer, tasks: Sequence[str], rows: int) -> None:
    samples = training_samples(size, gatherer)
    fits = {}

    def shares(examples: Sequence[Example], task: str) -> list[np.ndarray]:
        without = task if task in samples else ""
        if without not in fits:
            fits[without] = fit(samples, COLUMNS[size], without)
        evidence = gatherer.evidence(examples, COLUMNS[size])
        return [it.probabilities(fits[without][it.readout]) for it in evidence]

    for task in tasks:
        examples = examples_of(task, rows)
        given = shares(examples, task)
        print(f"{task}: {figures(examples, given)}", flush=True)
        if task == "wic":
            pairs = wic("train", WIC_TRAINING_PAIRS)
            scored = zip(shares(pairs, task), pairs, strict=True)
            cut = fit_threshold([(p[1], bool(it.right)) for p, it in scored])
            right = Share.of(
                (p[1] > cut) == it.right for p, it in zip(given, examples, strict=True)
            )
            print(f"wic with --train: {right}, {right.percent()}, cut at {cut:.2f}", flush=True)


def report_rival(judge: Callable[[Example], np.ndarray], tasks: Sequence[str], rows: int) -> None:
    for task in tasks:
        examples = examples_of(task, rows)
        if judge is embed:  # it only picks among options
            examples = [it for it in examples if not isinstance(it.question, Noul)]
        if examples:
            print(f"{task}: {figures(examples, [judge(it) for it in examples])}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", choices=[*COLUMNS, "embed", "bart"])
    parser.add_argument("--tasks", nargs="+", default=TASKS, help="or those of tasks.yaml")
    parser.add_argument("--rows", type=int, default=150, help="of each table, and of WiC")
    add_folder(parser)
    arguments = parser.parse_args()
    tasks, rows = arguments.tasks, arguments.rows
    for model in arguments.models:
        print(f"# {model}")
        if model == "embed":
            report_rival(embed, tasks, rows)
        elif model == "bart":
            with zero_shot() as bart:
                report_rival(bart, tasks, rows)
        else:
            report(model, Gatherer(BUILT_IN[model], arguments.folder), tasks, rows)

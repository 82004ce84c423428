"""Measures how pick reads numbers, dates and times, given a model that points at the right words.

    python benchmarks/pick_values.py [--half even|odd] [--show wrong|null]

The cases are those of typed-values.jsonl. Each goes through the whole task, with no real model.
"""

import argparse
import math
import sys
from collections import Counter, defaultdict
from pathlib import Path

from harness import DATA

from decidedly.files.documents import read_document
from decidedly.tasks.pick.job import PickJob, PickSpec

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from picking import filled

HALVES = {"all": slice(None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}


def picked_from(case):
    kind = case["type"]
    schema = {"type": "string", "format": kind} if kind in ("date", "time") else {"type": kind}
    spec = PickSpec.of({"properties": {"value": schema}})
    spec = spec.with_settings(case["locale"], case.get("today"), share_spans=False)
    return filled(PickJob(case["text"], spec), {"value": case["words"]}).fields["value"]


def outcome(value, right_values):
    if value is None:
        return "null"
    if isinstance(value, str):
        return "right" if value in right_values else "wrong"
    # The file rounds fractions to 15 digits.
    return "right" if any(math.isclose(value, right) for right in right_values) else "wrong"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=HALVES, default="all")
    parser.add_argument("--show", action="append", choices=["wrong", "null"], default=[])
    arguments = parser.parse_args()
    counts = defaultdict(Counter)
    for case in read_document(DATA / "tasks" / "typed-values.jsonl")[HALVES[arguments.half]]:
        picked = picked_from(case)
        result = outcome(picked.value, case["right"])
        for group in ("all", case["type"], case["locale"]):
            counts[group][result] += 1
        if result in arguments.show:
            marked = case["text"].replace(case["words"], f"[{case['words']}]", 1)
            print(
                result,
                repr(marked),
                case.get("today", ""),
                case["right"],
                picked.value or picked.reason,
            )
    for group, count in sorted(counts.items()):
        shares = (
            f"{name} {count[name]} ({count[name] / count.total():.1%})"
            for name in ("right", "null", "wrong")
        )
        print(f"{group}: {count.total()} cases;", ", ".join(shares))

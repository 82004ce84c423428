"""Lists the suites by name, and scores a record of any of them."""

from collections.abc import Set
from dataclasses import replace
from pathlib import Path
from typing import Any

from decidedly.errors import InputError
from decidedly.evals.arms import Arm
from decidedly.evals.records import StoredRecord
from decidedly.evals.suites.answers.scores import ANSWERS
from decidedly.evals.suites.choices.scores import CHOICES
from decidedly.evals.suites.pick.scores import PICK
from decidedly.evals.suites.questions.scores import QUESTIONS
from decidedly.evals.suites.suite import Suite
from decidedly.evals.suites.wic.scores import WIC

_IN_REPORT_ORDER: list[Suite[Any]] = [QUESTIONS, PICK, CHOICES, WIC, ANSWERS]
SUITES = {suite.name: suite for suite in _IN_REPORT_ORDER}


def arms_of(
    stored: StoredRecord,
    cases: Path | None = None,
    options: Path | None = None,
    without: Set[str] = frozenset(),
) -> list[Arm]:
    """Score a record by the rules of its own suite, leaving out the cases with ids in `without`."""
    if stored.suite not in SUITES:
        raise InputError(f"{stored.source} is a record of an unknown suite. Upgrade decidedly.")
    suite = SUITES[stored.suite]
    record = suite.parse(stored)
    rows = [row for row in record.rows if row.id not in without]
    arms = suite.arms(replace(record, rows=rows), cases, options)
    if not any(arm.results for arm in arms):
        raise InputError(f"{stored.source} has no row for any case.")
    return arms

"""The suites by name, and the scores of a record of any of them."""

from collections.abc import Set
from dataclasses import replace
from pathlib import Path
from typing import Any

from decidedly.errors import InputError
from decidedly.evals.arms import Arm
from decidedly.evals.records import StoredRecord
from decidedly.evals.suites.answers.results import ANSWERS
from decidedly.evals.suites.choices.scorecard import CHOICES
from decidedly.evals.suites.questions.model_scores import QUESTIONS
from decidedly.evals.suites.suite import Suite
from decidedly.evals.suites.wic.verdicts import WIC

_ALL: list[Suite[Any]] = [QUESTIONS, CHOICES, WIC, ANSWERS]
SUITES = {suite.name: suite for suite in _ALL}


def arms_of(
    stored: StoredRecord,
    cases: Path | None = None,
    options: Path | None = None,
    without: Set[str] = frozenset(),
) -> list[Arm]:
    if stored.suite not in SUITES:
        raise InputError(f"{stored.source} is a record of an unknown suite. Upgrade decidedly.")
    suite = SUITES[stored.suite]
    record = suite.typed(stored)
    rows = [row for row in record.rows if row.id not in without]
    arms = suite.arms(replace(record, rows=rows), cases, options)
    if not any(arm.outcomes for arm in arms):
        raise InputError(f"{stored.source} has no row for any case.")
    return arms

"""Scores a record of any suite."""

from pathlib import Path

from decidedly.evals.arms import Arm
from decidedly.evals.choices.cases import Exam
from decidedly.evals.choices.scoring import Scorecard
from decidedly.evals.records import Record


def arms_of(record: Record, cases: Path | None = None, options: Path | None = None) -> list[Arm]:
    """`cases` and `options` score a record of choices in place of those that it holds."""
    return [Scorecard(record, Exam.for_record(record, cases, options), only_recorded=True).arm()]

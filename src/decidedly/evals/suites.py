"""Scores a record of any suite."""

from dataclasses import replace
from pathlib import Path

from decidedly.errors import InputError
from decidedly.evals.answers.scoring import GraderCheck, score_answers
from decidedly.evals.arms import Arm
from decidedly.evals.choices.cases import Exam
from decidedly.evals.choices.scoring import Scorecard
from decidedly.evals.records import Record
from decidedly.evals.wic.scoring import score_wic


def arms_of(record: Record, cases: Path | None = None, options: Path | None = None) -> list[Arm]:
    """`cases` and `options` score a record of choices in place of those that it holds."""
    if record.suite == "choices":
        exam = Exam.for_record(record, cases, options)
        arms = [Scorecard(record, exam, only_recorded=True).arm()]
    elif record.suite == "wic":
        arms = [cell.arm() for cell in score_wic(record)]
    else:
        check = str(GraderCheck.of(record))
        arms = [replace(result.arm(), note=check) for result in score_answers(record)]
    if not any(arm.outcomes for arm in arms):
        raise InputError(f"{record.source} has no row for any case.")
    return arms

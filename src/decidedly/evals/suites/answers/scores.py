"""Scores a record of answers, for each composer under each of its settings."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from decidedly.errors import InputError, Setting
from decidedly.evals.arms import Arm, Grade, ResultTable, count_cell, figure_cell, figures_table
from decidedly.evals.records import Record, StoredRecord
from decidedly.evals.statistics import Share, margin_of_error, mean_of_known
from decidedly.evals.suites.answers.grader_check import GraderCheck
from decidedly.evals.suites.answers.rows import AnswerRow
from decidedly.evals.suites.suite import Suite
from decidedly.protocol.limits import USD_PER_MILLION_TOKENS

_MODELLED_CAPTION = "* Modelled for Jev, for one answer; a chat model's tokens are as it reported."


@dataclass(frozen=True)
class AnswerScores:
    """The figures of one model with one composer and its settings."""

    model: str
    variant: str
    rows: Sequence[AnswerRow]
    usd_per_million_tokens: float

    @property
    def correct(self) -> Share:
        """The right answers, among those to questions that have accepted answers."""
        return Share.of(row.correct for row in self.rows if row.answers)

    @property
    def complete(self) -> Share:
        return Share.of(row.complete for row in self.rows)

    def to_json(self) -> dict[str, Any]:
        tokens = mean_of_known(row.input_tokens for row in self.rows)
        modelled_seconds = mean_of_known(row.modelled_seconds for row in self.rows)
        cost_usd = None
        # A chat model has no modelled seconds, and its price is not known either.
        if tokens is not None and modelled_seconds is not None:
            cost_usd = tokens * self.usd_per_million_tokens / 1e6
        return {
            "composer": self.variant,
            "model": self.model,
            "n": len(self.rows),
            "answerable": self.correct.total,
            "correct": self.correct.passed,
            "complete": self.complete.passed,
            "failed": sum(row.failed for row in self.rows),
            "ungraded": sum(row.partial for row in self.rows),
            "grade": mean_of_known(row.grade for row in self.rows),
            # The margin is over questions, since one question's seeds are not independent samples.
            "grade_margin": margin_of_error(self._mean_grades_by(lambda row: row.id)),
            "grade_by_seed": self._mean_grades_by(lambda row: row.sample),
            "input_tokens": tokens,
            "cost_usd": cost_usd,
            "modelled_seconds": modelled_seconds,
            "seconds": mean_of_known(row.seconds for row in self.rows),
        }

    def arm(self) -> Arm:
        figures = self.to_json()
        grade = None
        if figures["grade"] is not None:
            grade = Grade(figures["grade"], figures["grade_margin"] or 0)
        return Arm(
            suite=ANSWERS.name,
            model=self.model,
            variant=self.variant,
            results=[row.result() for row in self.rows],
            score=self.correct,
            figures=self._format(figures),
            input_tokens=figures["input_tokens"],
            grade=grade,
        )

    def _format(self, figures: dict[str, Any]) -> dict[str, str]:
        """Return the cells of a table. A star on a column refers to the table's caption."""
        correct = self.correct
        by_seed = [figure_cell(grade) for grade in figures["grade_by_seed"]]
        margin = figure_cell(figures["grade_margin"], " ±{:.2f}")
        return {
            "correct": f"{correct}, {correct.percent()}" if correct.total else "",
            "complete": str(self.complete),
            "failed": count_cell(figures["failed"]),
            "ungraded": count_cell(figures["ungraded"]),
            "grade": figure_cell(figures["grade"]) + margin,
            "by seed": " ".join(by_seed) if len(by_seed) > 1 else "",
            "tokens*": figure_cell(figures["input_tokens"], "{:,.0f}"),
            "cost*": figure_cell(figures["cost_usd"], "${:.4f}"),
            "hosted s*": figure_cell(figures["modelled_seconds"], "{:.1f}"),
            "seconds": figure_cell(figures["seconds"], "{:.1f}"),
        }

    def _mean_grades_by(self, key: Callable[[AnswerRow], Hashable]) -> list[float]:
        """Return the mean grade of each group of rows that have the same key."""
        groups = defaultdict(list)
        for row in sorted(self.rows, key=lambda row: row.sample):
            if row.grade is not None:
                groups[key(row)].append(row.grade)
        return [fmean(grades) for grades in groups.values()]


def score_answers(record: Record[AnswerRow]) -> list[AnswerScores]:
    """Score each model and variant of a record, at the price that the record was made with."""
    groups = defaultdict(list)
    for row in record.rows:
        if not row.check:
            groups[row.model, row.variant].append(row)
    price = record.settings.get("price")
    if not isinstance(price, int | float):
        price = USD_PER_MILLION_TOKENS
    return [AnswerScores(model, variant, rows, price) for (model, variant), rows in groups.items()]


class _AnswersSuite(Suite[AnswerRow]):
    """The suite that `eval answers` runs."""

    name = "answers"
    title = "Composed answers"
    variant_name = "composer"
    score_name = "correct answers"
    row_type = AnswerRow

    def parse(self, stored: StoredRecord) -> Record[AnswerRow]:
        # A run that was cut short holds each answer twice: as composed, and then with its grade.
        record = super().parse(stored)
        latest = {row.key: row for row in record.rows}
        return replace(record, rows=list(latest.values()))

    def check_resumable(self, record: Record[AnswerRow]) -> None:
        if not record.settings.get("grading"):
            raise InputError(
                f"{record.source} cannot be resumed: its answers were graded on fluency, and new "
                "ones would be graded by a rubric. Score it as it is with ",
                Setting("input"),
                ", or name another ",
                Setting("output"),
                ".",
            )

    def arms(
        self, record: Record[AnswerRow], cases: Path | None, options: Path | None
    ) -> list[Arm]:
        grader_check = str(GraderCheck.of(record))
        return [replace(scores.arm(), note=grader_check) for scores in score_answers(record)]

    def tables(self, arms: Sequence[Arm]) -> list[ResultTable]:
        return [figures_table(arms, self.variant_name, _MODELLED_CAPTION)]


ANSWERS = _AnswersSuite()

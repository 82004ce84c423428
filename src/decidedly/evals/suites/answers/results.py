"""Sums up recorded answers for each entrant, and the check of their grader."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from decidedly.evals.arms import Arm, Outcome, figures_table
from decidedly.evals.records import Record, RecordRow, StoredRecord
from decidedly.evals.statistics import Share, margin, mean
from decidedly.evals.suites.answers.grader_check import Kind
from decidedly.evals.suites.answers.question_file import holds_answer
from decidedly.evals.suites.suite import Suite, Table
from decidedly.protocol.limits import USD_PER_MILLION_TOKENS
from decidedly.tasks.compose.composer import COMPLETE

MODELLED_NOTE = "* Modelled for Jev, for one answer; a chat model's tokens are as it reported."

# A grader that prefers the good answer less often than this is not to be trusted.
_TRUSTED_RATE = 0.8
_HOW_WORSE = {
    "shuffled": "with their words shuffled",
    "swapped": "given to another question",
    "false": "fluent but false ones",
}


class AnswerRow(RecordRow, frozen=True):
    """`sample` is the seed. A row with `check` is not an entrant's, but tests the grader."""

    question: str
    answers: tuple[str, ...] = ()
    text: str = ""
    stop: str = ""
    grade: float | None = None
    input_tokens: int | None = None
    modelled_seconds: float | None = None
    check: Kind | None = None

    @property
    def finished(self) -> bool:
        return self.grade is not None

    @property
    def correct(self) -> bool:
        return any(holds_answer(self.text, answer) for answer in self.answers)

    def outcome(self) -> Outcome:
        """A question with no accepted answer passes if its reply was finished."""
        stopped = "" if self.stop == COMPLETE else f", stopped by {self.stop}"
        grade = "ungraded" if self.grade is None else f"grade {self.grade:.1f}"
        return Outcome(
            self.id,
            self.correct if self.answers else self.stop == COMPLETE,
            expected=" or ".join(self.answers) or "a finished reply",
            given=f"failed: {self.error}" if self.failed else f"{self.text} ({grade}{stopped})",
            asked=self.question,
        )


@dataclass(frozen=True)
class Result:
    """One entrant's answers."""

    model: str
    label: str
    rows: Sequence[AnswerRow]
    usd_per_million_tokens: float

    @property
    def correct(self) -> Share:
        return Share.of(row.correct for row in self.rows if row.answers)

    @property
    def complete(self) -> Share:
        return Share.of(row.stop == COMPLETE for row in self.rows)

    def _grades_by(self, key: Callable[[AnswerRow], Hashable]) -> list[float]:
        groups = defaultdict(list)
        for row in sorted(self.rows, key=lambda row: row.sample):
            if row.grade is not None:
                groups[key(row)].append(row.grade)
        return [fmean(grades) for grades in groups.values()]

    def to_json(self) -> dict[str, Any]:
        tokens = mean(row.input_tokens for row in self.rows)
        modelled_seconds = mean(row.modelled_seconds for row in self.rows)
        priced = tokens is not None and modelled_seconds is not None  # a chat model's is not known
        return {
            "composer": self.label,
            "model": self.model,
            "n": len(self.rows),
            "answerable": self.correct.total,
            "correct": self.correct.passed,
            "complete": self.complete.passed,
            "failed": sum(row.failed for row in self.rows),
            "ungraded": sum(not (row.failed or row.finished) for row in self.rows),
            "grade": mean(row.grade for row in self.rows),
            # Over questions, since one question's seeds are not independent samples.
            "grade_margin": margin(self._grades_by(lambda row: row.id)),
            "grade_by_seed": self._grades_by(lambda row: row.sample),
            "input_tokens": tokens,
            "cost_usd": (tokens or 0) * self.usd_per_million_tokens / 1e6 if priced else None,
            "modelled_seconds": modelled_seconds,
            "seconds": mean(row.seconds for row in self.rows),
        }

    def arm(self) -> Arm:
        it = self.to_json()

        def shown(key: str, form: str) -> str:
            return "" if it[key] is None else form.format(it[key])

        seeds = it["grade_by_seed"]
        figures = {
            "correct": f"{self.correct}, {self.correct.percent()}" if self.correct.total else "",
            "complete": str(self.complete),
            "failed": str(it["failed"] or ""),
            "ungraded": str(it["ungraded"] or ""),
            "grade": shown("grade", "{:.2f}") + shown("grade_margin", " ±{:.2f}"),
            "by seed": " ".join(f"{grade:.2f}" for grade in seeds) if len(seeds) > 1 else "",
            "tokens*": shown("input_tokens", "{:,.0f}"),
            "cost*": shown("cost_usd", "${:.4f}"),
            "hosted s*": shown("modelled_seconds", "{:.1f}"),
            "seconds": shown("seconds", "{:.1f}"),
        }
        return Arm(
            "answers",
            self.model,
            self.label,
            [row.outcome() for row in self.rows],
            self.correct,
            figures,
            input_tokens=it["input_tokens"],
            grade=None if it["grade"] is None else (it["grade"], it["grade_margin"] or 0),
        )


def score_answers(record: Record[AnswerRow]) -> list[Result]:
    groups = defaultdict(list)
    for row in record.rows:
        if not row.check:
            groups[row.model, row.variant].append(row)
    price = record.settings.get("price")
    price = price if isinstance(price, int | float) else USD_PER_MILLION_TOKENS
    return [Result(model, label, rows, price) for (model, label), rows in groups.items()]


@dataclass(frozen=True)
class GraderCheck:
    judge: str
    grades: dict[Kind, dict[str, float]]  # of each question

    @classmethod
    def of(cls, record: Record[AnswerRow]) -> "GraderCheck":
        grades: dict[Kind, dict[str, float]] = {"good": {}, "shuffled": {}, "swapped": {}}
        for row in record.rows:
            if row.check and row.grade is not None:
                grades.setdefault(row.check, {})[row.question] = row.grade
        return cls(str(record.settings.get("judge")), grades)

    def beats(self, kind: Kind) -> Share:
        good, bad = self.grades["good"], self.grades[kind]
        return Share.of(good[question] > bad[question] for question in good if question in bad)

    @property
    def passed(self) -> bool:
        return all(self.beats(kind).rate >= _TRUSTED_RATE for kind in self.grades if kind != "good")

    def to_json(self) -> dict[str, Any]:
        means = {str(kind): mean(grades.values()) for kind, grades in self.grades.items()}
        return {"judge": self.judge, "passed": self.passed, **means}

    def __str__(self) -> str:
        worse = (
            f"; {_HOW_WORSE[kind]}, {mean(grades.values()) or 0:.2f} (lower in {self.beats(kind)})"
            for kind, grades in self.grades.items()
            if kind != "good"
        )
        good = mean(self.grades["good"].values()) or 0
        return f"Grader check, {self.judge}: good answers get {good:.2f} of 4{''.join(worse)}." + (
            "" if self.passed else " It cannot tell them apart, so do not trust its grades."
        )


class _Answers(Suite[AnswerRow]):
    name, title, variant, measure = "answers", "Composed answers", "composer", "correct answers"
    row = AnswerRow

    def typed(self, stored: StoredRecord) -> Record[AnswerRow]:
        """A run that was cut short holds each answer twice: as composed, then with its grade."""
        record = super().typed(stored)
        return replace(record, rows=list({row.key: row for row in record.rows}.values()))

    def arms(
        self, record: Record[AnswerRow], cases: Path | None, options: Path | None
    ) -> list[Arm]:
        check = str(GraderCheck.of(record))
        return [replace(result.arm(), note=check) for result in score_answers(record)]

    def tables(self, arms: Sequence[Arm]) -> list[Table]:
        return [Table(*figures_table(arms, self.variant), MODELLED_NOTE)]


ANSWERS = _Answers()

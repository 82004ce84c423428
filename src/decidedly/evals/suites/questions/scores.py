"""Scores a record of questions, model by model."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from decidedly.evals.arms import Arm, ResultTable, count_cell, figure_cell
from decidedly.evals.records import Record, in_id_order
from decidedly.evals.statistics import mean_of_known
from decidedly.evals.suites.questions.metrics import QuestionMetrics
from decidedly.evals.suites.questions.result_tables import (
    confusion_table,
    coverage_table,
    question_tables,
)
from decidedly.evals.suites.questions.rows import QuestionRow
from decidedly.evals.suites.suite import Suite


@dataclass(frozen=True)
class QuestionScores:
    """One model's figures on every question."""

    model: str
    rows: Sequence[QuestionRow]

    @cached_property
    def metrics(self) -> dict[str, QuestionMetrics]:
        """The metrics of each question, by its name."""
        by_question = defaultdict(list)
        for row in self.rows:
            for question, answer in row.answers.items():
                by_question[question].append(answer)
        return {question: QuestionMetrics(answers) for question, answers in by_question.items()}

    @cached_property
    def figures(self) -> dict[str, dict[str, Any]]:
        """The figures of each question as JSON, by its name."""
        return {question: metrics.to_json() for question, metrics in self.metrics.items()}

    def overall(self) -> dict[str, Any]:
        """Return the counts over all labelled cells, and the F1 of yes over those of the Nouls."""
        totals = {
            count: sum(figures[count] for figures in self.figures.values())
            for count in ("n", "correct", "majority")
        }
        answers = [answer for row in self.rows for answer in row.answers.values()]
        nouls = [answer for answer in answers if answer.type == "noul"]
        f1 = None
        if nouls:
            _, _, f1 = QuestionMetrics(nouls).precision_recall_f1()
        return {**totals, "f1": f1}

    def to_json(self) -> dict[str, Any]:
        return {"model": self.model, "questions": self.figures, "overall": self.overall()}

    def arms(self) -> list[Arm]:
        """Return an arm for each question."""
        return [self._arm(question) for question in self.metrics]

    def _arm(self, question: str) -> Arm:
        metrics = self.metrics[question]
        rows = [row for row in self.rows if question in row.answers]
        note = None
        # Where every label is the same, no model could beat the majority.
        if metrics.accuracy.passed <= metrics.majority.passed < len(rows):
            note = f"{self.model} {question}: no better than the majority baseline."
        return Arm(
            suite=QUESTIONS.name,
            model=self.model,
            variant=question,
            results=[row.result(question) for row in rows],
            score=metrics.accuracy,
            figures=self._formatted_figures(question),
            forecasts=metrics.forecasts,
            input_tokens=mean_of_known(row.input_tokens for row in rows),
            note=note,
            classes=metrics.classes,
            confusions=metrics.confusions,
        )

    def _formatted_figures(self, question: str) -> dict[str, str]:
        metrics, figures = self.metrics[question], self.figures[question]
        cells = {
            "n": str(figures["n"]),
            "accuracy": metrics.accuracy.percent(),
            "majority": f"{metrics.majority.rate:.1%}",
            "failed": count_cell(figures["failed"]),
            "precision": figure_cell(figures["precision"]),
            "recall": figure_cell(figures["recall"]),
            "F1": figure_cell(figures["f1"]),
            "distance": figure_cell(figures["distance"]),
            "ECE": figure_cell(figures["ece"]),
        }
        for target, automated in figures["automated"].items():
            rows = automated["rows"]
            cell = f"{rows} ({rows / figures['n']:.0%})"
            if rows:
                cell += f" from {automated['from']:g}"
            cells[f"automated at {target}"] = cell
        return cells


def score_questions(record: Record[QuestionRow]) -> list[QuestionScores]:
    """Score each model of a record, in the order in which the user named them."""
    by_model = defaultdict(list)
    for row in in_id_order(record.rows):
        by_model[row.model].append(row)
    places = {model: place for place, model in enumerate(record.model.split(", "))}
    models = sorted(by_model, key=lambda model: places.get(model, 0))
    return [QuestionScores(model, by_model[model]) for model in models]


class _QuestionsSuite(Suite[QuestionRow]):
    """The suite that `eval questions` runs."""

    name = "questions"
    title = "Questions"
    variant_name = "question"
    score_name = "accuracy"
    row_type = QuestionRow
    ranks_variants_apart = True

    def arms(
        self, record: Record[QuestionRow], cases: Path | None, options: Path | None
    ) -> list[Arm]:
        return [arm for scores in score_questions(record) for arm in scores.arms()]

    def tables(self, arms: Sequence[Arm]) -> list[ResultTable]:
        # A report explains the figures in its own list of terms, so these need no captions.
        figures = [table._replace(caption="") for table in question_tables(arms)]
        return [*figures, coverage_table(arms), *map(confusion_table, arms)]


QUESTIONS = _QuestionsSuite()

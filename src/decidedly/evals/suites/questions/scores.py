"""Scores a record of questions, model by model."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from decidedly.evals.arms import Arm, ResultTable, count_cell, figure_cell
from decidedly.evals.records import Record, rows_by_model
from decidedly.evals.statistics import mean_of_known
from decidedly.evals.suites.questions.figures import ModelFigures, OverallFigures
from decidedly.evals.suites.questions.metrics import QuestionMetrics
from decidedly.evals.suites.questions.result_tables import (
    confusion_table,
    coverage_table,
    question_tables,
    tag_table,
)
from decidedly.evals.suites.questions.rows import QuestionRow
from decidedly.evals.suites.suite import Suite
from decidedly.tasks.ask.question_set import YES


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
    def figures(self) -> ModelFigures:
        """All the figures, as they are published."""
        by_question = {question: metrics.figures for question, metrics in self.metrics.items()}
        nouls = [answer for metrics in self.metrics.values() for answer in metrics.nouls]
        f1 = None
        if nouls:
            _, _, f1 = QuestionMetrics(nouls).precision_recall_f1()
        overall = OverallFigures(
            n=sum(figures.n for figures in by_question.values()),
            correct=sum(figures.correct for figures in by_question.values()),
            majority=sum(figures.majority for figures in by_question.values()),
            f1=f1,
        )
        return ModelFigures(model=self.model, questions=by_question, overall=overall)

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
        arm = Arm(
            suite=QUESTIONS.name,
            model=self.model,
            variant=question,
            results=[row.result(question) for row in rows],
            score=metrics.accuracy,
            figures=_question_cells(metrics),
            forecasts=metrics.forecasts,
            input_tokens=mean_of_known(row.input_tokens for row in rows),
            note=note,
        )
        if metrics.by_tag:
            by_tag = {tag: _tag_cells(of_tag) for tag, of_tag in metrics.by_tag.items()}
            return replace(arm, figures_by_tag=by_tag)
        return replace(arm, classes=metrics.classes, confusions=metrics.confusions)


def _question_cells(metrics: QuestionMetrics) -> dict[str, str]:
    """Return a question's figures as the cells of a table."""
    figures = metrics.figures
    cells = {
        "n": str(figures.n),
        "accuracy": metrics.accuracy.percent(),
        "majority": f"{metrics.majority.rate:.1%}",
        "failed": count_cell(figures.failed),
        "precision": figure_cell(figures.precision),
        "recall": figure_cell(figures.recall),
        "F1": figure_cell(figures.f1),
        "distance": figure_cell(figures.distance),
        "ECE": figure_cell(figures.ece),
    }
    for target, automated in figures.automated.items():
        cut = figure_cell(automated.from_probability, " from {:g}")
        share = automated.rows / figures.n
        cells[f"automated at {target}"] = f"{automated.rows} ({share:.0%}){cut}"
    return cells


def _tag_cells(metrics: QuestionMetrics) -> dict[str, str]:
    """Return a tag's figures as the cells of a table."""
    cells = _question_cells(metrics)
    labelled_yes = sum(answer.label == YES for answer in metrics.answers)
    shown = {name: cells[name] for name in ("accuracy", "majority", "precision", "recall", "F1")}
    return {"rows with it": str(labelled_yes), **shown}


def score_questions(record: Record[QuestionRow]) -> list[QuestionScores]:
    """Score each model of a record, in the order in which the user named them."""
    return [QuestionScores(model, rows) for model, rows in rows_by_model(record).items()]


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
        figures += [tag_table(arm) for arm in arms if arm.figures_by_tag]
        matrices = [confusion_table(arm) for arm in arms if arm.classes]
        return [*figures, coverage_table(arms), *matrices]


QUESTIONS = _QuestionsSuite()

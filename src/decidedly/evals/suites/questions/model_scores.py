"""Sums up a record of questions for each model, and shows it as tables."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from decidedly.evals.arms import Arm, Outcome, figures_table
from decidedly.evals.records import Record, RecordRow
from decidedly.evals.statistics import coverage_curve, mean
from decidedly.evals.suites.questions.measures import Marked, Measures
from decidedly.evals.suites.suite import Suite, Table

MAX_TABULATED_CLASSES = 12
TERMS = (
    "Majority is always giving the commonest label. Precision, recall and F1 are of yes, or the "
    "mean over classes. Distance is in levels. ECE is the calibration error."
)
AUTOMATED_NOTE = (
    "The surest rows that are right that often. The cut is chosen on these rows, so expect fewer "
    "on new ones."
)
_COVERAGES = (0.25, 0.5, 0.75, 1.0)


class QuestionRow(RecordRow, frozen=True):
    text: str
    answers: dict[str, Marked]
    input_tokens: int | None = None

    def outcome(self, name: str) -> Outcome:
        mark = self.answers[name]
        given = f"failed: {self.error}" if self.failed else f"{mark.given} ({mark.probability:.0%})"
        return Outcome(self.id, mark.correct, mark.label, given, self.text)


@dataclass(frozen=True)
class ModelScores:
    model: str
    rows: Sequence[QuestionRow]

    @cached_property
    def measures(self) -> dict[str, Measures]:
        marks = defaultdict(list)
        for row in self.rows:
            for name, mark in row.answers.items():
                marks[name].append(mark)
        return {name: Measures(each) for name, each in marks.items()}

    @cached_property
    def figures(self) -> dict[str, dict[str, Any]]:
        return {name: it.to_json() for name, it in self.measures.items()}

    def overall(self) -> dict[str, Any]:
        """Over all labelled cells. F1 is over those of the Nouls."""
        nouls = [it for row in self.rows for it in row.answers.values() if it.type == "noul"]
        counts = ("n", "correct", "majority")
        totals = {key: sum(it[key] for it in self.figures.values()) for key in counts}
        return totals | {"f1": Measures(nouls).precision_recall_f1()[2] if nouls else None}

    def to_json(self) -> dict[str, Any]:
        return {"model": self.model, "questions": self.figures, "overall": self.overall()}

    def arms(self) -> list[Arm]:
        return [self._arm(name, measures) for name, measures in self.measures.items()]

    def _arm(self, name: str, measures: Measures) -> Arm:
        it, rows = self.figures[name], [row for row in self.rows if name in row.answers]

        def shown(key: str) -> str:
            return "" if it[key] is None else f"{it[key]:.2f}"

        figures = {
            "n": str(it["n"]),
            "accuracy": measures.accuracy.percent(),
            "majority": f"{measures.majority.rate:.1%}",
            "failed": str(it["failed"] or ""),
            **{key: shown(key) for key in ("precision", "recall")},
            "F1": shown("f1"),
            "distance": shown("distance"),
            "ECE": shown("ece"),
            **{
                f"automated at {target}": f"{cut['rows']} ({cut['rows'] / it['n']:.0%})"
                for target, cut in it["automated"].items()
            },
        }
        beaten = it["correct"] <= it["majority"] < it["n"]
        return Arm(
            "questions",
            self.model,
            name,
            [row.outcome(name) for row in rows],
            measures.accuracy,
            figures,
            measures.forecasts,
            mean(row.input_tokens for row in rows),
            note=f"{self.model} {name}: no better than the majority baseline." if beaten else None,
            classes=measures.classes,
            confusions=measures.confusions,
        )


def score_questions(record: Record[QuestionRow]) -> list[ModelScores]:
    """In the order that the models were named, whichever rows were made last."""
    by_model = defaultdict(list)
    for row in sorted(record.rows, key=lambda row: (len(row.id), row.id)):
        by_model[row.model].append(row)
    order = {name: place for place, name in enumerate(record.model.split(", "))}
    return [
        ModelScores(it, by_model[it]) for it in sorted(by_model, key=lambda it: order.get(it, 0))
    ]


def figure_tables(arms: Sequence[Arm]) -> list[Table]:
    """Two, so that each fits a terminal."""
    header, rows = figures_table(arms, "question")
    names = slice(0 if len({arm.model for arm in arms}) > 1 else 1, 2)
    cut = next(n for n, name in enumerate(header) if name.startswith("automated"))

    def part(columns: slice, caption: str) -> Table:
        head, *body = ([*cells[names], *cells[columns]] for cells in (header, *rows))
        return Table(head, body, caption)

    return [part(slice(2, cut), TERMS), part(slice(cut, None), AUTOMATED_NOTE)]


def _coverage_table(arms: Sequence[Arm]) -> Table:
    def accuracies(arm: Arm) -> list[str]:
        curve = coverage_curve(arm.forecasts)
        reached = (
            next(it for it in curve if it.size >= share * curve[-1].size) for share in _COVERAGES
        )
        return [f"{it.accuracy:.0%} of {it.size}" for it in reached]

    rows = [[arm.label, *accuracies(arm)] for arm in arms if arm.forecasts]
    header = ["run", *(f"surest {share:.0%}" for share in _COVERAGES)]
    return Table(header, rows, "Accuracy against coverage.")


def _confusion_table(arm: Arm) -> Table:
    if len(arm.classes) <= MAX_TABULATED_CLASSES:
        rows = [
            [label, *(str(arm.confusions.get((label, given), 0)) for given in arm.classes)]
            for label in arm.classes
        ]
        caption = (
            f"Confusion matrix of {arm.label}: a row for each label, a column for each answer."
        )
        return Table(["label", *arm.classes], rows, caption, "matrix")
    misses = sorted((-n, *pair) for pair, n in arm.confusions.items() if pair[0] != pair[1])
    rows = [[label, given, str(-n)] for n, label, given in misses[:MAX_TABULATED_CLASSES]]
    caption = f"The commonest confusions of {arm.label}."
    return Table(["label", "answer", "rows"], rows, caption, "names")


class _Questions(Suite[QuestionRow]):
    name, title, variant, measure = "questions", "Questions", "question", "accuracy"
    row = QuestionRow

    def arms(
        self, record: Record[QuestionRow], cases: Path | None, options: Path | None
    ) -> list[Arm]:
        return [arm for scores in score_questions(record) for arm in scores.arms()]

    def rivals(self, arm: Arm, arms: Sequence[Arm]) -> Sequence[Arm]:
        return [it for it in arms if it.variant == arm.variant]  # each has its own labelled rows

    def tables(self, arms: Sequence[Arm]) -> list[Table]:
        figures = [it._replace(caption="") for it in figure_tables(arms)]  # it has a list of terms
        return [*figures, _coverage_table(arms), *map(_confusion_table, arms)]


QUESTIONS = _Questions()

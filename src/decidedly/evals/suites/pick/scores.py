"""Scores a record of picks, model by model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from decidedly.evals.arms import Arm, count_cell, figure_cell
from decidedly.evals.records import Record, rows_by_model
from decidedly.evals.statistics import Share
from decidedly.evals.suites.pick.rows import PickRow
from decidedly.evals.suites.suite import Suite


@dataclass(frozen=True)
class PickCounts:
    """Counts how some cells went. A cell is one field of one case."""

    n: int
    correct: int  # the right value, or no value where the label has none
    labelled: int  # the label has a value
    given: int  # the pick has a value
    found: int  # both have, and it is the same
    unread: int  # words were picked, but could not be read as the field's type
    failed: int

    @classmethod
    def of(cls, cells: Sequence[tuple[PickRow, str]]) -> "PickCounts":
        """Count the cells, each a row and the name of a field."""
        picks = [row.fields[name] for row, name in cells]
        return cls(
            n=len(cells),
            correct=sum(row.fields[name].agrees and not row.failed for row, name in cells),
            labelled=sum(pick.label is not None for pick in picks),
            given=sum(pick.given is not None for pick in picks),
            found=sum(pick.given is not None and pick.agrees for pick in picks),
            unread=sum(pick.given is None and pick.span is not None for pick in picks),
            failed=sum(row.failed for row, _ in cells),
        )

    @property
    def f1(self) -> float | None:
        """The harmonic mean of precision and recall, or None if no cell has a value at all."""
        return _ratio(2 * self.found, self.given + self.labelled)

    def to_json(self) -> dict[str, Any]:
        """Return the figures, with `absent`: how many a model that never picks would get right."""
        return {
            "n": self.n,
            "correct": self.correct,
            "absent": self.n - self.labelled,
            "wrong": self.given - self.found,
            "unread": self.unread,
            "failed": self.failed,
            "precision": _ratio(self.found, self.given),
            "recall": _ratio(self.found, self.labelled),
            "f1": self.f1,
        }


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


@dataclass(frozen=True)
class PickScores:
    """One model's figures on every field."""

    model: str
    rows: Sequence[PickRow]

    @cached_property
    def overall(self) -> PickCounts:
        """The counts over the cells of all fields."""
        return PickCounts.of([(row, name) for row in self.rows for name in row.fields])

    @cached_property
    def fields(self) -> dict[str, PickCounts]:
        """The counts of each field, by its name."""
        names = dict.fromkeys(name for row in self.rows for name in row.fields)
        return {name: PickCounts.of([(row, name) for row in self._with(name)]) for name in names}

    def to_json(self) -> dict[str, Any]:
        """Return the overall figures, and under `fields` those of each field."""
        fields = {name: counts.to_json() for name, counts in self.fields.items()}
        return {"model": self.model, **self.overall.to_json(), "fields": fields}

    def arms(self) -> list[Arm]:
        """Return an arm for each field."""
        return [self._arm(name, counts) for name, counts in self.fields.items()]

    def _with(self, field: str) -> list[PickRow]:
        return [row for row in self.rows if field in row.fields]

    def _arm(self, field: str, counts: PickCounts) -> Arm:
        accuracy, figures = Share(counts.correct, counts.n), counts.to_json()
        cells = {
            "n": str(counts.n),
            "accuracy": accuracy.percent(),
            "absent": f"{figures['absent'] / counts.n:.1%}",
            "wrong": count_cell(figures["wrong"]),
            "unread": count_cell(counts.unread),
            "failed": count_cell(counts.failed),
            "precision": figure_cell(figures["precision"]),
            "recall": figure_cell(figures["recall"]),
            "F1": figure_cell(counts.f1),
        }
        results = [row.result(field) for row in self._with(field)]
        return Arm(PICK.name, self.model, field, results, accuracy, cells)


def score_picks(record: Record[PickRow]) -> list[PickScores]:
    """Score each model of a record, in the order in which the user named them."""
    return [PickScores(model, rows) for model, rows in rows_by_model(record).items()]


class _PickSuite(Suite[PickRow]):
    """The suite that `eval pick` runs."""

    name = "pick"
    title = "Picked values"
    variant_name = "field"
    score_name = "accuracy"
    row_type = PickRow
    ranks_variants_apart = True

    def arms(self, record: Record[PickRow], cases: Path | None, options: Path | None) -> list[Arm]:
        return [arm for scores in score_picks(record) for arm in scores.arms()]


PICK = _PickSuite()

"""Scores a record of Word-in-Context. Unreadable replies and failed calls are counted apart."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from decidedly.errors import InputError, Setting
from decidedly.evals.arms import Arm, CaseResult, ResultTable, count_cell, figure_cell
from decidedly.evals.comparing import Comparison, compare
from decidedly.evals.records import STUDY_FORMAT, Record, StoredRecord, in_id_order
from decidedly.evals.statistics import Forecast, Share, auc, mean_of_known
from decidedly.evals.suites.suite import Suite
from decidedly.evals.suites.wic.decider_formats import WORDING_VERSION
from decidedly.evals.suites.wic.rows import WicRow
from decidedly.evals.suites.wic.study import StudyRow, published_table
from decidedly.evals.suites.wic.verdicts import fit_threshold, verdict_of

# A model is warned of if it gives one verdict this often, unless it has given too few to tell.
_ONE_SIDED_RATE = 0.9
_MIN_VERDICTS_TO_WARN = 5
_VERDICT_NAMES = {True: "same", False: "different", None: "unparsed"}


@dataclass(frozen=True)
class WicScores:
    """The figures of one model in one format."""

    model: str
    format: str
    verdicts: list[tuple[WicRow, bool | None]]  # each tested row, with what the model said
    threshold: float | None = None  # as fitted on training pairs, if there were any

    @property
    def rows(self) -> list[WicRow]:
        return [row for row, _ in self.verdicts]

    def accuracy(self, pos: str | None = None) -> Share:
        """Return the right verdicts on all pairs, or on those of one part of speech."""
        return Share.of(
            verdict == row.pair.same
            for row, verdict in self.verdicts
            if pos is None or row.pair.pos == pos
        )

    @property
    def yes(self) -> Share:
        """The verdicts of "same", among those that could be read."""
        return Share.of(verdict for _, verdict in self.verdicts if verdict is not None)

    @property
    def failed(self) -> int:
        return sum(row.failed for row in self.rows)

    @property
    def unparsed(self) -> int:
        """How many replies came, but were not plainly one verdict."""
        return len(self.verdicts) - self.yes.total - self.failed

    @property
    def warning(self) -> str | None:
        """A warning if the model gives nearly every pair the same verdict."""
        yes = self.yes
        if yes.total < _MIN_VERDICTS_TO_WARN:
            return None
        counts = {"yes": yes.passed, "no": yes.total - yes.passed}
        for word, count in counts.items():
            if count / yes.total >= _ONE_SIDED_RATE:
                how_often = "always" if count == yes.total else "nearly always"
                return (
                    f"{self.model} {self.format} {how_often} says {word} ({count} of {yes.total}), "
                    "so its accuracy is little more than the base rate."
                )
        return None

    def to_json(self) -> dict[str, Any]:
        accuracy = self.accuracy()
        return {
            "model": self.model,
            "format": self.format,
            "n": accuracy.total,
            "correct": accuracy.passed,
            "wrong": self.yes.total - accuracy.passed,
            "unparsed": self.unparsed,
            "failed": self.failed,
            "interval": list(accuracy.interval),
            "yes_rate": self.yes.rate,
            "nouns": self.accuracy("N").to_json(),
            "verbs": self.accuracy("V").to_json(),
            "auc": auc(_forecasts(self.rows)),
            "threshold": self.threshold,
            "warning": self.warning,
        }

    def arm(self) -> Arm:
        accuracy, forecasts = self.accuracy(), _forecasts(self.rows)
        figures = {
            "correct": str(accuracy),
            "accuracy": accuracy.percent(),
            "nouns": str(self.accuracy("N")),
            "verbs": str(self.accuracy("V")),
            "yes": f"{self.yes.rate:.0%}",
            "unparsed": str(self.unparsed),
            "failed": count_cell(self.failed),
            "AUC": figure_cell(auc(forecasts)),
            "threshold": figure_cell(self.threshold),
        }
        return Arm(
            suite=WIC.name,
            model=self.model,
            variant=self.format,
            results=[_case_result(row, verdict) for row, verdict in self.verdicts],
            score=accuracy,
            figures=figures,
            forecasts=forecasts,
            input_tokens=mean_of_known(row.input_tokens for row in self.rows),
            note=self.warning,
        )


def _forecasts(rows: Sequence[WicRow]) -> list[Forecast]:
    return [(row.probability, row.pair.same) for row in rows if row.probability is not None]


def _case_result(row: WicRow, verdict: bool | None) -> CaseResult:
    if row.failed:
        given = f"failed: {row.error}"
    else:
        answer = row.reply or figure_cell(row.probability, "p = {:.2f}")
        detail = " ".join([answer, *row.senses]).strip()
        given = f"{_VERDICT_NAMES[verdict]}: {detail}"
    expected = _VERDICT_NAMES[row.pair.same]
    passed = verdict == row.pair.same
    return CaseResult(row.id, passed, expected, given, str(row.pair), failed=row.failed)


def score_wic(record: Record[WicRow], *, as_published: bool = False) -> list[WicScores]:
    """Score each model and format of a record.

    With `as_published`, a file of the study is scored by the study's own reading of its replies.
    """
    if record.format == STUDY_FORMAT:
        verdicts = [
            (row, row.published if as_published else verdict_of(row, None)) for row in record.rows
        ]
        return [WicScores(record.model, "recorded", verdicts)]
    groups = defaultdict(list)
    for row in record.rows:
        groups[row.model, row.variant].append(row)
    scored = [_score_group(model, name, rows) for (model, name), rows in groups.items()]
    return [scores for scores in scored if scores.verdicts]


def _score_group(model: str, format_name: str, rows: Sequence[WicRow]) -> WicScores:
    """Fit a threshold on the training rows, if there are any, and score the others by it."""
    training = _forecasts([row for row in rows if row.training])
    threshold = fit_threshold(training) if training else None
    tested = in_id_order([row for row in rows if not row.training])
    verdicts = [(row, verdict_of(row, threshold)) for row in tested]
    return WicScores(model, format_name, verdicts, threshold)


def compare_formats(arms: Sequence[Arm]) -> list[Comparison]:
    """Return a paired comparison of every two formats of each model."""
    return [compare(a, b) for a, b in combinations(arms, 2) if a.model == b.model]


def _accuracy_grid(arms: Sequence[Arm]) -> ResultTable:
    """Return a table like the study's, with a row for each model and a column for each format."""
    accuracy = {(arm.model, arm.variant): arm.score.percent() for arm in arms}
    models = dict.fromkeys(arm.model for arm in arms)
    formats = dict.fromkeys(arm.variant for arm in arms)
    rows = [[model, *(accuracy.get((model, name), "") for name in formats)] for model in models]
    return ResultTable(["model", *formats], rows, "Accuracy, with its 95% interval.", "names")


class _WicSuite(Suite[WicRow]):
    """The suite that `eval wic` runs."""

    name = "wic"
    title = "Word-in-Context"
    variant_name = "format"
    score_name = "accuracy"
    row_type = WicRow
    chance = 0.5

    def parse(self, stored: StoredRecord) -> Record[WicRow]:
        if stored.format != STUDY_FORMAT:
            return super().parse(stored)
        rows = [
            WicRow(id=row.id, pair=row.pair, reply=row.reply, published=row.published_verdict)
            for row in stored.validate_rows(StudyRow).rows
        ]
        return Record(self.name, stored.model, {}, rows, stored.source, STUDY_FORMAT)

    def check_resumable(self, record: Record[WicRow]) -> None:
        if record.settings.get("wording") != WORDING_VERSION:
            raise InputError(
                f"{record.source} cannot be resumed: its pairs were asked about in other words "
                "than new ones would be. Score it as it is with ",
                Setting("input"),
                ", or name another ",
                Setting("output"),
                ".",
            )

    def arms(self, record: Record[WicRow], cases: Path | None, options: Path | None) -> list[Arm]:
        return [scores.arm() for scores in score_wic(record)]

    def tables(self, arms: Sequence[Arm]) -> list[ResultTable]:
        return [_accuracy_grid(arms), *super().tables(arms), published_table()]


WIC = _WicSuite()

"""Scores recorded verdicts. What could not be read, or never came, is counted apart from wrong."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any

from decidedly.evals.arms import Arm, Outcome
from decidedly.evals.comparing import Comparison, compare
from decidedly.evals.records import STUDY_FORMAT, Record, RecordRow, StoredRecord
from decidedly.evals.statistics import Share, auc, mean
from decidedly.evals.suites.suite import Suite, Table
from decidedly.evals.suites.wic.pairs import Pair
from decidedly.evals.suites.wic.replies import verdict_in
from decidedly.evals.suites.wic.study import PUBLISHED_NOTE, StudyRow, published_table
from decidedly.protocol.answers import Probability

_ONE_SIDED = 0.9
_FEWEST_TO_CALL_OUT = 5
_SAID = {True: "same", False: "different", None: "unparsed"}


class WicRow(RecordRow, frozen=True):
    pair: Pair
    training: bool = False
    reply: str | None = None  # a writer's
    probability: Probability | None = None  # a decider's, that the meanings are the same
    senses: tuple[str, ...] = ()  # composed for decide-think
    input_tokens: int | None = None
    published: bool | None = None  # in a file of the study, its own reading of the reply


@dataclass(frozen=True)
class Cell:
    """One model in one format."""

    model: str
    format: str
    verdicts: list[tuple[WicRow, bool | None]]
    threshold: float | None = None

    def accuracy(self, pos: str | None = None) -> Share:
        return Share.of(
            said == row.pair.same for row, said in self.verdicts if pos in (None, row.pair.pos)
        )

    @property
    def yes(self) -> Share:
        """Of the verdicts that could be read."""
        return Share.of(said for _, said in self.verdicts if said is not None)

    @property
    def failed(self) -> int:
        return sum(row.failed for row, _ in self.verdicts)

    @property
    def unparsed(self) -> int:
        return len(self.verdicts) - self.yes.total - self.failed

    @property
    def auc(self) -> float | None:
        scored = [(row.probability, row.pair.same) for row, _ in self.verdicts]
        same, different = (
            [p for p, label in scored if p is not None and label == side] for side in (True, False)
        )
        return auc(same, different)

    @property
    def warning(self) -> str | None:
        yes = self.yes
        if yes.total < _FEWEST_TO_CALL_OUT or 1 - _ONE_SIDED < yes.rate < _ONE_SIDED:
            return None
        word, count = ("yes", yes.passed) if yes.rate > 0.5 else ("no", yes.total - yes.passed)
        return (
            f"{self.model} {self.format} {'' if count == yes.total else 'nearly '}always says "
            f"{word} ({count} of {yes.total}), so its accuracy is little more than the base rate."
        )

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
            "auc": self.auc,
            "threshold": self.threshold,
            "warning": self.warning,
        }

    def arm(self) -> Arm:
        accuracy, area = self.accuracy(), self.auc
        figures = {
            "correct": str(accuracy),
            "accuracy": accuracy.percent(),
            "nouns": str(self.accuracy("N")),
            "verbs": str(self.accuracy("V")),
            "yes": f"{self.yes.rate:.0%}",
            "unparsed": str(self.unparsed),
            "failed": str(self.failed) if self.failed else "",
            "AUC": "" if area is None else f"{area:.2f}",
            "threshold": "" if self.threshold is None else f"{self.threshold:.2f}",
        }
        rows = [row for row, _ in self.verdicts]
        return Arm(
            "wic",
            self.model,
            self.format,
            [_outcome(row, said) for row, said in self.verdicts],
            accuracy,
            figures,
            forecasts=[(it.probability, it.pair.same) for it in rows if it.probability is not None],
            input_tokens=mean(row.input_tokens for row in rows),
            note=self.warning,
        )


def _outcome(row: WicRow, said: bool | None) -> Outcome:
    chance = "" if row.probability is None else f"p = {row.probability:.2f}"
    detail = " ".join([row.reply or chance, *row.senses]).strip()
    given = f"failed: {row.error}" if row.failed else f"{_SAID[said]}: {detail}"
    return Outcome(row.id, said == row.pair.same, _SAID[row.pair.same], given, str(row.pair))


def score_wic(record: Record[WicRow], *, as_published: bool = False) -> list[Cell]:
    """`as_published` scores a file of the study by the study's own rules."""
    if record.format == STUDY_FORMAT:
        verdicts = [
            (row, row.published if as_published else verdict_in(row.reply or ""))
            for row in record.rows
        ]
        return [Cell(record.model, "recorded", verdicts)]
    groups = defaultdict(list)
    for row in record.rows:
        groups[row.model, row.variant].append(row)
    cells = [_cell(model, name, rows) for (model, name), rows in groups.items()]
    return [cell for cell in cells if cell.verdicts]


def _cell(model: str, format_name: str, rows: Sequence[WicRow]) -> Cell:
    known = [
        (it.probability, it.pair.same) for it in rows if it.training and it.probability is not None
    ]
    threshold = fit_threshold(known) if known else None

    def verdict(row: WicRow) -> bool | None:
        if row.probability is None:
            return verdict_in(row.reply or "")
        return row.probability > (0.5 if threshold is None else threshold)

    tested = sorted((row for row in rows if not row.training), key=lambda it: (len(it.id), it.id))
    return Cell(model, format_name, [(row, verdict(row)) for row in tested], threshold)


def fit_threshold(examples: Sequence[tuple[float, bool]]) -> float:
    """The cut that says yes as often as the labels do.

    The cut with the best accuracy is far noisier: on a few hundred pairs it follows single ones.
    """
    scores = sorted(score for score, _ in examples)
    noes = sum(not same for _, same in examples)
    cuts = [(low + high) / 2 for low, high in pairwise(sorted({0.0, *scores, 1.0}))]
    return min(cuts, key=lambda cut: abs(bisect_right(scores, cut) - noes))


def format_tests(arms: Sequence[Arm]) -> list[Comparison]:
    """A paired test for each two formats of one model."""
    return [compare(a, b) for a, b in combinations(arms, 2) if a.model == b.model]


class _Wic(Suite[WicRow]):
    name, title, variant, measure = "wic", "Word-in-Context", "format", "accuracy"
    row = WicRow
    chance = 0.5

    def typed(self, stored: StoredRecord) -> Record[WicRow]:
        if stored.format != STUDY_FORMAT:
            return super().typed(stored)
        rows = [
            WicRow(id=it.id, pair=it.pair, reply=it.reply, published=it.published_verdict)
            for it in stored.typed(StudyRow).rows
        ]
        return Record(self.name, stored.model, {}, rows, stored.source, STUDY_FORMAT)

    def arms(self, record: Record[WicRow], cases: Path | None, options: Path | None) -> list[Arm]:
        return [cell.arm() for cell in score_wic(record)]

    def tables(self, arms: Sequence[Arm]) -> list[Table]:
        cells = {(arm.model, arm.variant): arm.score.percent() for arm in arms}
        models, variants = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
        rows = [[model, *(cells.get((model, it), "") for it in variants)] for model in models]
        grid = Table(["model", *variants], rows, "Accuracy, with its 95% interval.", "names")
        return [grid, *super().tables(arms), Table(*published_table(), PUBLISHED_NOTE, "names")]


WIC = _Wic()

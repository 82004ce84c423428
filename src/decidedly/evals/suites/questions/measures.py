"""One model's figures on one question."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel

from decidedly.evals.statistics import Share, calibration_error, coverage_curve, mean
from decidedly.protocol.answers import Probability
from decidedly.tasks.ask.question_set import YES

ACCURACY_TARGETS = (0.9, 0.95, 0.99)

_COMMONEST = 5


class Marked(BaseModel, frozen=True):
    """A label, and the model's answer unless its call failed."""

    type: Literal["choice", "noul", "score"]
    label: str
    given: str | None = None
    probabilities: dict[str, Probability] = {}  # in the question's order

    @property
    def correct(self) -> bool:
        return self.given == self.label

    @property
    def probability(self) -> float:
        return self.probabilities.get(self.given or "", 0.0)

    @property
    def distance(self) -> int | None:
        """In levels, for a Score."""
        levels = list(self.probabilities)
        if self.type != "score" or self.given not in levels or self.label not in levels:
            return None
        return abs(levels.index(self.given) - levels.index(self.label))


@dataclass(frozen=True)
class Measures:
    """A failed call is not correct. It plays no part in calibration or distance."""

    marks: Sequence[Marked]

    @property
    def accuracy(self) -> Share:
        return Share.of(mark.correct for mark in self.marks)

    @property
    def majority(self) -> Share:
        """What always giving the commonest label would get."""
        return Share(max(Counter(mark.label for mark in self.marks).values()), len(self.marks))

    @property
    def forecasts(self) -> list[tuple[float, bool]]:
        return [(it.probability, it.correct) for it in self.marks if it.given is not None]

    @cached_property
    def confusions(self) -> Counter[tuple[str, str]]:
        """How often each label got each answer, the right one too."""
        return Counter((it.label, it.given) for it in self.marks if it.given is not None)

    @cached_property
    def classes(self) -> list[str]:
        """Those that were a label or an answer, in the question's order."""
        used = {it.label for it in self.marks} | {given for _, given in self.confusions}
        offered = dict.fromkeys(name for mark in self.marks for name in mark.probabilities)
        return [name for name in offered if name in used] + sorted(used - offered.keys())

    def precision_recall_f1(self) -> tuple[float, float, float]:
        """Of yes for a Noul; otherwise the mean over the classes."""
        from sklearn.metrics import precision_recall_fscore_support

        precision, recall, f1, _ = precision_recall_fscore_support(
            [mark.label for mark in self.marks],
            [mark.given or "" for mark in self.marks],
            labels=[YES] if all(mark.type == "noul" for mark in self.marks) else self.classes,
            average="macro",
            zero_division=0,
        )
        return float(precision), float(recall), float(f1)

    def automated(self, target: float) -> dict[str, Any]:
        """The most rows, surest first, that are right this often, and the probability to cut at."""
        good = [point for point in coverage_curve(self.forecasts) if point.accuracy >= target]
        return {"rows": good[-1].size if good else 0, "from": good[-1].least if good else None}

    def to_json(self) -> dict[str, Any]:
        accuracy, (precision, recall, f1) = self.accuracy, self.precision_recall_f1()
        misses = [(*pair, n) for pair, n in self.confusions.most_common() if pair[0] != pair[1]]
        return {
            "n": accuracy.total,
            "correct": accuracy.passed,
            "failed": sum(mark.given is None for mark in self.marks),
            "accuracy": accuracy.rate,
            "interval": list(accuracy.interval),
            "majority": self.majority.passed,
            "precision": precision,
            "recall": recall,
            "f1": f1,
            "distance": mean(mark.distance for mark in self.marks),
            "ece": calibration_error(self.forecasts),
            "confusions": [
                {"label": label, "given": given, "count": count}
                for label, given, count in misses[:_COMMONEST]
            ],
            "automated": {f"{it:.0%}": self.automated(it) for it in ACCURACY_TARGETS},
        }

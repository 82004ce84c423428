"""Works out one model's figures on one question."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from decidedly.evals.statistics import Forecast, Share, calibration_error, mean_of_known
from decidedly.evals.suites.questions.figures import AutomatedRows, Confusion, QuestionFigures
from decidedly.evals.suites.questions.rows import LabelledAnswer
from decidedly.tasks.ask.question_set import YES

ACCURACY_TARGETS = (0.9, 0.95, 0.99)

_LISTED_CONFUSIONS = 5


@dataclass(frozen=True)
class QuestionMetrics:
    """The figures of some labelled answers.

    A failed call is not correct, and plays no part in calibration, confusions or distance.
    """

    answers: Sequence[LabelledAnswer]

    @property
    def accuracy(self) -> Share:
        return Share.of(answer.correct for answer in self.answers)

    @property
    def majority(self) -> Share:
        """The accuracy of always giving the commonest label."""
        label_counts = Counter(answer.label for answer in self.answers)
        return Share(max(label_counts.values()), len(self.answers))

    @property
    def forecasts(self) -> list[Forecast]:
        return [
            (answer.probability, answer.correct)
            for answer in self.answers
            if answer.given is not None
        ]

    @cached_property
    def by_tag(self) -> dict[str, "QuestionMetrics"]:
        """The metrics of each tag on its own. There are none for another type of question."""
        answers = [answer for answer in self.answers if answer.type == "tags"]
        tags = dict.fromkeys(tag for answer in answers for tag in answer.probabilities)
        return {
            tag: QuestionMetrics(
                [
                    answer.for_tag(tag)
                    for answer in answers
                    if tag in answer.probabilities or answer.given is None
                ]
            )
            for tag in tags
        }

    @property
    def nouls(self) -> list[LabelledAnswer]:
        """The answers that are a yes or a no, with one for each tag of a question of tags."""
        of_tags = [answer for metrics in self.by_tag.values() for answer in metrics.answers]
        return [answer for answer in self.answers if answer.type == "noul"] + of_tags

    @cached_property
    def confusions(self) -> Counter[tuple[str, str]]:
        """How often each label got each answer, the right one included."""
        return Counter(
            (answer.label, answer.given) for answer in self.answers if answer.given is not None
        )

    @cached_property
    def classes(self) -> list[str]:
        """The options that were a label or an answer, in the question's order."""
        used = {answer.label for answer in self.answers} | {given for _, given in self.confusions}
        offered = dict.fromkeys(name for answer in self.answers for name in answer.probabilities)
        return [name for name in offered if name in used] + sorted(used - offered.keys())

    def precision_recall_f1(self) -> tuple[float, float, float]:
        """Return these three figures for the answer yes of a Noul, or their means over classes.

        For tags they are those of yes over all the tags together, the micro average.
        """
        from sklearn.metrics import precision_recall_fscore_support

        if self.by_tag:
            return QuestionMetrics(self.nouls).precision_recall_f1()
        all_nouls = all(answer.type == "noul" for answer in self.answers)
        precision, recall, f1, _ = precision_recall_fscore_support(
            [answer.label for answer in self.answers],
            [answer.given or "" for answer in self.answers],
            labels=[YES] if all_nouls else self.classes,
            average="macro",
            zero_division=0,
        )
        return float(precision), float(recall), float(f1)

    def automated(self, accuracy: float) -> AutomatedRows:
        """Return how many of the surest rows are shown to be right this often, and from where.

        The bound is the one by which taught answers are marked sure, so few rows show little.
        """
        from decidedly.teaching.prediction.sure_answers import sure_threshold
        from decidedly.teaching.taught_file import HeldOutAnswers

        forecasts = self.forecasts
        answers = HeldOutAnswers(
            right=tuple(probability for probability, correct in forecasts if correct),
            wrong=tuple(probability for probability, correct in forecasts if not correct),
        )
        threshold = sure_threshold(answers, accuracy)
        if threshold is None:
            return AutomatedRows(rows=0, from_probability=None)
        rows = sum(probability >= threshold.least for probability, _ in forecasts)
        return AutomatedRows(rows=rows, from_probability=threshold.least)

    @cached_property
    def figures(self) -> QuestionFigures:
        """All the figures, as they are published."""
        accuracy = self.accuracy
        precision, recall, f1 = self.precision_recall_f1()
        confused = [
            Confusion(label=label, given=given, count=count)
            for (label, given), count in self.confusions.most_common()
            if label != given
        ]
        return QuestionFigures(
            n=accuracy.total,
            correct=accuracy.passed,
            failed=sum(answer.given is None for answer in self.answers),
            accuracy=accuracy.rate,
            interval=accuracy.interval,
            majority=self.majority.passed,
            precision=precision,
            recall=recall,
            f1=f1,
            distance=mean_of_known(answer.distance for answer in self.answers),
            ece=calibration_error(self.forecasts),
            confusions=confused[:_LISTED_CONFUSIONS],
            automated={f"{target:.0%}": self.automated(target) for target in ACCURACY_TARGETS},
            tags={tag: metrics.figures for tag, metrics in self.by_tag.items()},
        )

"""What a record of questions holds for each case."""

from typing import Literal

from pydantic import BaseModel

from decidedly.evals.arms import CaseResult
from decidedly.evals.records import RecordRow
from decidedly.protocol.answers import Probability
from decidedly.tasks.ask.question_set import NO, YES
from decidedly.tasks.ask.tags import SEPARATOR

NO_TAGS = "(no tags)"  # shown in place of an empty label or answer


class LabelledAnswer(BaseModel, frozen=True):
    """The label of one question on one case, and the model's answer unless its call failed.

    For tags, the label and the answer each join those that apply, in the question's order.
    """

    type: Literal["choice", "noul", "score", "tags"]
    label: str
    given: str | None = None
    probabilities: dict[str, Probability] = {}  # in the question's order

    @property
    def correct(self) -> bool:
        return self.given == self.label

    @property
    def probability(self) -> float:
        """The probability of the answer that was given, or for tags of the least certain one."""
        if self.type == "tags":
            return min((max(yes, 1 - yes) for yes in self.probabilities.values()), default=0.0)
        return self.probabilities.get(self.given or "", 0.0)

    @property
    def distance(self) -> int | None:
        """How many levels the answer to a Score is from its label."""
        levels = list(self.probabilities)
        if self.type != "score" or self.given not in levels or self.label not in levels:
            return None
        return abs(levels.index(self.given) - levels.index(self.label))

    def for_tag(self, tag: str) -> "LabelledAnswer":
        """Return what an answer of tags says about one of them, as the answer to a Noul."""
        label = YES if tag in self.label.split(SEPARATOR) else NO
        if self.given is None:
            return LabelledAnswer(type="noul", label=label)
        given = YES if tag in self.given.split(SEPARATOR) else NO
        yes = self.probabilities[tag]
        return LabelledAnswer(
            type="noul", label=label, given=given, probabilities={YES: yes, NO: 1 - yes}
        )


class QuestionRow(RecordRow, frozen=True):
    """One model's answers on one case, for each question that the case has a label for."""

    text: str
    answers: dict[str, LabelledAnswer]
    input_tokens: int | None = None

    def result(self, question: str) -> CaseResult:
        """Return how the case went on the question of this name."""
        answer = self.answers[question]
        if self.failed:
            given = f"failed: {self.error}"
        else:
            given = f"{answer.given or NO_TAGS} ({answer.probability:.0%})"
        return CaseResult(
            self.id, answer.correct, answer.label or NO_TAGS, given, self.text, failed=self.failed
        )

"""What a record of questions holds for each case."""

from typing import Literal

from pydantic import BaseModel

from decidedly.evals.arms import CaseResult
from decidedly.evals.records import RecordRow
from decidedly.protocol.answers import Probability


class LabelledAnswer(BaseModel, frozen=True):
    """The label of one question on one case, and the model's answer unless its call failed."""

    type: Literal["choice", "noul", "score"]
    label: str
    given: str | None = None
    probabilities: dict[str, Probability] = {}  # in the question's order

    @property
    def correct(self) -> bool:
        return self.given == self.label

    @property
    def probability(self) -> float:
        """The probability of the answer that was given."""
        return self.probabilities.get(self.given or "", 0.0)

    @property
    def distance(self) -> int | None:
        """How many levels the answer to a Score is from its label."""
        levels = list(self.probabilities)
        if self.type != "score" or self.given not in levels or self.label not in levels:
            return None
        return abs(levels.index(self.given) - levels.index(self.label))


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
            given = f"{answer.given} ({answer.probability:.0%})"
        return CaseResult(
            self.id, answer.correct, answer.label, given, self.text, failed=self.failed
        )

"""What a record of answers holds for each answer."""

from typing import Literal, TypeAlias

from decidedly.evals.arms import CaseResult
from decidedly.evals.records import RecordRow
from decidedly.evals.suites.answers.question_file import holds_answer
from decidedly.tasks.compose.composer import COMPLETE

# What an answer that checks the grader is known to be.
CheckKind: TypeAlias = Literal["good", "shuffled", "swapped", "false"]


class AnswerRow(RecordRow, frozen=True):
    """One answer to one question, with its grade. Its `sample` is the seed."""

    question: str
    answers: tuple[str, ...] = ()  # the accepted ones
    text: str = ""
    stop: str = ""  # why the answer ended; empty until it is composed
    grade: float | None = None
    input_tokens: int | None = None
    modelled_seconds: float | None = None
    check: CheckKind | None = None  # set if no model wrote the answer and it checks the grader

    @property
    def finished(self) -> bool:
        return self.grade is not None

    @property
    def correct(self) -> bool:
        """Whether the text holds one of the accepted answers."""
        return any(holds_answer(self.text, answer) for answer in self.answers)

    @property
    def complete(self) -> bool:
        """Whether the answer ended of its own accord, and not at a limit."""
        return self.stop == COMPLETE

    def result(self) -> CaseResult:
        """Return how the case went. With no accepted answer, it passes if the reply is complete."""
        return CaseResult(
            self.id,
            passed=self.correct if self.answers else self.complete,
            expected=" or ".join(self.answers) or "a finished reply",
            given=self._describe(),
            text=self.question,
            failed=self.failed,
        )

    def _describe(self) -> str:
        if self.failed:
            return f"failed: {self.error}"
        remarks = "ungraded" if self.grade is None else f"grade {self.grade:.1f}"
        if not self.complete:
            remarks += f", stopped by {self.stop}"
        return f"{self.text} ({remarks})"

"""What a record of choices holds for each decision, and how one decision is scored."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

from pydantic import Field

from decidedly.evals.arms import CaseResult
from decidedly.evals.records import RecordRow
from decidedly.evals.suites.choices.cases import ChoiceCase
from decidedly.models.interfaces import usage_in
from decidedly.names import name_of
from decidedly.protocol.answers import Probability, Usage
from decidedly.tasks.choose.menu import Menu

# Why a decision is invalid: it has no row, its call failed, it is not JSON, or it is off the menu.
InvalidCause: TypeAlias = Literal["missing", "failed", "format", "not_offered"]


class ChoiceRow(RecordRow, frozen=True):
    """One decision on one case. Other programs write such rows too, so they may hold anything."""

    spell_checked_keys = (*RecordRow.spell_checked_keys, "decision", "usage")

    decision: Any = None
    probabilities: dict[str, Probability] = Field(default_factory=dict)  # of each field's value
    usage: Any = None
    modelled_tokens: int | None = None

    @property
    def reported_usage(self) -> Usage:
        """The token counts that came with the decision, as far as they can be read."""
        return usage_in({"usage": self.usage})


@dataclass(frozen=True)
class ScoredDecision:
    """A recorded decision, checked against its menu and its case."""

    case: ChoiceCase
    row: ChoiceRow
    values: dict[str, str]  # the name of each field's value; empty unless the decision is valid
    invalid_because: InvalidCause | None = None
    problem: str = ""  # what is wrong with an invalid decision, in words

    @classmethod
    def of(cls, case: ChoiceCase, row: ChoiceRow | None, menu: Menu) -> "ScoredDecision":
        """Check the row of a case, which is None if the record does not have one."""
        if row is None:
            return cls(case, ChoiceRow(id=case.id), {}, "missing", "not recorded")
        if row.error is not None:
            return cls(case, row, {}, "format" if row.unreadable else "failed", row.error)
        decision = menu.respelled(row.decision)
        problem = menu.validation_error(decision)
        if problem:
            return cls(case, row, {}, "not_offered", problem)
        return cls(case, row, {field: name_of(value) for field, value in decision.items()})

    @property
    def valid(self) -> bool:
        return self.invalid_because is None

    @cached_property
    def points(self) -> dict[str, bool]:
        """Whether each field that the case asks for has an accepted value."""
        return {
            field: self.values.get(field) in accepted
            for field, accepted in self.case.expect.items()
        }

    @property
    def passed(self) -> bool:
        return self.valid and all(self.points.values())

    def result(self) -> CaseResult:
        """Return how the case went. A miss names only the fields that were missed."""
        fields = [field for field, won in self.points.items() if self.passed or not won]
        expected = [f"{field} {' or '.join(self.case.expect[field])}" for field in fields]
        given = [f"{field} {self.values.get(field, '(no such field)')}" for field in fields]
        return CaseResult(
            self.case.id,
            self.passed,
            expected=", ".join(expected),
            given=", ".join(given) if self.valid else f"invalid: {self.problem}",
            text=self.case.intent,
            recorded=self.invalid_because != "missing",
            failed=self.row.failed,
        )

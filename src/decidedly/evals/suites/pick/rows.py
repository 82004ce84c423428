"""What a record of picks holds for each case."""

import json
from datetime import time
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, model_validator

from decidedly.evals.arms import CaseResult
from decidedly.evals.records import RecordRow
from decidedly.protocol.answers import Probability
from decidedly.tasks.pick.fields import FieldValue, Kind


class LabelledPick(BaseModel, frozen=True):
    """The label of one field on one case, and what was picked. None stands for no value."""

    type: Kind
    label: FieldValue = None
    given: FieldValue = None
    span: str | None = None
    reason: str | None = None
    probability: Probability | None = None

    @model_validator(mode="after")
    def _check_values(self) -> "LabelledPick":
        try:
            self._comparable(self.label), self._comparable(self.given)
        except (ValueError, ArithmeticError) as error:
            raise ValueError(f"its label and its answer must each be a {self.type}") from error
        return self

    @property
    def agrees(self) -> bool:
        """Whether the value is the label's. The order of a list does not count."""
        label, given = self._comparable(self.label), self._comparable(self.given)
        return len(label) == len(given) and all(
            label.count(item) == given.count(item) for item in label
        )

    def _comparable(self, value: FieldValue) -> list[Any]:
        """Return a value's items in a form in which 4.50 is 4.5, and 15:00-05:00 is 20:00Z."""
        if value is None:
            return []
        items = value if isinstance(value, list) else [value]
        if self.type in ("integer", "number", "decimal"):
            return [Decimal(str(item)) for item in items]
        if self.type == "time":
            return [time.fromisoformat(str(item)) for item in items]
        return [" ".join(item.split()) if isinstance(item, str) else item for item in items]


class PickRow(RecordRow, frozen=True):
    """One model's picks from one text."""

    text: str
    fields: dict[str, LabelledPick]

    def result(self, field: str) -> CaseResult:
        """Return how the case went on the field of this name."""
        pick = self.fields[field]
        if self.failed:
            given = f"failed: {self.error}"
        elif pick.given is None and pick.reason:
            given = f"no value for {_shown(pick.span)}: {pick.reason}"
        else:
            given = _shown(pick.given)
        passed = pick.agrees and not self.failed
        return CaseResult(self.id, passed, _shown(pick.label), given, self.text, failed=self.failed)


def _shown(value: FieldValue) -> str:
    if value is None:
        return "(absent)"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

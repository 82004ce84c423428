"""Says in a sentence whether a question was learned from a table, and why."""

from typing import Literal, NamedTuple

from decidedly.teaching.selection.agreement import Agreement

_REASONS = {
    "not tried": "only a Choice is learned from a table",
    "too few texts": "the table has too few different texts to learn from",
    "no encoder": "no sentence encoder can be used",
    "Jev": "its replies name Jev, whose terms forbid training on them",
}


class Verdict(NamedTuple):
    """What was decided for one question, with the test behind it if there was one."""

    outcome: Literal["learned", "failed", "not tried", "too few texts", "no encoder", "Jev"]
    agreement: Agreement | None = None
    detail: str = ""

    @property
    def reason(self) -> str:
        """Why no classifier was tested."""
        return _REASONS[self.outcome] + (f" ({self.detail.rstrip('.')})" if self.detail else "")

    def sentence(self, model_name: str) -> str:
        """Return the decision and its reason, to follow the question's name."""
        tested = self.agreement
        if self.outcome == "learned" and tested is None:
            return "learned from the table and the options' names, with nothing to test it against."
        if tested is None:
            return f"{model_name} answers, as {self.reason}."
        evidence = (
            f"gave the same answer on {tested.surer_agreed} of the {tested.surer_rows} rows that "
            f"the model was surest of, and on {tested.agreed} of all {tested.rows} that it read"
        )
        if self.outcome == "learned":
            return f"a classifier answers in place of {model_name}. It {evidence}."
        return f"{model_name} answers. A classifier {evidence}, which is too few to trust it."

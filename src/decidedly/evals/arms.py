"""The common form of every suite's results, which compare, the gates and the report work on."""

from collections import defaultdict
from dataclasses import dataclass, field

from decidedly.evals.records import Suite
from decidedly.evals.statistics import Share


@dataclass(frozen=True)
class Outcome:
    """How one sample of one case went."""

    id: str
    passed: bool
    expected: str
    given: str
    asked: str = ""  # a record of choices does not hold it
    recorded: bool = True


@dataclass(frozen=True)
class Arm:
    """One model under one condition: a prompt format, or a composer with its settings."""

    suite: Suite
    model: str
    variant: str
    outcomes: list[Outcome]
    score: Share  # the suite's headline figure
    figures: dict[str, str]  # every figure, as a table shows it
    # Stated probabilities, each with whether its claim was true.
    forecasts: list[tuple[float, bool]] = field(default_factory=list)
    input_tokens: float | None = None  # for a case, on average

    @property
    def label(self) -> str:
        return f"{self.model} {self.variant}".strip()

    def by_case(self) -> dict[str, list[Outcome]]:
        """The samples of each case that was recorded."""
        cases = defaultdict(list)
        for outcome in self.outcomes:
            if outcome.recorded:
                cases[outcome.id].append(outcome)
        return dict(cases)

"""The common form of every suite's results, which compare, the gates and the report work on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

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

    suite: str
    model: str
    variant: str
    outcomes: list[Outcome]
    score: Share  # the suite's headline figure
    figures: dict[str, str]  # every figure, as a table shows it
    # Stated probabilities, each with whether its claim was true.
    forecasts: list[tuple[float, bool]] = field(default_factory=list)
    input_tokens: float | None = None  # for a case, on average
    grade: tuple[float, float] | None = None  # the mean, and the margin of its interval
    note: str | None = None  # what a reader of its figures should know
    planned: int | None = None  # how many cases the run was to have, where its record says
    # Where answers are classes: those, and how often each label got each answer.
    classes: Sequence[str] = ()
    confusions: Mapping[tuple[str, str], int] = field(default_factory=dict)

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


def figures_table(arms: Sequence[Arm], variant: str) -> tuple[list[str], list[list[str]]]:
    """A header and a row for each arm of one suite, without the columns that none of them fills."""
    rows = [{"model": arm.model, variant: arm.variant, **arm.figures} for arm in arms]
    header = [name for name in (rows[0] if rows else ()) if any(row[name] for row in rows)]
    return header, [[row[name] for name in header] for row in rows]

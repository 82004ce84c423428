"""The form that the results of every suite share. Comparisons, gates and reports work on it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from decidedly.evals.statistics import Forecast, Share


@dataclass(frozen=True)
class CaseResult:
    """How one sample of one case went. A case has several samples if it was repeated."""

    id: str
    passed: bool
    expected: str
    given: str
    text: str = ""  # the case as it was asked, which a record of choices does not hold
    recorded: bool = True  # False for a case that the record has no row for
    failed: bool = False  # the call brought no reply, so the miss says nothing of the answers


class Grade(NamedTuple):
    """A mean grade, with half the width of its 95% interval, or 0 if it has none."""

    mean: float
    margin: float


@dataclass(frozen=True)
class Arm:
    """The results of one model under one condition, as in the arm of an experiment.

    The condition is the `variant`: a question, a prompt format, or a composer with its settings.
    """

    suite: str
    model: str
    variant: str
    results: list[CaseResult]
    score: Share  # the suite's headline figure
    figures: dict[str, str]  # every figure by its column's name, formatted for a table
    forecasts: list[Forecast] = field(default_factory=list)
    input_tokens: float | None = None  # the mean for one case
    grade: Grade | None = None
    note: str | None = None  # what a reader of the figures should know
    planned_cases: int | None = None  # how many the run was to have, if its record says
    # Where the answers are classes, `confusions` counts each pair of a label and an answer.
    classes: Sequence[str] = ()
    confusions: Mapping[tuple[str, str], int] = field(default_factory=dict)
    figures_by_tag: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    @property
    def label(self) -> str:
        """The name that tables and charts show for this arm."""
        return f"{self.model} {self.variant}".strip()

    def by_case(self) -> dict[str, list[CaseResult]]:
        """Return the samples of each recorded case, by the case's id."""
        cases = defaultdict(list)
        for result in self.results:
            if result.recorded:
                cases[result.id].append(result)
        return dict(cases)


class ResultTable(NamedTuple):
    """A table of formatted results, for a terminal or a report.

    Its `kind` says what the columns are: figures that a report explains, the classes of a
    confusion matrix, or other names that need no explanation.
    """

    header: list[str]
    rows: list[list[str]]
    caption: str = ""
    kind: Literal["figures", "matrix", "names"] = "figures"


def figures_table(arms: Sequence[Arm], variant_column: str, caption: str = "") -> ResultTable:
    """Return a row of figures for each arm of one suite, less the columns that no arm fills."""
    if not arms:
        return ResultTable([], [], caption)
    rows = [{"model": arm.model, variant_column: arm.variant, **arm.figures} for arm in arms]
    header = [column for column in rows[0] if any(row[column] for row in rows)]
    return ResultTable(header, [[row[column] for column in header] for row in rows], caption)


def figure_cell(value: float | None, template: str = "{:.2f}") -> str:
    """Format a figure for a table. The cell is empty if the figure is not known."""
    return "" if value is None else template.format(value)


def count_cell(count: int) -> str:
    """Format a count of mishaps. The cell is empty at 0, so a clean run shows no such column."""
    return str(count) if count else ""

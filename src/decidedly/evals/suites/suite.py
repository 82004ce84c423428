"""What a suite provides. Records, resuming, gates, `compare` and `report` then work on it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from decidedly.evals.arms import Arm, figures_table
from decidedly.evals.records import R, Record, StoredRecord


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    caption: str = ""
    # "matrix" counts each label against each answer; "names" has the user's or models' for columns.
    kind: Literal["figures", "matrix", "names"] = "figures"


class Suite(Protocol[R]):
    name: str
    title: str
    variant: str  # what its arms differ in, besides their model
    measure: str  # what its headline figure counts
    row: type[R]
    chance: float | None = None  # the score of guessing, where it is one number

    def typed(self, stored: StoredRecord) -> Record[R]:
        return stored.of_suite(self.name).typed(self.row)

    def arms(self, record: Record[R], cases: Path | None, options: Path | None) -> list[Arm]:
        """`cases` and `options` are for a record that does not hold what it is scored against."""

    def texts(self, record: Record[R]) -> Mapping[str, str]:
        """Each case's text by its id, where the rows do not hold it but it can be found."""
        return {}

    def rivals(self, arm: Arm, arms: Sequence[Arm]) -> Sequence[Arm]:
        """Those of `arms` whose figures a reader would set beside this one's, itself included."""
        return arms

    def tables(self, arms: Sequence[Arm]) -> list[Table]:
        return [Table(*figures_table(arms, self.variant))]

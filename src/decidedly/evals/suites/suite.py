"""What a suite must provide so that records, resuming, gates, `compare` and `report` work on it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from decidedly.evals.arms import Arm, ResultTable, figures_table
from decidedly.evals.records import Record, RowT, StoredRecord


class Suite(Protocol[RowT]):
    """One kind of evaluation. Only `arms` has no default."""

    name: str  # as records and the command line spell it
    title: str  # as a report shows it
    variant_name: str  # what its arms differ in, besides their model
    score_name: str  # what its headline figure counts
    row_type: type[RowT]
    chance: float | None = None  # the score of guessing, where that is one number
    # True where each variant has cases of its own, so that only its models can be ranked.
    ranks_variants_apart: bool = False

    def parse(self, stored: StoredRecord) -> Record[RowT]:
        """Return a record of this suite with its rows validated, and refuse any other."""
        return stored.require_suite(self.name).validate_rows(self.row_type)

    def check_resumable(self, record: Record[RowT]) -> None:
        """Refuse a record whose rows were made in a way that new rows cannot match."""
        return

    def arms(self, record: Record[RowT], cases: Path | None, options: Path | None) -> list[Arm]:
        """Score a record. The two files are for one that does not hold its own cases and menu."""

    def texts(self, record: Record[RowT]) -> Mapping[str, str]:
        """Return each case's text by its id, where the rows do not hold it but it can be found."""
        return {}

    def tables(self, arms: Sequence[Arm]) -> list[ResultTable]:
        """Return the tables that a report shows for these arms."""
        return [figures_table(arms, self.variant_name)]

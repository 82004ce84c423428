"""Selects the labelled rows of a table that an evaluation may rest on."""

import logging
from collections.abc import Sequence

from decidedly.errors import InputError
from decidedly.evals.records import check_case_count
from decidedly.evals.sampling import seeded_sample
from decidedly.tables.cases import (
    DRAWN_AT_RANDOM,
    DRAWN_COLUMN,
    LabelledCase,
    TextColumns,
    labelled_cases,
)
from decidedly.tables.table import Table
from decidedly.tasks.ask.question_set import Questions

_log = logging.getLogger(__name__)


def evaluation_cases(
    table: Table, texts: TextColumns, questions: Questions | None, limit: int | None
) -> dict[str, LabelledCase]:
    """Return at most `limit` of the labelled rows that were drawn at random, by their ids."""
    check_case_count(table.size, table.name, "rows")
    cases = _drawn_at_random(labelled_cases(table, texts, questions), table.name)
    return seeded_sample({case.id: case for case in cases}, limit, seed=0)


def _drawn_at_random(cases: Sequence[LabelledCase], source: str) -> list[LabelledCase]:
    """Leave out the rows that were chosen for being hard, which say nothing of the others."""
    kept = [case for case in cases if case.drawn_at_random]
    if not kept:
        raise InputError(
            f"{source} gives no estimate of accuracy, as {DRAWN_COLUMN} marks none of its labelled "
            f"rows as {DRAWN_AT_RANDOM}. Label some rows that were drawn at random, or delete that "
            "column to score these rows for their own sake."
        )
    if len(kept) < len(cases):
        _log.warning(
            "The figures rest on the %s of %s labelled rows that %s marks as %s, since rows that "
            "were chosen for being hard give no estimate of accuracy.",
            f"{len(kept):,}",
            f"{len(cases):,}",
            DRAWN_COLUMN,
            DRAWN_AT_RANDOM,
        )
    return kept

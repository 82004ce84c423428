"""Says which labelled rows were drawn at random. Only those give an estimate of accuracy.

A table's rows have one fixed, shuffled order, from which the page takes every other row that it
offers. However the user came to label them, the rows at the start of that order are a random sample
for as far as all of them have a label. So nothing needs to record why a row was labelled.
"""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from decidedly.tables.cases import DRAWN_AS_HARD, DRAWN_AT_RANDOM, DRAWN_COLUMN
from decidedly.tables.table import Table, name_key
from decidedly.web.table.labels import QuestionLabels

# One row may be passed over, and one more for every so many that are labelled.
_LABELS_PER_GAP = 20


@lru_cache(4)
def shuffled_rows(count: int) -> Sequence[int]:
    """Return the numbers below `count` in an order that is the same in every release."""
    return sorted(range(count), key=lambda row: hashlib.sha256(b"%d" % row).digest())


def drawn_marks(table: Table) -> dict[int, bool] | None:
    """Return whether each row that `decidedly_drawn` marks is random, if there is that column."""
    column = table.column(DRAWN_COLUMN)
    if column is None:
        return None
    marks = (name_key(str(row.values.get(column))) for row in table.rows())
    return {
        index: mark == DRAWN_AT_RANDOM
        for index, mark in enumerate(marks)
        if mark in (DRAWN_AT_RANDOM, DRAWN_AS_HARD)
    }


def random_labelled_rows(
    table: Table, labels: QuestionLabels, order: Iterable[int], known: Iterable[int]
) -> set[int]:
    """Return the labelled rows that count as random.

    `order` has the rows that can be asked, shuffled, and `known` those that were drawn elsewhere.
    """
    marks = drawn_marks(table)
    rows = set(known)
    if marks is None:
        rows.update(labels.own_cells)  # as `teach` takes a file that does not say
    else:
        rows.update(row for row, is_random in marks.items() if is_random)
    # If every row is marked, the table is itself a selection, and a sample of it proves nothing.
    if marks is None or len(marks) < table.size:
        rows.update(_labelled_start(order, labels.by_row))
    return rows & labels.by_row.keys()


def _labelled_start(order: Iterable[int], labelled: Collection[int]) -> list[int]:
    start: list[int] = []
    gaps = 0
    for row in order:
        if row in labelled:
            start.append(row)
            continue
        gaps += 1
        if gaps > 1 + len(start) // _LABELS_PER_GAP:
            break
    return start

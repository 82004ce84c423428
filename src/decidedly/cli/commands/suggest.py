"""`teach --suggest`: a table in, and its rows that are most worth labelling out."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from decidedly.cli.flags.tables import print_rows, texts_in
from decidedly.cli.output import terminal
from decidedly.cli.output.row_counter import RowCounter
from decidedly.errors import InputError
from decidedly.files.outputs import write_text
from decidedly.models.model import Model
from decidedly.running.budget import Budget
from decidedly.tables.output import TableOutput
from decidedly.tables.table import open_table
from decidedly.tasks.ask.answering import checked_state
from decidedly.tasks.ask.question_set import Questions
from decidedly.teaching.labels import Labelled
from decidedly.teaching.runs import suggest_rows
from decidedly.teaching.use import read_taught

if TYPE_CHECKING:
    from decidedly.teaching.taught import Taught


def write_suggestions(
    count: int,
    pool: Path,
    text_columns: list[str] | None,
    known: "Taught | Mapping[str, Labelled]",
    asked: Questions | None,
    model: Model,
    budget: Budget,
    output: Path | None,
) -> None:
    """Each row is as it was, with an empty column for each question's label."""
    if count < 1:
        raise InputError(f"--suggest must be at least 1, not {count}.")
    if output and output.is_file() and _is_taught_file(output):
        raise InputError(
            f"With --suggest, --output is for the rows, and {output} is a taught file."
        )
    with open_table(pool, text_columns or []) as table:
        texts, rows, states = texts_in(table, text_columns), [], []
        for row in table.rows():
            with suppress(InputError):  # blank, or too long to ask about
                states.append(checked_state(texts.of(row)))
                rows.append(row)
        names = asked or (known if isinstance(known, Mapping) else known.questions)
        added = [name for name in names if table.column(name) is None]
        lines = TableOutput(table, added, output, errors=False)
    with terminal.live_area() as live:
        chosen = asyncio.run(suggest_rows(states, count, known, model, budget, RowCounter(live)))
    text = lines.header() + "".join(lines.row(rows[place], {}) for place in chosen)
    if output:
        write_text(output, text)
    else:
        print_rows(text)
    fewer = "; the others are blank, repeated or labelled already" if len(chosen) < count else ""
    terminal.note(f"Suggested {len(chosen):,} of {table.size:,} rows{fewer}.")


def _is_taught_file(path: Path) -> bool:
    try:
        return read_taught(path) is not None
    except InputError:
        return False

"""`teach --suggest`, which writes the rows of a table that are most worth labelling."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from decidedly.cli.flags.tables import table_output, texts_in
from decidedly.cli.output import terminal
from decidedly.cli.output.row_counter import RowCounter
from decidedly.errors import InputError
from decidedly.models.model import Model
from decidedly.running.budget import Budget
from decidedly.tables.cases import DRAWN_COLUMN
from decidedly.tables.layout import Layout
from decidedly.tables.output import TableOutput
from decidedly.tables.reading import open_table
from decidedly.tasks.ask.answering import checked_state
from decidedly.tasks.ask.question_set import Questions
from decidedly.tasks.ask.tags import users_names
from decidedly.teaching.labels import Labelled
from decidedly.teaching.runs import suggest_rows
from decidedly.teaching.use import read_taught

if TYPE_CHECKING:
    from decidedly.teaching.taught import Taught


def write_suggestions(
    count: int,
    pool: Path,
    text_columns: list[str] | None,
    layout: Layout,
    labelled: Mapping[str, Labelled],
    taught: "Taught | None",
    asked: Questions | None,
    model: Model,
    budget: Budget,
    output: Path | None,
    overwrite: bool,
) -> None:
    """Write the suggested rows as they are, with how each was drawn and empty cells for labels."""
    if count < 1:
        raise InputError(f"--suggest must be at least 1, not {count}.")
    if output and output.is_file() and _is_taught_file(output):
        raise InputError(
            f"With --suggest, --output is for the rows, and {output} is a taught file."
        )
    with open_table(pool, text_columns or [], layout) as table:
        texts = texts_in(table, text_columns)
        rows = []
        states = []
        for row in table.rows():
            with suppress(InputError):  # blank, or too long to ask about
                states.append(checked_state(texts.of(row)))
                rows.append(row)
        questions = asked or {name: labels.question for name, labels in labelled.items()}
        if taught and not asked:
            questions = taught.questions
        label_columns = [name for name in users_names(questions) if table.column(name) is None]
        lines = TableOutput(
            table, [*label_columns, DRAWN_COLUMN], output, errors=False, in_place=False
        )
    with table_output(output, [pool], overwrite=overwrite) as new_file:
        with terminal.live_area() as live:
            progress = RowCounter(live)
            chosen = asyncio.run(
                suggest_rows(states, count, labelled, taught, model, budget, progress)
            )
        with new_file() as file, lines.writer(file) as write_row:
            for index, drawn in chosen:
                write_row(rows[index], {DRAWN_COLUMN: drawn})
    summary = f"Suggested {len(chosen):,} of {table.size:,} rows"
    if len(chosen) < count:
        summary += "; the others are blank, repeated or labelled already"
    terminal.note(f"{summary}.")


def _is_taught_file(path: Path) -> bool:
    try:
        return read_taught(path) is not None
    except InputError:
        return False

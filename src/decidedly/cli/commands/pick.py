"""Defines the pick command, for one text, a batch of them or a table."""

import asyncio
import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from pydantic import BaseModel, JsonValue, ValidationError
from rich.table import Column, Table

from decidedly.checks import check_spelling
from decidedly.cli.flags.groups import BudgetFlags, JsonFlag, ModelFlags, command, option
from decidedly.cli.flags.pick import FieldFlags, FieldOptions, described_fields
from decidedly.cli.flags.tables import TableFlags, TableRun
from decidedly.cli.output import terminal
from decidedly.cli.output.table_results import dry_run_of_one, note_reuse
from decidedly.errors import InputError, first_problem
from decidedly.files.documents import filled_lines, parse_json
from decidedly.models.resolving import ResolvedModel, resolve
from decidedly.running.budget import Budget
from decidedly.running.results import Picks, Spending
from decidedly.running.row_map import check_concurrency
from decidedly.running.single import run_pick
from decidedly.running.store import WorkStore
from decidedly.tables.jobs import Cells
from decidedly.tables.pick_batch import BatchRow, pick_batch, stored_batch_rows
from decidedly.tables.pick_job import pick_job
from decidedly.tasks.pick.job import PickJob

commands = typer.Typer()

MAX_BATCH_LINES = 100_000


class _Line(BaseModel):
    id: JsonValue = None
    text: str
    fields: list[str] | dict[str, str | None] | None = None


@command(commands, "Decide")
def pick(
    *,
    text: Annotated[str | None, typer.Argument(metavar="TEXT", show_default=False)] = None,
    asked: FieldFlags,
    batch: Annotated[
        Path | None,
        option("--batch", "FILE", 'JSON Lines of {"text", "fields", "id"}; - for stdin.'),
    ] = None,
    table: TableFlags,
    as_json: JsonFlag = False,
    model: ModelFlags,
    budget: BudgetFlags,
) -> None:
    """Copy the value of each field out of a text (- for stdin), or say that it is absent.

    Example: decidedly pick "Book a flight to New York on 3 May" --field destination --field date
    """
    if [text, batch, table.input].count(None) != 2:
        raise InputError("Give one of a TEXT, --input TABLE and --batch FILE.")
    if table.input:
        job = partial(pick_job, spec=asked.spec())
        reads = [asked.schema]
        table.fill(
            lambda _, texts: job(texts), model, resolve, budget, reads=reads, as_json=as_json
        )
    elif batch:
        table.check_unused("--fresh")
        check_concurrency(table.concurrency)
        asyncio.run(_pick_batch(_read_batch(batch, asked), resolve(model), budget, table))
    else:
        table.check_unused("--dry-run")
        single = PickJob(terminal.text_or_stdin(text or ""), asked.spec())
        if table.dry_run:
            dry_run_of_one(single.task, resolve(model), budget, as_json=as_json)
            return
        picks = asyncio.run(_pick_one(single, resolve(model), budget))
        if as_json:
            terminal.print_json(picks.model_dump(mode="json"))
        else:
            _print_table(picks)
        terminal.note(terminal.spending_line(picks))


async def _pick_one(job: PickJob, model: ResolvedModel, budget: Budget) -> Picks:
    async with terminal.loaded(model, budget) as runner:
        return await run_pick(job, runner)


def _read_batch(path: Path, asked: FieldOptions) -> list[BatchRow]:
    """Return the lines of a batch, all checked. A line without an id gets its number."""
    lines = filled_lines(terminal.read_input(path))
    if not 1 <= len(lines) <= MAX_BATCH_LINES:
        raise InputError(
            f"{path} has {len(lines):,} lines; a batch takes from 1 to {MAX_BATCH_LINES:,}."
        )
    rows = []
    for number, content in lines.items():
        entry = parse_json(content, path, number)
        try:
            check_spelling(entry if isinstance(entry, dict) else (), _Line.model_fields)
            line = _Line.model_validate(entry)
            own = described_fields(line.fields) if isinstance(line.fields, list) else line.fields
            job = PickJob(line.text, asked.spec(own))
        except (ValidationError, InputError) as error:
            problem = f"{first_problem(error)}." if isinstance(error, ValidationError) else error
            raise InputError(f"{path}, line {number}: ", problem) from error
        rows.append(BatchRow(number if line.id is None else line.id, job))
    return rows


async def _pick_batch(
    rows: Sequence[BatchRow], model: ResolvedModel, budget: Budget, table: TableRun
) -> None:
    """Print a line of JSON for each row. Each has a budget of its own, and a failure stops all."""

    def show(row: BatchRow, found: Cells, spent: Spending) -> None:
        terminal.print_line(json.dumps({"id": row.id, **spent.model_dump(mode="json"), **found}))
        terminal.note(terminal.spending_line(spent))

    with WorkStore.open() as store:
        stored = stored_batch_rows(store, model)
        if table.fresh:
            stored.ask_anew(lambda: rows)
        async with terminal.loaded(model, budget) as runner:
            await pick_batch(rows, runner, stored, table.concurrency, show)
    note_reuse(stored.reuse)


def _print_table(picks: Picks) -> None:
    spans = [
        (name, span) for name, field in picks.fields.items() for span in field.items or [field]
    ]
    # The words of a span are shown apart only if some value differs from them.
    shows_words = any(span.value != span.text for _, span in spans)
    headings = ["field", "value", "probability", "characters"]
    if shows_words:
        headings.insert(2, "from")
    columns = [Column(heading, overflow="fold") for heading in headings]
    table = Table(*columns, box=None, pad_edge=False)
    for name, span in spans:
        empty = "(unclear)" if span.text else "(missing)" if name in picks.missing else "(absent)"
        value = empty if span.value is None else str(span.value)
        place = "" if span.text is None else f"{span.start}-{span.end}"
        row = [name, value, f"{span.probability:.2f}", place]
        if shows_words:
            row.insert(2, span.text or "")
        table.add_row(*map(terminal.safe, row), style="dim" if span.value is None else None)
    terminal.out.print(table)
    for name, field in picks.fields.items():
        if field.reason:
            terminal.note(f"{name}: {field.reason}")

"""Defines the pick command, for one text, a batch of them or a table."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, NamedTuple

import typer
from pydantic import BaseModel, JsonValue, ValidationError
from rich.table import Column, Table

from decidedly.checks import check_spelling, quoted
from decidedly.cli.flags.groups import BudgetFlags, Group, JsonFlag, ModelFlags, command, option
from decidedly.cli.flags.tables import TableFlags, TableRun, note_reuse
from decidedly.cli.output import terminal
from decidedly.errors import DecidedlyError, InputError, first_problem
from decidedly.files.documents import filled_lines, parse_json, read_document
from decidedly.models.resolving import ResolvedModel, resolve
from decidedly.running.budget import Budget
from decidedly.running.results import Picks, Spending
from decidedly.running.resuming import model_settings
from decidedly.running.row_map import Pace, RowMap, check_concurrency
from decidedly.running.single import run_pick
from decidedly.running.store import WorkStore
from decidedly.running.stored_rows import StoredRows
from decidedly.tables.jobs import Cells, pick_job, pick_settings
from decidedly.tasks.pick.conventions import Conventions
from decidedly.tasks.pick.job import FieldsLike, PickJob, Wanted
from decidedly.tasks.pick.schema import fields_of

commands = typer.Typer()

MAX_BATCH_LINES = 100_000


class _Line(BaseModel):
    id: JsonValue = None
    text: str
    fields: list[str] | dict[str, str | None] | None = None


class _BatchRow(NamedTuple):
    id: JsonValue
    job: PickJob
    schema: object

    def subject(self) -> object:
        """Return all that the row's picks depend on, apart from the model."""
        return [self.job.text, pick_settings(self.job.wanted, self.schema)]


@dataclass(frozen=True)
class _FieldFlags:
    fields: Annotated[
        list[str] | None,
        option("--field", "NAME[=DESCRIPTION]", "A value to find. Repeat it for more."),
    ] = None
    schema: Annotated[
        Path | None, option("--schema", "FILE", "Typed fields, as a flat JSON Schema.")
    ] = None
    locale: Annotated[
        str | None, option("--locale", "NAME", "How 1,234 and 03/04 are read, such as en-GB.")
    ] = None
    today: Annotated[
        str | None, option("--today", "YYYY-MM-DD", "The day that 'next Friday' counts from.")
    ] = None
    share_spans: Annotated[
        bool, option("--share-spans", "", "Let one span serve several fields.")
    ] = False

    def wanted(self, own: FieldsLike | None = None) -> Wanted:
        """Return what is to be picked: the flags' fields, or a batch line's `own`."""
        conventions = Conventions.of(self.locale, self.today)
        given = Wanted.of(own) if own else self._shared
        return replace(given, conventions=conventions, share_spans=self.share_spans)

    @cached_property
    def schema_document(self) -> object:
        return None if self.schema is None else read_document(self.schema)

    @cached_property
    def _shared(self) -> Wanted:
        if self.schema is None:
            return Wanted.of(_described(self.fields or []))
        if self.fields:
            raise InputError("Give --field or --schema, not both.")
        return Wanted(fields_of(self.schema_document, str(self.schema)))


@command(commands, "Decide")
def pick(
    *,
    text: Annotated[str | None, typer.Argument(metavar="TEXT", show_default=False)] = None,
    asked: Annotated[_FieldFlags, Group(_FieldFlags)],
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
        job = partial(pick_job, wanted=asked.wanted(), schema=asked.schema_document)
        reads = [asked.schema]
        table.fill(
            lambda _, texts: job(texts), model, resolve, budget, reads=reads, as_json=as_json
        )
    elif batch:
        table.check_unused("--fresh")
        check_concurrency(table.concurrency)
        asyncio.run(_pick_batch(_read_batch(batch, asked), resolve(model), budget, table))
    else:
        table.check_unused()
        single = PickJob(terminal.text_or_stdin(text or ""), asked.wanted())
        picks = asyncio.run(_pick_one(single, resolve(model), budget))
        if as_json:
            terminal.print_json(picks.model_dump(mode="json"))
        else:
            _print_table(picks)
        terminal.note(terminal.spending_line(picks))


def _described(fields: list[str]) -> dict[str, str]:
    """Return the description of each field that is given as NAME or NAME=DESCRIPTION."""
    meanings: dict[str, str] = {}
    for name, _, meaning in (field.partition("=") for field in fields):
        if meanings.setdefault(name.strip(), meaning) != meaning:
            raise InputError(f"The field {quoted(name.strip())} is given twice.")
    return meanings


async def _pick_one(job: PickJob, model: ResolvedModel, budget: Budget) -> Picks:
    async with terminal.loaded(model, budget) as runner:
        return await run_pick(job, runner)


def _read_batch(path: Path, asked: _FieldFlags) -> list[_BatchRow]:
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
            own = _described(line.fields) if isinstance(line.fields, list) else line.fields
            job = PickJob(line.text, asked.wanted(own))
        except (ValidationError, InputError) as error:
            problem = f"{first_problem(error)}." if isinstance(error, ValidationError) else error
            raise InputError(f"{path}, line {number}: ", problem) from error
        schema = None if own else asked.schema_document
        rows.append(_BatchRow(number if line.id is None else line.id, job, schema))
    return rows


async def _pick_batch(
    rows: Sequence[_BatchRow], model: ResolvedModel, budget: Budget, table: TableRun
) -> None:
    """Print a line of JSON for each row. Each has a budget of its own, and a failure stops all."""
    spent_by_row: dict[int, Spending] = {}

    async def work(row: _BatchRow) -> Cells:
        picks = await run_pick(row.job, runner)
        spent_by_row[id(row)] = picks
        return picks.model_dump(mode="json", include={"model", "fields", "value", "missing"})

    def deliver(row: _BatchRow, found: Cells | DecidedlyError) -> None:
        if isinstance(found, DecidedlyError):
            found.args = (f"The batch stopped at id {row.id}: ", *found.args)
            raise found
        spent = spent_by_row.pop(id(row), None) or Spending(model=found["model"])
        terminal.print_line(json.dumps({"id": row.id, **spent.model_dump(mode="json"), **found}))
        terminal.note(terminal.spending_line(spent))

    pace = Pace.of(model, table.concurrency, timed=budget.max_seconds is not None)
    with WorkStore.open() as store:
        settings = {**model_settings(model), "batch": True}
        stored = StoredRows.of_run(store, settings, _BatchRow.subject)
        if table.fresh:
            stored.ask_anew(lambda: rows)
        async with terminal.loaded(model, budget) as runner:
            await RowMap(work, deliver, pace, stored).run(rows)
        stored.mark_finished()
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

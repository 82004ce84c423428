"""The pick command, for one text, a batch of them or a table."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated

import typer
from pydantic import BaseModel, JsonValue, ValidationError
from rich.table import Column, Table

from decidedly.checks import check_spelling, quoted
from decidedly.cli.flags.groups import BudgetFlags, Group, JsonFlag, ModelFlags, command, option
from decidedly.cli.flags.tables import TableFlags
from decidedly.cli.output import terminal
from decidedly.errors import DecidedlyError, InputError, first_problem
from decidedly.files.documents import filled_lines, parse_json, read_document
from decidedly.models.resolving import ResolvedModel, resolve
from decidedly.running.budget import Budget
from decidedly.running.results import Picks
from decidedly.running.row_map import Pace, RowMap, check_concurrency
from decidedly.running.single import run_pick
from decidedly.tables.jobs import pick_job
from decidedly.tasks.pick.conventions import Conventions
from decidedly.tasks.pick.job import FieldsLike, PickJob, Wanted
from decidedly.tasks.pick.schema import fields_of

commands = typer.Typer()

MAX_BATCH_LINES = 100_000


class _Line(BaseModel):
    id: JsonValue = None
    text: str
    fields: list[str] | dict[str, str | None] | None = None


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
        """A batch's line may bring its `own` fields."""
        conventions = Conventions.of(self.locale, self.today)
        given = Wanted.of(own) if own else self._shared
        return replace(given, conventions=conventions, share_spans=self.share_spans)

    @cached_property
    def _shared(self) -> Wanted:
        if self.schema is None:
            return Wanted.of(_described(self.fields or []))
        if self.fields:
            raise InputError("Give --field or --schema, not both.")
        return Wanted(fields_of(read_document(self.schema), str(self.schema)))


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
    """Copy the value of each field out of a text, exactly, or say that it is absent.

    Example: decidedly pick "Book a flight to New York on 3 May" --field destination --field date
    """
    if [text, batch, table.input].count(None) != 2:
        raise InputError("Give one of a TEXT, --input TABLE and --batch FILE.")
    if table.input:
        job = partial(pick_job, wanted=asked.wanted())
        reads = [asked.schema]
        table.fill(
            lambda _, texts: job(texts), model, resolve, budget, reads=reads, as_json=as_json
        )
        return
    table.check_unused()
    check_concurrency(table.concurrency)
    jobs = _read_batch(batch, asked) if batch else [(None, PickJob(text or "", asked.wanted()))]
    show = _print_json_line if batch else _print_json if as_json else _print_table
    asyncio.run(_pick_all(jobs, resolve(model), budget, table.concurrency, show))


def _described(fields: list[str]) -> dict[str, str]:
    meanings: dict[str, str] = {}
    for name, _, meaning in (it.partition("=") for it in fields):
        if meanings.setdefault(name.strip(), meaning) != meaning:
            raise InputError(f"The field {quoted(name.strip())} is given twice.")
    return meanings


def _read_batch(path: Path, asked: _FieldFlags) -> list[tuple[JsonValue, PickJob]]:
    lines = filled_lines(terminal.read_input(path))
    if not 1 <= len(lines) <= MAX_BATCH_LINES:
        raise InputError(
            f"{path} has {len(lines):,} lines; a batch takes from 1 to {MAX_BATCH_LINES:,}."
        )
    jobs: list[tuple[JsonValue, PickJob]] = []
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
        jobs.append((number if line.id is None else line.id, job))
    return jobs


async def _pick_all(
    jobs: Sequence[tuple[JsonValue, PickJob]],
    model: ResolvedModel,
    budget: Budget,
    concurrency: int | None,
    show: Callable[[JsonValue, Picks], None],
) -> None:
    def deliver(line: tuple[JsonValue, PickJob], picks: Picks | DecidedlyError) -> None:
        label = line[0]
        if isinstance(picks, DecidedlyError):
            if label is not None:
                picks.args = (f"The batch stopped at id {label}: ", *picks.args)
            raise picks
        show(label, picks)
        terminal.note(terminal.spending_line(picks))

    pace = replace(Pace.of(model, concurrency, timed=budget.max_seconds is not None), patience=1)
    async with terminal.loaded(model, budget) as runner:
        await RowMap(lambda line: run_pick(line[1], runner), deliver, pace).run(jobs)


def _print_json(_: JsonValue, picks: Picks) -> None:
    terminal.print_json(picks.model_dump(mode="json"))


def _print_json_line(label: JsonValue, picks: Picks) -> None:
    terminal.print_line(json.dumps({"id": label, **picks.model_dump(mode="json")}))


def _print_table(_: JsonValue, picks: Picks) -> None:
    each = [(name, it) for name, field in picks.fields.items() for it in field.items or [field]]
    typed = any(it.value != it.text for _, it in each)
    headings = ["field", "value", *["from"] * typed, "probability", "characters"]
    table = Table(*(Column(it, overflow="fold") for it in headings), box=None, pad_edge=False)
    for name, it in each:
        empty = "(unclear)" if it.text else "(missing)" if name in picks.missing else "(absent)"
        value = empty if it.value is None else str(it.value)
        place = "" if it.text is None else f"{it.start}-{it.end}"
        row = (name, value, *[it.text or ""] * typed, f"{it.probability:.2f}", place)
        table.add_row(*map(terminal.safe, row), style="dim" if it.value is None else None)
    terminal.out.print(table)
    for name, field in picks.fields.items():
        if field.reason:
            terminal.note(f"{name}: {field.reason}")

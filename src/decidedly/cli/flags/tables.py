"""What ask, pick and choose share over a table: flags, progress, and how the run ended."""

import asyncio
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeAlias

import typer

from decidedly.cli.flags.groups import Group, option
from decidedly.cli.output import terminal
from decidedly.cli.output.row_counter import RowCounter
from decidedly.errors import DecidedlyError, InputError
from decidedly.files.outputs import check_outputs, encoded
from decidedly.models.model import Model
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import quietly
from decidedly.running.budget import DEFAULT_TABLE_COST_USD, Budget
from decidedly.running.results import Spending
from decidedly.tables.cases import TextColumns
from decidedly.tables.delimited import plain
from decidedly.tables.filling import Destination, TableFiller
from decidedly.tables.jobs import TableJob
from decidedly.tables.table import TEXT, Table, open_table

_PANEL = "Table"
_COLUMN_HELP = "Where the text is, if not in `text`. Repeated, the columns form an object."

TextColumnFlag: TypeAlias = Annotated[
    list[str] | None, option("--text-column", "NAME", _COLUMN_HELP, _PANEL)
]


@dataclass(frozen=True)
class TableRun:
    input: Annotated[
        Path | None, option("--input", "TABLE", "CSV, TSV or JSON Lines; - for stdin.", _PANEL)
    ] = None
    output: Annotated[
        Path | None, option("--output", "TABLE", "With answers added; stdout by default.", _PANEL)
    ] = None
    text_columns: TextColumnFlag = None
    resume: Annotated[bool, option("--resume", "", "Continue --output.", _PANEL)] = False
    dry_run: Annotated[
        bool, option("--dry-run", "", "Count rows, requests and cost; send nothing.", _PANEL)
    ] = False
    concurrency: Annotated[
        int | None, option("--concurrency", "N", "Rows at once; 8 on a server, 16 locally.", _PANEL)
    ] = None

    def check_unused(self, *, but_dry_run: bool = False) -> None:
        given = {"--output": self.output, "--text-column": self.text_columns}
        for flag, value in {**given, "--resume": self.resume, "--dry-run": self.dry_run}.items():
            if value and not (but_dry_run and flag == "--dry-run"):
                raise InputError(f"{flag} goes with --input TABLE.")

    def fill(
        self,
        job_for: Callable[[Table, TextColumns], TableJob],
        model: Model,
        checked: Callable[[Model], ResolvedModel],
        budget: Budget,
        *,
        reads: Sequence[Path | None] = (),
        as_json: bool = False,
    ) -> None:
        """`checked` gives the model to use, or its default. `reads` are its other files."""
        assert self.input is not None
        output = None if str(self.output) == "-" else self.output
        check_outputs([output], [self.input, *reads])
        to = Destination(output, print_rows, self.resume, self.concurrency)
        model = checked(to.resumed_model(model))
        with open_table(self.input, self.text_columns or []) as table:
            job = job_for(table, texts_in(table, self.text_columns))
            filling = TableFiller(table, job, model, to)
            if self.dry_run:
                spent = asyncio.run(filling.dry_run())
                print_dry_run(spent, table.size, filling.failed, model, budget, as_json=as_json)
                return
            spent = _watched(filling, table, to, budget)
        if as_json and output:
            terminal.print_json({"rows": table.size, "failed": filling.failed, **vars(spent)})
        terminal.note(f"{_rows(table.size)} · {terminal.spending_line(spent)}")
        if filling.failed:
            terminal.warn(
                f"{filling.failed:,} of {_rows(table.size)} got no answer, and decidedly_error "
                f"says why. The first is {filling.first_failure}"
            )
            raise typer.Exit(terminal.EXIT_FAILED)


TableFlags: TypeAlias = Annotated[TableRun, Group(TableRun)]


def texts_in(table: Table, named: list[str] | None) -> TextColumns:
    """Says what was inferred, since a list with no header would lose its first line to one."""
    texts = TextColumns(table, named or [])
    if table.dialect and table.dialect.header_row > 1:
        terminal.note(f"The header of {table.name} is taken to be row {table.dialect.header_row}.")
    elif table.dialect and not named and plain(texts.columns[0]) != TEXT:
        terminal.note(f"The first row of {table.name} is taken to be its header.")
    return texts


def _watched(filling: TableFiller, table: Table, to: Destination, budget: Budget) -> Spending:
    def how_to_go_on() -> str:
        kept = f"{filling.done:,} of {_rows(table.size)} are"
        if to.file:
            return f"{kept} in {to.file}; repeat the command with --resume to go on."
        return f"{kept} done. With --output FILE, --resume could go on from here."

    # Rows that go to the terminal are their own progress, and a bar would be drawn over them.
    shows_rows = to.output is None and sys.stdout.isatty()
    try:
        with nullcontext() if shows_rows else terminal.live_area() as live:
            loading = terminal.loading_progress(live)
            return asyncio.run(filling.run(budget, loading, RowCounter(live) if live else quietly))
    except KeyboardInterrupt:
        terminal.warn(f"Interrupted. {how_to_go_on()}")
        raise
    except DecidedlyError as error:
        if filling.done > filling.failed:
            error.args = (*error.args, f" {how_to_go_on()}")
        raise


def print_dry_run(
    spent: Spending, rows: int, failed: int, model: Model, budget: Budget, *, as_json: bool
) -> None:
    if as_json:
        figures = spent.model_dump(include={"requests", "modelled_tokens", "cost_usd"})
        terminal.print_json({"model": model.name, "rows": rows, "failed": failed, **figures})
    else:
        unusable = f" ({failed:,} blank or too long)" if failed else ""
        terminal.print_line(
            f"{_rows(rows)}{unusable} · {spent.requests:,} request{'s' * (spent.requests != 1)} · "
            f"{spent.modelled_tokens:,} modelled tokens · ${spent.cost_usd:.4f} modelled"
            + (" if hosted" if model.back_end.local else "")
        )
    cap = DEFAULT_TABLE_COST_USD if budget.max_cost is None else budget.max_cost
    if spent.cost_usd > cap and not (model.back_end.local and budget.max_cost is None):
        terminal.warn(f"That is over the cap of ${cap:g}; raise it with --max-cost.")
    terminal.note(f"Nothing was sent to {model.name}.")


def _rows(count: int) -> str:
    return f"{count:,} row{'s' * (count != 1)}"


def print_rows(text: str) -> None:
    if sys.stdout.isatty():
        text = terminal.safe(text.replace("\r\n", "\n").removeprefix("\ufeff"))
    sys.stdout.buffer.write(encoded(text))  # UTF-8, with the table's own line ends
    sys.stdout.buffer.flush()

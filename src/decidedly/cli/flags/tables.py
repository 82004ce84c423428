"""Holds what commands share over a table: its flags, its progress, and how its run ended."""

import asyncio
import io
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, BinaryIO, TypeAlias

import typer

from decidedly.cli.flags.groups import Group, option
from decidedly.cli.flags.layout import LayoutFlags
from decidedly.cli.output import terminal
from decidedly.cli.output.row_counter import RowCounter
from decidedly.cli.output.table_results import note_answers, note_reuse, print_dry_run, run_json
from decidedly.cli.output.terminal import counted
from decidedly.errors import DecidedlyError, InputError, Setting, worded
from decidedly.files.outputs import check_outputs, encoded, is_stream, writing
from decidedly.flag_names import as_flag
from decidedly.models.model import Model
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import quietly
from decidedly.running.budget import Budget
from decidedly.running.results import Spending
from decidedly.running.store import WorkStore
from decidedly.tables.cases import TextColumns
from decidedly.tables.damaged_rows import refusing_damaged_rows
from decidedly.tables.fill_options import FillOptions
from decidedly.tables.filling import TableFiller
from decidedly.tables.jobs import TableJob
from decidedly.tables.layout import Layout
from decidedly.tables.output_file import OutputFile
from decidedly.tables.reading import open_table
from decidedly.tables.table import Table
from decidedly.tables.truncating import with_truncation

_PANEL = "Table"
_COLUMN_HELP = "Where the text is, if not in `text`. Repeated, the columns form an object."

TextColumnFlag: TypeAlias = Annotated[
    list[str] | None, option("--text-column", "NAME", _COLUMN_HELP, _PANEL)
]
OverwriteFlag: TypeAlias = Annotated[
    bool, option("--overwrite", "", "Replace --output even if it holds your own work.", _PANEL)
]


@dataclass(frozen=True)
class TableRun:
    """These flags send a command over the rows of a table, in place of a single text."""

    input: Annotated[
        Path | None,
        option("--input", "TABLE", "CSV, Excel, Parquet or JSON; - for stdin.", _PANEL),
    ] = None
    output: Annotated[
        Path | None, option("--output", "TABLE", "With answers added; stdout by default.", _PANEL)
    ] = None
    text_columns: TextColumnFlag = None
    layout: LayoutFlags = field(default_factory=Layout)
    resume: Annotated[
        bool, option("--resume", "", "Continue the last run on --output, with its model.", _PANEL)
    ] = False
    fresh: Annotated[
        bool, option("--fresh", "", "Ask anew, also where an answer is stored.", _PANEL)
    ] = False
    overwrite: OverwriteFlag = False
    truncate: Annotated[
        bool, option("--truncate", "", "Read the start and end of a text that is too long.", _PANEL)
    ] = False
    dry_run: Annotated[
        bool, option("--dry-run", "", "Estimate time and cost; send nothing.", _PANEL)
    ] = False
    concurrency: Annotated[
        int | None, option("--concurrency", "N", "Rows at once; 8 on a server, 16 locally.", _PANEL)
    ] = None

    def check_unused(self, *allowed: str) -> None:
        """Refuse the flags that mean nothing without a table, apart from those `allowed`."""
        given = {
            "--output": self.output,
            "--text-column": self.text_columns,
            "--resume": self.resume,
            "--fresh": self.fresh,
            "--overwrite": self.overwrite,
            "--truncate": self.truncate,
            "--dry-run": self.dry_run,
        }
        given |= {as_flag(Setting(name)): value for name, value in vars(self.layout).items()}
        for flag, value in given.items():
            if value and flag not in allowed:
                raise InputError(f"{flag} goes with --input TABLE.")

    def fill(
        self,
        job_for: Callable[[Table, TextColumns], TableJob],
        given_model: Model,
        resolve: Callable[[Model], ResolvedModel],
        budget: Budget,
        *,
        reads: Sequence[Path | None] = (),
        as_json: bool = False,
        adapt: Callable[[TableJob, Table, ResolvedModel], TableJob] | None = None,
    ) -> None:
        """Run a job over the input, and say how it went. `reads` are the command's other files.

        `adapt` may change the job once the model is known.
        """
        assert self.input is not None
        options = self._options(reads)
        with (
            WorkStore.open() as store,
            open_table(self.input, self.text_columns or [], self.layout) as table,
        ):
            model = resolve(options.resumed_model(store, given_model))
            texts = texts_in(table, self.text_columns)
            job = refusing_damaged_rows(job_for(table, texts), table)
            if adapt:
                job = adapt(job, table, model)
            if self.truncate:
                job = with_truncation(job)
            filler = TableFiller(store, table, job, model, options)
            if self.dry_run:
                with terminal.live_area() as live:
                    estimate = asyncio.run(filler.dry_run(terminal.loading_progress(live)))
                print_dry_run(estimate, filler.rows, model, budget, as_json=as_json)
                note_reuse(filler.reuse)
                return
            spent = _run_with_progress(filler, table, options, budget)
        if as_json and options.output:
            terminal.print_json(run_json(filler.rows, filler.answers, filler.reuse, spent))
        note_answers(filler.answers)
        note_reuse(filler.reuse)
        terminal.note(f"{counted(table.size, 'row')} · {terminal.spending_line(spent)}")
        if filler.rows.failed:
            terminal.warn(
                f"{filler.rows.failed:,} of {counted(table.size, 'row')} got no answer, and "
                f"decidedly_error says why. The first is {filler.rows.first_failure}"
            )
            raise typer.Exit(terminal.EXIT_FAILED)

    def _options(self, reads: Sequence[Path | None]) -> FillOptions:
        output = None if str(self.output) == "-" else self.output
        check_outputs([output], reads if self.overwrite else [self.input, *reads])
        return FillOptions(
            output,
            print_rows,
            sources=(self.input,),
            resume=self.resume,
            fresh=self.fresh,
            overwrite=self.overwrite,
            concurrency=self.concurrency,
            naming=as_flag,
        )


TableFlags: TypeAlias = Annotated[TableRun, Group(TableRun)]


def texts_in(table: Table, named: list[str] | None) -> TextColumns:
    """Return a table's text columns, and show the notes on how its file was read."""
    texts = TextColumns(table, named or [])
    for note in table.notes:
        terminal.note(worded(note, as_flag))
    return texts


def _run_with_progress(
    filler: TableFiller, table: Table, options: FillOptions, budget: Budget
) -> Spending:
    # Rows that go to the terminal are their own progress, and a bar would be drawn over them.
    shows_rows = options.output is None and sys.stdout.isatty()
    try:
        with nullcontext() if shows_rows else terminal.live_area() as live:
            loading = terminal.loading_progress(live)
            progress = RowCounter(live, filler.seconds_left) if live else quietly
            return asyncio.run(filler.run(budget, loading, progress))
    except KeyboardInterrupt:
        terminal.warn(f"Interrupted. {_how_to_go_on(filler, table, options)}")
        raise
    except DecidedlyError as error:
        if filler.rows.answered:
            error.args = (*error.args, f" {_how_to_go_on(filler, table, options)}")
        raise


def _how_to_go_on(filler: TableFiller, table: Table, options: FillOptions) -> str:
    total = counted(table.size, "row")
    if filler.saved_rows is None:
        kept = f"The answers to {filler.rows.answered:,} of {total} are stored"
        if options.file:
            kept += f", and {options.file} is as it was"
    else:
        kept = f"{filler.saved_rows:,} of {total} are in {options.file}"
    if options.fresh:
        return f"{kept}. Repeat the command without --fresh to go on."
    if options.file:
        return f"{kept}. The same command, or --resume, goes on from there."
    return f"{kept}. The same command goes on from there."


@contextmanager
def table_output(
    output: Path | None, sources: Sequence[Path | None], *, overwrite: bool
) -> Iterator[Callable[[], AbstractContextManager[BinaryIO]]]:
    """Protect an output for the block, and yield a function that opens it to be written once.

    With no output, the table goes to stdout.
    """

    @contextmanager
    def open_stream() -> Iterator[BinaryIO]:
        buffer = io.BytesIO()
        yield buffer
        if output:
            with writing(output):
                output.write_bytes(buffer.getvalue())
        else:
            print_rows(buffer.getvalue())

    if output is None or is_stream(output):
        yield open_stream
        return
    with (
        WorkStore.open() as store,
        OutputFile(store, output, sources, overwrite=overwrite).held() as file,
    ):
        yield file.replacing


def print_rows(content: bytes) -> None:
    """Write part of a table to stdout."""
    if sys.stdout.isatty():
        content = encoded(terminal.safe(content.decode("utf-8-sig").replace("\r\n", "\n")))
    sys.stdout.buffer.write(content)  # UTF-8, with the table's own line ends
    sys.stdout.buffer.flush()

"""What the `eval` commands share: flags for records and gates, progress, and the exit status."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

from decidedly.cli.flags.groups import Group, JsonFlag, option
from decidedly.cli.output import terminal
from decidedly.cli.output.row_counter import RowCounter
from decidedly.errors import InputError, ModelError
from decidedly.evals.arms import Arm
from decidedly.evals.gates import Gate, junit_xml
from decidedly.evals.recording import RunOptions, record_to_resume
from decidedly.evals.records import RECORD_FORMAT, Record, RowT, StoredRecord, read_record
from decidedly.evals.suites.catalogue import arms_of
from decidedly.evals.suites.suite import Suite
from decidedly.files.outputs import check_outputs, check_replaceable, write_text
from decidedly.flag_names import as_flag
from decidedly.models.resolving import names_in
from decidedly.running.budget import LimitError


@dataclass(frozen=True)
class Harness:
    """The flags that every suite takes, and the steps of a command that depend on them."""

    input: Annotated[
        Path | None, option("--input", "RECORD", "Score a record; ask no model.", "Record")
    ] = None
    output: Annotated[
        Path | None, option("--output", "FILE", "Write the record as the run goes.", "Record")
    ] = None
    resume: Annotated[
        bool, option("--resume", "", "Continue the record in --output.", "Record")
    ] = False
    concurrency: Annotated[
        int | None,
        option("--concurrency", "N", "Cases at once; 8 on a server, 16 locally.", "Record"),
    ] = None
    baseline: Annotated[
        Path | None, option("--baseline", "RECORD", "Exit 1 if worse than this record.", "Gates")
    ] = None
    junit: Annotated[
        Path | None, option("--junit", "FILE", "Write cases and gates as JUnit XML.", "Gates")
    ] = None
    as_json: JsonFlag = False
    _sources: list[Path | None] = field(default_factory=list, init=False)

    def check_files(self, *inputs: Path | None) -> None:
        """Refuse outputs that cannot be written, or that would replace one of the inputs.

        Whatever the command then writes is made no more open than those inputs.
        """
        self._sources.extend([self.input, *inputs])
        if self.input and (self.output or self.resume):
            raise InputError("--input scores a finished record; leave out --output and --resume.")
        check_outputs([self.output, self.junit], [self.input, self.baseline, *inputs])
        if not self.resume:
            check_replaceable(self.output, RECORD_FORMAT)

    def read_input(self, suite: Suite[RowT]) -> Record[RowT] | None:
        """Return the record that `--input` names, if it was given."""
        return suite.parse(read_record(self.input)) if self.input else None

    def read_resumed(self, suite: Suite[RowT]) -> StoredRecord | None:
        """Return the record that this run continues, if there is one."""
        if self.resume and self.output and (record := record_to_resume(self.output)):
            return record.require_suite(suite.name)
        return None

    def read_baseline(self, suite: Suite[RowT]) -> Record[RowT] | None:
        """Return the record that `--baseline` names, if it was given."""
        return suite.parse(read_record(self.baseline)) if self.baseline else None

    def baseline_arms(self, suite: Suite[RowT]) -> list[Arm]:
        """Score the record that `--baseline` names. Without one there are no arms."""
        if self.baseline is None:
            return []
        return arms_of(read_record(self.baseline).require_suite(suite.name))

    def model_names(
        self, suite: Suite[RowT], given: Sequence[str | None] | None
    ) -> list[str | None]:
        """Return the names of the models to run, where None stands for the default model.

        With no `--model`, a resumed run keeps its own, whatever the default has become.
        """
        named: list[str | None] = [name for name in given or [] if name is not None]
        if not named and (earlier := self.read_resumed(suite)):
            named = [*names_in(earlier.model)]
        return named or [None]

    def run(
        self, record: Callable[[RunOptions], Coroutine[Any, Any, Record[RowT]]]
    ) -> Record[RowT]:
        """Have `record` run a suite while its progress is shown, and return what it recorded."""
        started = time.monotonic()
        with terminal.live_area() as live:
            options = RunOptions(
                self.output,
                self.resume,
                self.concurrency,
                RowCounter(live),
                terminal.note,
                as_flag,
                self._sources,
            )
            try:
                recorded = asyncio.run(record(options))
            except KeyboardInterrupt:
                if self.output and self.output.exists():
                    terminal.warn(f"Interrupted. Add --resume to continue {self.output}.")
                raise
            except LimitError as error:
                if self.output and self.output.exists():
                    error.args = (*error.args, f" Add --resume to continue {self.output}.")
                raise
        rows = recorded.rows
        if not all(row.failed for row in rows):
            versions = ", ".join(sorted({row.answered_by for row in rows if row.answered_by}))
            model = f"{recorded.model} ({versions})" if versions else recorded.model
            seconds = time.monotonic() - started
            terminal.note(f"{model} · {len(rows):,} rows · {seconds:.1f} s")
        return recorded

    def conclude(self, record: Record[RowT], arms: Sequence[Arm], gates: Sequence[Gate]) -> None:
        """Write the JUnit file, and exit with 1 if a gate was missed or no call succeeded."""
        if self.junit:
            write_text(self.junit, junit_xml(arms, gates, as_flag), self._sources)
        failures = [row.error for row in record.rows if row.failed]
        if failures and not self.input:
            if len(failures) == len(record.rows):
                raise ModelError(f"Every call failed: {failures[0]}")
            terminal.warn(f"{len(failures)} of {len(record.rows)} calls failed: {failures[0]}")
        missed = [gate for gate in gates if not gate.met]
        for gate in missed:
            terminal.warn(f"Gate missed, {as_flag(gate.setting)}: {gate.detail}.")
        raise typer.Exit(terminal.EXIT_FAILED if missed else 0)


HarnessFlags: TypeAlias = Annotated[Harness, Group(Harness)]
CasesFlag: TypeAlias = Annotated[
    Path | None, option("--cases", "FILE", "Cases: a list of {id, group, intent, expect}.")
]
OptionsFlag: TypeAlias = Annotated[
    Path | None, option("--options", "FILE", "The menu that the cases are about.")
]
LimitFlag: TypeAlias = Annotated[int | None, option("--limit", "N", "Take a seeded sample of N.")]

"""What the `eval` commands share: flags for records and gates, progress, and the verdict."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

from decidedly.cli.flags.groups import Group, JsonFlag, option
from decidedly.cli.output import terminal
from decidedly.cli.output.row_counter import RowCounter
from decidedly.errors import InputError, ModelError
from decidedly.evals.arms import Arm
from decidedly.evals.gates import Gate, junit
from decidedly.evals.recording import Plan
from decidedly.evals.records import R, Record, StoredRecord, read_record
from decidedly.evals.suites.catalogue import arms_of
from decidedly.evals.suites.suite import Suite
from decidedly.files.outputs import check_outputs, write_text
from decidedly.models.resolving import names_in
from decidedly.running.budget import LimitError


@dataclass(frozen=True)
class Harness:
    """The flags that every suite takes."""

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

    def check(self, *inputs: Path | None) -> None:
        if self.input and (self.output or self.resume):
            raise InputError("--input scores a finished record; leave out --output and --resume.")
        check_outputs([self.output, self.junit], [self.input, self.baseline, *inputs])

    def read_input(self, suite: Suite[R]) -> Record[R] | None:
        return suite.typed(read_record(self.input)) if self.input else None

    def resumed(self, suite: Suite[R]) -> StoredRecord | None:
        """The record that this run continues."""
        if self.resume and self.output and self.output.is_file():
            return read_record(self.output).of_suite(suite.name)
        return None

    def model_names(self, suite: Suite[R], given: Sequence[str | None] | None) -> list[str | None]:
        """With no --model, a resumed run keeps its own, whatever the default has become."""
        named = [name for name in given or () if name is not None]
        earlier = None if named else self.resumed(suite)
        return [*(names_in(earlier.model) if earlier else named)] or [None]

    def baseline_arms(self, suite: Suite[R]) -> list[Arm]:
        return arms_of(read_record(self.baseline).of_suite(suite.name)) if self.baseline else []

    def read_baseline(self, suite: Suite[R]) -> Record[R] | None:
        return suite.typed(read_record(self.baseline)) if self.baseline else None

    def record(self, run: Callable[[Plan], Coroutine[Any, Any, Record[R]]]) -> Record[R]:
        started = time.monotonic()
        with terminal.live_area() as live:
            plan = Plan(self.output, self.resume, self.concurrency, RowCounter(live), terminal.note)
            try:
                record = asyncio.run(run(plan))
            except KeyboardInterrupt:
                if self.output and self.output.exists():
                    terminal.warn(f"Interrupted. Add --resume to continue {self.output}.")
                raise
            except LimitError as error:
                if self.output and self.output.exists():
                    error.args = (*error.args, f" Add --resume to continue {self.output}.")
                raise
        rows = record.rows
        if not all(row.failed for row in rows):
            versions = ", ".join(sorted({row.answered_by for row in rows if row.answered_by}))
            model = f"{record.model} ({versions})" if versions else record.model
            seconds = time.monotonic() - started
            terminal.note(f"{model} · {len(rows):,} rows · {seconds:.1f} s")
        return record

    def conclude(self, record: Record[R], arms: Sequence[Arm], gates: Sequence[Gate]) -> None:
        """Write the JUnit file, and exit with 1 if a gate was missed or no call succeeded."""
        if self.junit:
            write_text(self.junit, junit(arms, gates))
        failures = [] if self.input else [row.error for row in record.rows if row.failed]
        if failures and len(failures) == len(record.rows):
            raise ModelError(f"Every call failed: {failures[0]}")
        if failures:
            terminal.warn(f"{len(failures)} of {len(record.rows)} calls failed: {failures[0]}")
        for gate in gates:
            if not gate.met:
                terminal.warn(f"Gate missed, {gate.name}: {gate.detail}.")
        raise typer.Exit(0 if all(gate.met for gate in gates) else terminal.EXIT_FAILED)


HarnessFlags: TypeAlias = Annotated[Harness, Group(Harness)]
CasesFlag: TypeAlias = Annotated[
    Path | None, option("--cases", "FILE", "Cases: a list of {id, group, intent, expect}.")
]
OptionsFlag: TypeAlias = Annotated[
    Path | None, option("--options", "FILE", "The menu that the cases are about.")
]
LimitFlag: TypeAlias = Annotated[int | None, option("--limit", "N", "Take a seeded sample of N.")]

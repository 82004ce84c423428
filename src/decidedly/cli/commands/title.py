"""The title command, for one text or a table."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from decidedly.cli.commands.compose import (
    LanguageFlag,
    MaxCharsFlag,
    MaxWordsFlag,
    SeedFlag,
    SetFlag,
    VerboseFlag,
    chosen_settings,
)
from decidedly.cli.flags.groups import BudgetFlags, JsonFlag, ModelFlags, command, option
from decidedly.cli.flags.tables import TableFlags
from decidedly.cli.output import terminal
from decidedly.cli.output.replies import compose_and_show
from decidedly.errors import InputError
from decidedly.files.outputs import check_outputs
from decidedly.models.resolving import resolve
from decidedly.tables.jobs import title_job
from decidedly.tasks.compose.job import CompositionJob

commands = typer.Typer()


@command(commands, "Compose")
def title(
    *,
    text: Annotated[str | None, typer.Argument(metavar="TEXT", show_default=False)] = None,
    max_words: MaxWordsFlag = None,
    max_chars: MaxCharsFlag = None,
    language: LanguageFlag = None,
    seed: SeedFlag = 0,
    changes: SetFlag = None,
    trace: Annotated[
        Path | None, option("--trace", "FILE", "Record the run, for `replay`.")
    ] = None,
    verbose: VerboseFlag = False,
    table: TableFlags,
    as_json: JsonFlag = False,
    model: ModelFlags,
    budget: BudgetFlags,
) -> None:
    """Give a text, or each row of a table, a specific title. The text may come from a pipe.

    Example: decidedly title "I was charged twice in March. Please refund one." --max-words 6
    """
    flags = {"max_words": max_words, "max_chars": max_chars, "language": language}
    settings = chosen_settings(changes, flags)
    if table.input:
        if text is not None or trace:
            raise InputError("A TEXT and --trace do not go with --input TABLE.")
        table.fill(
            lambda _, texts: title_job(texts, settings, seed),
            model,
            resolve,
            budget,
            as_json=as_json,
        )
        return
    table.check_unused()
    check_outputs([trace], [])
    if text is None and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("Give a TEXT, or --input TABLE.")
    if text is None or text == "-":
        text = terminal.read_input(Path("-"))
    job = CompositionJob.of("title", text, settings, seed=seed)
    result = compose_and_show(job, model, budget, trace, verbose=verbose, as_json=as_json)
    raise typer.Exit(0 if result.complete else terminal.EXIT_LIMIT)

"""Defines the choose command, for one intent or a table."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from decidedly.cli.flags.groups import BudgetFlags, JsonFlag, ModelFlags, command, option
from decidedly.cli.flags.tables import TableFlags
from decidedly.cli.flags.taught import TaughtFlag
from decidedly.cli.output import terminal
from decidedly.cli.output.printed_tables import print_table
from decidedly.errors import InputError
from decidedly.names import name_of
from decidedly.running.choosing import choose_from
from decidedly.running.results import Selection
from decidedly.running.task_files import read_menu
from decidedly.tables.jobs import choose_job
from decidedly.tasks.choose.decision import whole_questions
from decidedly.teaching.use import read_taught, resolve_judge

commands = typer.Typer()


@command(commands, "Decide")
def choose(
    *,
    intent: Annotated[str | None, typer.Argument(metavar="INTENT", show_default=False)] = None,
    options: Annotated[
        Path, option("--options", "FILE", "Each field with its values, in JSON or YAML.")
    ],
    no_cache: Annotated[
        bool, option("--no-cache", "", "Ask the model even if it was asked in the last hour.")
    ] = False,
    table: TableFlags,
    model: ModelFlags,
    taught_file: TaughtFlag = None,
    budget: BudgetFlags,
    as_json: JsonFlag = False,
) -> None:
    """Turn what someone wants (- for stdin) into the settings that a menu offers.

    Besides the usual models, --model takes embed, chat:NAME and hf:NAME.

    Example: decidedly choose "Slow, with rain" --options menu.yaml
    """
    if (intent is None) == (table.input is None):
        raise InputError("Give either an INTENT or --input TABLE.")
    menu = read_menu(options)
    judge = partial(resolve_judge, asked=whole_questions(menu), taught=read_taught(taught_file))
    if intent is None:
        table.fill(
            lambda _, texts: choose_job(texts, menu),
            model,
            judge,
            budget,
            reads=[options, taught_file],
            as_json=as_json,
        )
        return
    table.check_unused()
    intent = terminal.text_or_stdin(intent)
    model = judge(model, writers=True)
    with terminal.live_area() as live:
        progress = terminal.loading_progress(live)
        selection = asyncio.run(
            choose_from(menu, intent, model, budget, cache=not no_cache, progress=progress)
        )
    if as_json:
        terminal.print_json(selection.model_dump(mode="json"))
    else:
        _print_selection(selection)
    if selection.cached:
        terminal.note(f"{selection.model} · from the cache")
    else:
        terminal.note(terminal.spending_line(selection))


def _print_selection(selection: Selection) -> None:
    def percent(probability: float | None) -> str:
        return "" if probability is None else f"{probability:.0%}"

    rows = [
        (
            field,
            Text(terminal.safe(name_of(chosen.value)), "bold"),
            percent(chosen.probability),
            "" if chosen.runner_up is None else name_of(chosen.runner_up),
            percent(chosen.runner_up_probability),
        )
        for field, chosen in selection.fields.items()
    ]
    print_table(["field", "pick", "", "runner-up", ""], rows)

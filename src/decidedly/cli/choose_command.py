"""The choose command."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from decidedly.api.ask import judge_for
from decidedly.api.choose import choose_from, read_menu
from decidedly.api.taught import read_taught, taught_model
from decidedly.cli import terminal
from decidedly.cli.flags import BudgetFlags, JsonFlag, ModelFlags, command, option
from decidedly.cli.printed_tables import print_table
from decidedly.cli.table_flags import TableFlags
from decidedly.cli.taught_flags import TaughtFlag
from decidedly.errors import InputError
from decidedly.names import name_of
from decidedly.running.results import Selection
from decidedly.running.tables.jobs import choose_job
from decidedly.tasks.choose.decision import whole_questions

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
    """Turn what someone wants into the settings that a menu offers.

    Besides the usual models, --model takes embed, chat:NAME and hf:NAME.

    Example: decidedly choose "Slow, with rain" --options menu.yaml
    """
    if (intent is None) == (table.input is None):
        raise InputError("Give either an INTENT or --input TABLE.")
    menu = read_menu(options)
    as_taught = partial(taught_model, taught=read_taught(taught_file), asked=whole_questions(menu))
    if intent is None:
        table.fill(
            lambda _, texts: choose_job(texts, menu),
            model,
            lambda named: judge_for(as_taught(named), None),
            budget,
            reads=[options, taught_file],
            as_json=as_json,
        )
        return
    table.check_unused()
    model = as_taught(model)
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
    elif model.back_end.writes:  # whose price is not known
        terminal.note(f"{selection.model} · {selection.seconds:.1f} s")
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

"""The `decidedly` command: its subcommands, and how a run's end becomes an exit status."""

import io
import logging
import os
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

import decidedly
from decidedly.cli.commands import (
    ask,
    chat,
    choose,
    compose,
    contrast,
    models,
    pick,
    records,
    serve,
    store,
    teach,
    title,
    ui,
)
from decidedly.cli.flags.groups import option
from decidedly.cli.output import terminal
from decidedly.errors import DecidedlyError, InputError, shortened, worded
from decidedly.flag_names import as_flag
from decidedly.running.budget import LimitError

_LINE_CHARS = 1000

app = typer.Typer(
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
    suggest_commands=True,
)

for _module in (
    compose,
    title,
    chat,
    ask,
    teach,
    pick,
    choose,
    contrast,
    records,
    serve,
    ui,
    models,
    store,
):
    app.add_typer(_module.commands)


@app.callback(invoke_without_command=True)
def _overview(
    context: typer.Context,
    version: Annotated[bool, option("--version", "", "Print the version.")] = False,
) -> None:
    """Labels, values and text from a model that can only decide, and measures of how well it does.

    Example: decidedly say "What is the capital of France?"
    """
    if version:
        terminal.print_line(f"decidedly {decidedly.__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help(), nl=False)


def main(arguments: Sequence[str] | None = None) -> int:
    # The hub's client would log each retry, beside our one line about the failure.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    logging.getLogger("decidedly").handlers = [terminal.Warnings()]
    try:
        return int(app(arguments, prog_name="decidedly", standalone_mode=False) or 0)
    except typer.TyperException as error:
        return _fail(f"{error.format_message()} See --help.", terminal.EXIT_BAD_INPUT)
    except InputError as error:
        return _fail(error, terminal.EXIT_BAD_INPUT)
    except LimitError as error:
        return _fail(error, terminal.EXIT_LIMIT)
    except DecidedlyError as error:
        return _fail(error, terminal.EXIT_FAILED)
    except OSError as error:  # such as a full disk behind stdout
        return _fail(error, terminal.EXIT_FAILED)
    except (KeyboardInterrupt, typer.Abort):
        return terminal.EXIT_INTERRUPTED


def _fail(message: object, status: int) -> int:
    line = " ".join(worded([message], as_flag).splitlines())
    terminal.note(f"error: {shortened(line, _LINE_CHARS)}", "red")
    return status


def run() -> NoReturn:
    # Whatever the locale, odd bytes are for the checks to name, and no character stops the output.
    for stream, errors in ((sys.stdin, "surrogateescape"), (sys.stdout, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=errors)
    status = main()
    if status == terminal.EXIT_INTERRUPTED:
        # All is printed and closed. A normal exit would wait for a download that has stalled.
        sys.stderr.flush()
        os._exit(status)
    sys.exit(status)

"""The `chat` command, which holds a conversation in the terminal."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from decidedly.cli.commands.compose import (
    InstructionFlag,
    SeedFlag,
    SetFlag,
    TriesFlag,
    VerboseFlag,
    VocabFlag,
    chosen_settings,
)
from decidedly.cli.flags.groups import BudgetFlags, ModelFlags, command, option
from decidedly.cli.output import terminal
from decidedly.cli.output.replies import compose_and_show
from decidedly.errors import DecidedlyError, InputError, worded
from decidedly.files.outputs import check_outputs
from decidedly.flag_names import as_flag
from decidedly.protocol.drafts import Message
from decidedly.tasks.compose.catalogue import COMPOSERS, DEFAULT_COMPOSER, settings_for
from decidedly.tasks.compose.job import CompositionJob

commands = typer.Typer()

_HELP = "Ask anything. /new forgets the conversation, Ctrl-C stops a reply, /quit or Ctrl-D leaves."


@command(commands, "Compose")
def chat(
    *,
    composer: Annotated[
        str, typer.Option("--composer", metavar="NAME", help=f"One of {', '.join(COMPOSERS)}.")
    ] = DEFAULT_COMPOSER,
    instruction: InstructionFlag = None,
    tries: TriesFlag = None,
    vocab: VocabFlag = None,
    changes: SetFlag = None,
    seed: SeedFlag = 0,
    trace: Annotated[
        Path | None,
        option("--trace", "FILE", "Record each reply: run.jsonl, then run-2.jsonl and so on."),
    ] = None,
    verbose: VerboseFlag = False,
    model: ModelFlags,
    budget: BudgetFlags,
) -> None:
    """Hold a conversation. Budgets apply to each reply.

    Example: decidedly chat --composer diffuse
    """
    settings = chosen_settings(
        changes, {"instruction": instruction, "tries": tries, "vocab": vocab}
    )
    settings_for(composer, settings)  # a bad setting is refused before the first question
    check_outputs([trace], [vocab])
    if sys.stdin is None:
        raise InputError("chat reads questions from stdin, which is closed.")
    at_keyboard = sys.stdin.isatty()
    history: list[Message] = []
    turns = count(1)
    status = 0
    questions = _typed_lines() if at_keyboard else map(str.strip, sys.stdin)
    for question in questions:
        if question == "/quit":
            break
        if question == "/new":
            history.clear()
        if question in ("", "/new"):
            continue
        turn = next(turns)
        path = trace.with_stem(f"{trace.stem}-{turn}") if trace and turn > 1 else trace
        try:
            job = CompositionJob.of(composer, question, settings, history=history, seed=seed)
            reply = compose_and_show(job, model, budget, path, verbose=verbose, as_json=False)
        except (DecidedlyError, KeyboardInterrupt) as error:
            if not at_keyboard:
                raise
            terminal.note(worded([error], as_flag) or "Stopped.", "red")
            continue
        if reply.text:
            history += [job.messages[-1], Message(role="assistant", content=reply.text)]
        if not reply.complete and not at_keyboard:
            status = terminal.EXIT_LIMIT
    raise typer.Exit(status)


def _typed_lines() -> Iterator[str]:
    """Prompt for lines until Ctrl-D. The prompt goes to stderr if stdout is piped."""
    with suppress(ImportError):
        import readline  # noqa: F401  (gives input() history and editing keys)
    terminal.note(_HELP)
    try:
        while True:
            if sys.stdout.isatty():
                yield input("> ").strip()
            else:
                terminal.err.print("> ", end="")
                yield input().strip()
    except EOFError:
        terminal.note("")

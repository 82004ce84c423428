"""The commands that compose: talk, diffuse, spell, say and replay."""

import asyncio
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeAlias

import typer
from rich.live import Live

from decidedly.api.compose import compose_job, with_vocabulary
from decidedly.cli import live_drafts, terminal
from decidedly.cli.flags import (
    BudgetFlags,
    Group,
    JsonFlag,
    ModelFlags,
    command,
    named_values,
    option,
)
from decidedly.errors import InputError
from decidedly.files.outputs import check_outputs
from decidedly.files.text import read_text
from decidedly.models.model import Model
from decidedly.running.budget import Budget
from decidedly.running.events import Event, Finished
from decidedly.running.results import Composition
from decidedly.running.run_state import RunState
from decidedly.running.traces import parse_trace, result_of
from decidedly.tasks.compose.catalogue import COMPOSERS
from decidedly.tasks.compose.events import Drafted
from decidedly.tasks.compose.job import Job

QuestionArgument: TypeAlias = Annotated[str, typer.Argument(metavar="QUESTION", show_default=False)]
TriesFlag: TypeAlias = Annotated[
    int | None, option("--tries", "N", "How many tries; the best wins.")
]
VocabFlag: TypeAlias = Annotated[
    Path | None, option("--vocab", "FILE", "The only words that may appear, one a line.")
]
SetFlag: TypeAlias = Annotated[
    list[str] | None,
    option("--set", "NAME=VALUE", "Change a setting; `decidedly settings` lists them."),
]
SeedFlag: TypeAlias = Annotated[
    int, option("--seed", "N", "Seeds the order of the options; 0 by default.")
]
VerboseFlag: TypeAlias = Annotated[
    bool, typer.Option("-v", "--verbose", metavar="", help="Log every move.")
]

commands = typer.Typer()

_REPLAY_FRAME_S = 0.12
_LONGEST_REPLAY_S = 15


@dataclass(frozen=True)
class Run:
    """The flags that every composing command takes."""

    model: ModelFlags
    budget: BudgetFlags
    prefix: Annotated[str, option("--prefix", "TEXT", "Continue from this text.")] = ""
    seed: SeedFlag = 0
    changes: SetFlag = None
    trace: Annotated[Path | None, option("--trace", "FILE", "Record the run, for `replay`.")] = None
    verbose: VerboseFlag = False
    as_json: JsonFlag = False

    def compose(self, composer: str, question: str, **flags: object) -> None:
        check_outputs([self.trace], [flag for flag in flags.values() if isinstance(flag, Path)])
        job = Job.of(
            composer,
            question,
            chosen_settings(self.changes, flags),
            prefix=self.prefix,
            seed=self.seed,
        )
        result = compose_and_show(
            job, self.model, self.budget, self.trace, verbose=self.verbose, as_json=self.as_json
        )
        raise typer.Exit(0 if result.complete else terminal.EXIT_LIMIT)


RunFlags: TypeAlias = Annotated[Run, Group(Run)]


@command(commands, "Compose")
def say(
    *,
    question: QuestionArgument,
    tries: Annotated[
        int | None, option("--tries", "N", "The most tries; another follows only a failed check.")
    ] = None,
    vocab: VocabFlag = None,
    max_words: Annotated[int | None, option("--max-words", "N", "At most this many words.")] = None,
    max_chars: Annotated[
        int | None, option("--max-chars", "N", "At most this long, in whole words.")
    ] = None,
    include: Annotated[
        list[str] | None, option("--include", "WORDS", "Words that must appear, in order.")
    ] = None,
    ban: Annotated[
        list[str] | None, option("--ban", "WORDS", "Words that must not appear.")
    ] = None,
    context: Annotated[
        Path | None, option("--context", "FILE", "A text to answer about; - or a pipe for stdin.")
    ] = None,
    language: Annotated[
        str | None, option("--language", "CODE", "The word list: en by default, de, fr and so on.")
    ] = None,
    run: RunFlags,
) -> None:
    """Answer word by word from a full dictionary, within hard guarantees. Start here.

    Example: decidedly say "Give this text a title." --context notes.txt --max-chars 50
    """
    check_outputs([run.trace], [context])
    text = terminal.read_input(context) if context else terminal.piped_text()
    if context and not (text or "").strip():
        raise InputError(f"The context in {context} is empty.")
    limits = {"max_words": max_words, "max_chars": max_chars, "include": include, "ban": ban}
    run.compose(
        "say", question, tries=tries, vocab=vocab, context=text, language=language, **limits
    )


@command(commands, "Compose")
def talk(
    *, question: QuestionArgument, tries: TriesFlag = None, vocab: VocabFlag = None, run: RunFlags
) -> None:
    """Answer from left to right: scout for words, judge each move, make the best.

    Example: decidedly talk "What is the capital of France?"
    """
    run.compose("talk", question, tries=tries, vocab=vocab)


@command(commands, "Compose")
def diffuse(
    *, question: QuestionArgument, tries: TriesFlag = None, vocab: VocabFlag = None, run: RunFlags
) -> None:
    """Answer by filling a sentence of blanks, surest words first.

    Example: decidedly diffuse "Why do cats purr?"
    """
    run.compose("diffuse", question, tries=tries, vocab=vocab)


@command(commands, "Compose")
def spell(
    *,
    question: QuestionArgument,
    mode: Annotated[str | None, option("--mode", "MODE", "search (the default) or greedy.")] = None,
    run: RunFlags,
) -> None:
    """Answer one character at a time, with no dictionary.

    Example: decidedly spell "What colour is grass?" --mode greedy
    """
    run.compose("spell", question, mode=mode)


@command(commands, "Compose")
def replay(
    trace: Annotated[Path, typer.Argument(metavar="TRACE", show_default=False)],
    verbose: VerboseFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Play a trace back, with no model.

    Example: decidedly replay run.jsonl
    """
    events = parse_trace(read_text(trace), trace)
    result = result_of(events)
    frames = sum(isinstance(event, Drafted) for event in events)
    with _audience(verbose=verbose, as_json=as_json) as audience:
        for event in [*events, Finished(result=result)]:
            audience.see(event)
            if isinstance(event, Drafted) and terminal.err.is_terminal and not as_json:
                time.sleep(min(_REPLAY_FRAME_S, _LONGEST_REPLAY_S / frames))
    ended = {"complete": 0, "error": terminal.EXIT_FAILED}
    raise typer.Exit(ended.get(result.stop, terminal.EXIT_LIMIT))


@command(commands, "Compose")
def settings() -> None:
    """List each composer's settings, which --set NAME=VALUE changes.

    Example: decidedly settings
    """
    for name, composer in COMPOSERS.items():
        terminal.out.print(name, style="bold")
        for setting, field in composer.settings.model_fields.items():
            default = "" if field.default in (None, (), "") else field.default
            terminal.print_line(f"  {f'{setting}={default}':<24}{field.description}")


def chosen_settings(changes: list[str] | None, flags: Mapping[str, object]) -> Mapping[str, object]:
    changed = {
        name.replace("-", "_"): value for name, value in named_values(changes, "--set").items()
    }
    return with_vocabulary(
        changed | {name: value for name, value in flags.items() if value is not None}
    )


def compose_and_show(
    job: Job, model: Model, budget: Budget, trace: Path | None, *, verbose: bool, as_json: bool
) -> Composition:
    with _audience(verbose=verbose, as_json=as_json) as audience:
        progress = terminal.loading_progress(audience.live)
        return asyncio.run(
            compose_job(job, model, budget, trace=trace, on_event=audience.see, progress=progress)
        )


@dataclass
class _Audience:
    live: Live
    verbose: bool
    state: RunState

    def see(self, event: Event) -> None:
        self.state.see(event)
        if self.verbose and (line := live_drafts.log_line(event)):
            terminal.note(line)
        if terminal.err.is_terminal:
            self.live.update(live_drafts.picture(self.state))


@contextmanager
def _audience(*, verbose: bool, as_json: bool) -> Iterator[_Audience]:
    """Shows a run as it goes, and at its end whatever text there is, however it ended."""
    state = RunState()
    try:
        with terminal.live_area() as live:
            yield _Audience(live, verbose, state)
    finally:
        result = state.result
        # A run that failed before its first word has only its error to show.
        if result and (result.text or result.stop != "error"):
            if terminal.err.is_terminal and len(state.drafts) > 1:
                terminal.err.print(live_drafts.picture(state))
            _print_result(result, as_json=as_json)


def _print_result(result: Composition, *, as_json: bool) -> None:
    if as_json:
        terminal.print_json(result.model_dump(mode="json"))
    elif result.text:
        terminal.print_line(result.text)
    if not result.complete:
        kept = "this is the best text so far" if result.text else "there is no text yet"
        terminal.warn(f"Incomplete ({result.stop}): {kept}.")
    elif result.weak:
        terminal.warn("Weak answer: the model doubts it.")
    unused = (
        f" · {result.discarded_requests} unused look-ahead" if result.discarded_requests else ""
    )
    terminal.note(terminal.spending_line(result) + unused)

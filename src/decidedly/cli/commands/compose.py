"""The commands that compose one reply, with `replay` and `settings`."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeAlias

import typer

from decidedly.cli.flags.groups import (
    BudgetFlags,
    Group,
    JsonFlag,
    ModelFlags,
    command,
    named_values,
    option,
)
from decidedly.cli.output import terminal
from decidedly.cli.output.replies import compose_and_show, run_display
from decidedly.errors import InputError
from decidedly.files.outputs import check_outputs
from decidedly.files.text import read_text
from decidedly.running.events import Finished
from decidedly.running.traces import parse_trace, result_of
from decidedly.tables.word_lists import with_vocabulary
from decidedly.tasks.compose.catalogue import RECIPES
from decidedly.tasks.compose.events import Drafted
from decidedly.tasks.compose.job import CompositionJob

QuestionArgument: TypeAlias = Annotated[str, typer.Argument(metavar="QUESTION", show_default=False)]
TriesFlag: TypeAlias = Annotated[
    int | None, option("--tries", "N", "How many tries; the best wins.")
]
VocabFlag: TypeAlias = Annotated[
    Path | None, option("--vocab", "FILE", "The only words that may appear, one a line.")
]
MaxWordsFlag: TypeAlias = Annotated[
    int | None, option("--max-words", "N", "At most this many words.")
]
MaxCharsFlag: TypeAlias = Annotated[
    int | None, option("--max-chars", "N", "At most this long, in whole words.")
]
LanguageFlag: TypeAlias = Annotated[
    str | None, option("--language", "CODE", "The word list: en by default, de, fr and so on.")
]
InstructionFlag: TypeAlias = Annotated[
    str | None, option("--instruction", "TEXT", "Tell the model what kind of reply you want.")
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
class _ComposingFlags:
    """The values of the flags that all four composers take."""

    model: ModelFlags
    budget: BudgetFlags
    prefix: Annotated[str, option("--prefix", "TEXT", "Continue from this text.")] = ""
    seed: SeedFlag = 0
    changes: SetFlag = None
    trace: Annotated[Path | None, option("--trace", "FILE", "Record the run, for `replay`.")] = None
    verbose: VerboseFlag = False
    as_json: JsonFlag = False

    def compose(self, composer: str, question: str, **flags: object) -> None:
        """Compose, print and exit. `flags` are the composer's own settings, None if not given."""
        check_outputs([self.trace], [flag for flag in flags.values() if isinstance(flag, Path)])
        job = CompositionJob.of(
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


RunFlags: TypeAlias = Annotated[_ComposingFlags, Group(_ComposingFlags)]


@command(commands, "Compose")
def say(
    *,
    question: QuestionArgument,
    instruction: InstructionFlag = None,
    tries: Annotated[
        int | None, option("--tries", "N", "The most tries; another follows only a failed check.")
    ] = None,
    vocab: VocabFlag = None,
    inflect: Annotated[
        bool, option("--inflect", "", "Also admit the forms of --vocab's words: is, your, cats.")
    ] = False,
    phrases: Annotated[
        Path | None, option("--phrases", "FILE", "The only phrases, one a line, each said whole.")
    ] = None,
    alternatives: Annotated[
        int | None, option("--alternatives", "N", "Give N replies that differ in meaning.")
    ] = None,
    max_words: MaxWordsFlag = None,
    max_chars: MaxCharsFlag = None,
    include: Annotated[
        list[str] | None, option("--include", "WORDS", "Words that must appear, in order.")
    ] = None,
    ban: Annotated[
        list[str] | None, option("--ban", "WORDS", "Words that must not appear.")
    ] = None,
    context: Annotated[
        Path | None, option("--context", "FILE", "A text to answer about; - or a pipe for stdin.")
    ] = None,
    grounded: Annotated[
        bool, option("--grounded", "", "Answer only what the context says, or else decline.")
    ] = False,
    language: LanguageFlag = None,
    run: RunFlags,
) -> None:
    """Answer word by word from a full dictionary, within hard guarantees. Start here.

    Example: decidedly say "When does it open?" --context notes.txt --grounded
    """
    check_outputs([run.trace], [context])
    text = terminal.read_input(context) if context else terminal.piped_text()
    if context and not (text or "").strip():
        raise InputError(f"The context in {context} is empty.")
    run.compose(
        "say",
        question,
        instruction=instruction,
        tries=tries,
        vocab=vocab,
        inflect=inflect or None,
        phrases=phrases,
        alternatives=alternatives,
        max_words=max_words,
        max_chars=max_chars,
        include=include,
        ban=ban,
        context=text,
        grounded=grounded or None,
        language=language,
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
    with run_display(verbose=verbose, as_json=as_json) as display:
        for event in [*events, Finished(result=result)]:
            display.show(event)
            if isinstance(event, Drafted) and terminal.err.is_terminal and not as_json:
                time.sleep(min(_REPLAY_FRAME_S, _LONGEST_REPLAY_S / frames))
    if result.stop == "error":
        raise typer.Exit(terminal.EXIT_FAILED)
    raise typer.Exit(0 if result.complete else terminal.EXIT_LIMIT)


@command(commands, "Compose")
def settings() -> None:
    """List each composer's settings, which --set NAME=VALUE changes.

    Example: decidedly settings
    """
    for name, composer in RECIPES.items():
        terminal.out.print(name, style="bold")
        for setting, field in composer.settings.model_fields.items():
            default = "" if field.default in (None, (), "") else field.default
            assignment = f"{setting}={default}"
            terminal.print_line(f"  {assignment:<24}{field.description}")


def chosen_settings(changes: list[str] | None, flags: Mapping[str, object]) -> Mapping[str, object]:
    """Join the values of `--set` with those of the flags that were given, and read word lists."""
    changed = {
        name.replace("-", "_"): value for name, value in named_values(changes, "--set").items()
    }
    given = {name: value for name, value in flags.items() if value is not None}
    return with_vocabulary(changed | given)

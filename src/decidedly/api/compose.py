"""Composing from Python."""

from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

from decidedly.errors import InputError
from decidedly.files.tables import open_table
from decidedly.files.text import read_text
from decidedly.models.model import Model, as_model
from decidedly.progress import Progress, quietly
from decidedly.running.blocking import blocking
from decidedly.running.budget import Budget
from decidedly.running.composition import run_job
from decidedly.running.events import Event, Listener
from decidedly.running.results import Composition
from decidedly.running.runner import Runner
from decidedly.running.traces import parse_trace, result_of, trace_writer
from decidedly.tasks.compose.job import Job
from decidedly.tasks.compose.phrases import phrase_lines, whole_phrases
from decidedly.tasks.compose.vocabulary import closed_vocabulary, listed_lines, word_column


class _AsyncComposer(Protocol):
    def __call__(
        self,
        question: str,
        *,
        model: str | Model | None = None,
        history: Sequence[Mapping[str, str]] = (),
        prefix: str = "",
        seed: int = 0,
        budget: Budget | None = None,
        trace: str | Path | None = None,
        on_event: Listener | None = None,
        **settings: object,
    ) -> Coroutine[Any, Any, Composition]: ...


_ARGUMENTS = """

`history` holds earlier turns as {"role": ..., "content": ...}. Any other keyword is one of the
composer's settings, such as `tries` or `vocab` (a file, or the words themselves).
A budget that runs out gives the best text so far, with the limit's name in `stop`.
"""


def _composer(name: str, summary: str) -> _AsyncComposer:
    async def compose(
        question: str,
        *,
        model: str | Model | None = None,
        history: Sequence[Mapping[str, str]] = (),
        prefix: str = "",
        seed: int = 0,
        budget: Budget | None = None,
        trace: str | Path | None = None,
        on_event: Listener | None = None,
        **settings: object,
    ) -> Composition:
        job = Job.of(
            name, question, with_vocabulary(settings), history=history, prefix=prefix, seed=seed
        )
        return await compose_job(job, as_model(model), budget, trace=trace, on_event=on_event)

    compose.__name__ = compose.__qualname__ = f"{name}_async"
    compose.__doc__ = summary + _ARGUMENTS
    return compose


say_async = _composer("say", "Answer word by word from a full dictionary, within hard guarantees.")
talk_async = _composer("talk", "Answer from left to right, by scouting and judging words.")
diffuse_async = _composer("diffuse", "Answer by filling a sentence of blanks in any order.")
spell_async = _composer("spell", "Answer one character at a time.")


async def title_async(
    text: str,
    *,
    model: str | Model | None = None,
    seed: int = 0,
    budget: Budget | None = None,
    trace: str | Path | None = None,
    on_event: Listener | None = None,
    **settings: object,
) -> Composition:
    """Give a text a specific title, with no closing stop.

    Any other keyword is a setting, such as `max_words` or `max_chars`.
    """
    job = Job.of("title", text, with_vocabulary(settings), seed=seed)
    return await compose_job(job, as_model(model), budget, trace=trace, on_event=on_event)


title = blocking(title_async)
say = blocking(say_async)
talk = blocking(talk_async)
diffuse = blocking(diffuse_async)
spell = blocking(spell_async)


def replay(trace: str | Path) -> Composition:
    """The result of a traced run, with no model. If the trace was cut short, `stop` is "cut"."""
    return result_of(parse_trace(read_text(trace), trace))


def with_vocabulary(settings: Mapping[str, object]) -> Mapping[str, object]:
    """The settings, with a `vocab` or `phrases` that names a file replaced by what it lists."""
    read = dict(settings)
    for name, reader in (("vocab", _words_of), ("phrases", _phrases_of)):
        if isinstance(path := settings.get(name), str | PathLike):
            try:
                read[name] = reader(Path(path))
            except ValueError as error:
                raise InputError(f"{path}: {error}.") from error
    return read


def _words_of(path: Path) -> tuple[str, ...]:
    text = read_text(path)
    if column := word_column(text):
        with open_table(path, [column]) as table:
            text = "\n".join(row.values[table.require(column)] for row in table.rows())
    return closed_vocabulary(listed_lines(text))


def _phrases_of(path: Path) -> tuple[str, ...]:
    return whole_phrases(phrase_lines(read_text(path)))


async def compose_job(
    job: Job,
    model: Model,
    budget: Budget | None = None,
    *,
    trace: str | Path | None = None,
    on_event: Listener | None = None,
    progress: Progress = quietly,
    gate: Callable[[], Awaitable[object]] | None = None,
) -> Composition:
    with ExitStack() as stack:
        listeners = [on_event] if on_event else []
        if trace is not None:
            listeners.append(stack.enter_context(trace_writer(trace)))

        def emit(event: Event) -> None:
            for listener in listeners:
                listener(event)

        composing = model.or_default(job.settings.purpose).for_any_question()
        async with Runner.open(composing, budget, progress) as runner:
            return await run_job(job, runner.account(emit, gate))

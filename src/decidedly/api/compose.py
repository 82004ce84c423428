"""The functions that compose text: `say`, `talk`, `diffuse`, `spell`, `title` and `replay`."""

from collections.abc import Coroutine, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from decidedly.files.text import read_text
from decidedly.models.model import Model, as_model
from decidedly.running.blocking import blocking
from decidedly.running.budget import Budget
from decidedly.running.composition import compose_job
from decidedly.running.events import Listener
from decidedly.running.results import Composition
from decidedly.running.traces import parse_trace, result_of
from decidedly.tables.word_lists import with_vocabulary
from decidedly.tasks.compose.job import CompositionJob


class _AsyncComposer(Protocol):
    """The signature that the four composers share."""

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
    """Make the async function of the composer with this name."""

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
        job = CompositionJob.of(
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
    job = CompositionJob.of("title", text, with_vocabulary(settings), seed=seed)
    return await compose_job(job, as_model(model), budget, trace=trace, on_event=on_event)


title = blocking(title_async)
say = blocking(say_async)
talk = blocking(talk_async)
diffuse = blocking(diffuse_async)
spell = blocking(spell_async)


def replay(trace: str | Path) -> Composition:
    """Return a traced run's result, with no model. If the trace was cut short, `stop` is "cut"."""
    return result_of(parse_trace(read_text(trace), trace))

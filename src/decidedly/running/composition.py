"""One composer, one question, one model: from checked input to a result."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

from decidedly.errors import DecidedlyError, TooLongError
from decidedly.models.model import Model
from decidedly.models.resolving import resolve
from decidedly.progress import Progress, quietly
from decidedly.protocol.drafts import Message
from decidedly.running.account import Account
from decidedly.running.budget import Budget, LimitError
from decidedly.running.events import Event, Finished, Listener, Started
from decidedly.running.results import Composition
from decidedly.running.run_state import RunState
from decidedly.running.runner import Runner
from decidedly.running.traces import trace_writer
from decidedly.tasks.compose.catalogue import RECIPES
from decidedly.tasks.compose.composer import Brief, Composed
from decidedly.tasks.compose.job import CompositionJob

# Of the model's context, what is kept free for rules, the draft and a question.
_RESERVED_TOKENS = 3_000
# English runs at four or five bytes a token; denser text is caught when the model refuses it.
_BYTES_PER_TOKEN = 3.5


async def compose_job(
    job: CompositionJob,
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

        composing = resolve(model, job.settings.purpose)
        async with Runner.open(composing, budget, progress) as runner:
            return await run_job(job, runner.account(emit, gate))


async def run_job(job: CompositionJob, account: Account) -> Composition:
    """Compose. However the run ends, its last event holds the best text so far."""
    state = RunState()
    listener = account.emit

    def emit(event: Event) -> None:
        state.see(event)
        listener(event)

    def finish(outcome: Composed) -> Composition:
        result = state.composition(outcome, account.spent)
        emit(Finished(result=result))
        return result

    messages = _fitting(job.messages, account.decider.limits.context_tokens)
    emit(
        Started(
            composer=job.composer,
            model=account.decider.name,
            messages=messages,
            prefix=job.prefix,
            seed=job.seed,
            settings=job.settings.model_dump(mode="json"),
            budget=asdict(account.budget),
        )
    )
    try:
        while True:
            brief = Brief(messages, job.prefix, job.seed, emit, job.steered)
            try:
                return finish(await account.run(RECIPES[job.composer].compose(brief, job.settings)))
            except TooLongError:
                if (shorter := _without_oldest_turn(messages)) == messages:
                    raise
                messages = shorter
    except LimitError as reached:
        return finish(state.best_so_far(reached.limit))
    except asyncio.CancelledError:
        finish(state.best_so_far("interrupted"))
        raise
    except DecidedlyError:
        finish(state.best_so_far("error"))
        raise


def _fitting(messages: tuple[Message, ...], context_tokens: int) -> tuple[Message, ...]:
    room = (context_tokens - _RESERVED_TOKENS) * _BYTES_PER_TOKEN
    while sum(len(message.content.encode(errors="replace")) + 30 for message in messages) > room:
        if (shorter := _without_oldest_turn(messages)) == messages:
            break
        messages = shorter
    return messages


def _without_oldest_turn(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    """Drop the oldest question with its reply. A system message and the last question stay."""
    kept = messages[:1] if messages[0].role == "system" else ()
    rest = messages[len(kept) :]
    next_question = next((i for i, m in enumerate(rest) if i and m.role == "user"), 0)
    return (*kept, *rest[next_question:])

"""Runs a composer on a model, from a checked job to a result, and reports every event."""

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

# This much of the model's context is kept free for rules, the draft and a question.
_RESERVED_TOKENS = 3_000
# English runs at four or five bytes a token; denser text is caught when the model refuses it.
_BYTES_PER_TOKEN = 3.5
# A message also takes about this many bytes for its role and its JSON.
_BYTES_PER_MESSAGE = 30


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
    """Open the model and compose. `gate` is awaited before each round, so it can pause the run."""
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
    """Compose with an open model. However the run ends, the last event has the best text."""
    state = RunState()
    listener = account.emit

    def emit(event: Event) -> None:
        state.apply(event)
        listener(event)

    def finish(reply: Composed) -> Composition:
        result = state.composition(reply, account.spent)
        emit(Finished(result=result))
        return result

    messages = _within_context(job.messages, account.decider.limits.context_tokens)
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


def _within_context(messages: tuple[Message, ...], context_tokens: int) -> tuple[Message, ...]:
    """Drop the oldest turns of a conversation until it is estimated to fit the model's context."""
    room_in_bytes = (context_tokens - _RESERVED_TOKENS) * _BYTES_PER_TOKEN
    while sum(map(_size_in_bytes, messages)) > room_in_bytes:
        shorter = _without_oldest_turn(messages)
        if shorter == messages:
            break
        messages = shorter
    return messages


def _size_in_bytes(message: Message) -> int:
    return len(message.content.encode(errors="replace")) + _BYTES_PER_MESSAGE


def _without_oldest_turn(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    """Drop the oldest question with its reply. A system message and the last question stay."""
    system = messages[:1] if messages[0].role == "system" else ()
    turns = messages[len(system) :]
    for index in range(1, len(turns)):
        if turns[index].role == "user":
            return (*system, *turns[index:])
    return messages

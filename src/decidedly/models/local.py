"""The embedded engine as a decider."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import TypeVar

from cachetools import LRUCache

from decidedly.engine.engine import Engine
from decidedly.engine.fixed_readouts import answer_logprobs, fixed_prompt, hidden_states
from decidedly.engine.network import Halt
from decidedly.errors import DecidedlyError, ModelError
from decidedly.models.menu_encoder import MenuEncoders
from decidedly.models.model import Model
from decidedly.progress import Progress
from decidedly.protocol.answers import Response
from decidedly.protocol.fixed_prompts import FixedPrompt
from decidedly.protocol.limits import Limits
from decidedly.protocol.questions import Question, Request
from decidedly.readouts.probes import Floats

T = TypeVar("T")

# Two stay loaded, for a writer and its judge.
_engines: LRUCache[str, Engine] = LRUCache(2)


@cache
def _worker() -> ThreadPoolExecutor:
    """Return the one thread that does all engine work, since a pass already uses every core.

    While it finishes one request, those that wait share its passes.
    """
    return ThreadPoolExecutor(1, thread_name_prefix="engine")


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_worker.cache_clear)  # A child inherits no threads.


async def _on_worker(work: Callable[[], T], failure: str, remedy: str = "") -> T:
    """Run `work` on the engine's thread, and turn any error of a library into one line."""
    try:
        return await asyncio.wrap_future(_worker().submit(work))
    except DecidedlyError:
        raise
    except Exception as error:  # The compiler and the tokenizer raise nothing narrower.
        reason = str(error).partition("\n")[0][:200] or type(error).__name__
        raise ModelError(f"{failure} ({reason}).{remedy}") from error


class LocalDecider:
    """A model that runs in this process. Its engine stays loaded after the command ends."""

    billed = False

    def __init__(self, name: str, engine: Engine, *, think: bool = False) -> None:
        self.name = name
        self.limits = Limits(request_tokens=256_000, context_tokens=engine.context)
        self._engine = engine
        self._think = think

    @classmethod
    async def open(cls, model: Model, progress: Progress) -> "LocalDecider":
        """Load a model, fetching and building it if it must. Cancelling this stops that work."""
        abandoned = threading.Event()

        def report(activity: str, done: float, total: float | None) -> None:
            if abandoned.is_set():
                raise asyncio.CancelledError
            progress(activity, done, total)

        def load() -> Engine:
            if model.source not in _engines:
                _engines[model.source] = Engine(
                    model.source, load_encoder=MenuEncoders(), progress=report
                )
            return _engines[model.source]

        try:
            remedy = f" To start afresh: decidedly models remove {model.name}"
            engine = await _on_worker(load, f"Cannot load {model.name}", remedy)
            return cls(str(model.name), engine, think=model.think)
        finally:
            abandoned.set()

    async def fixed_prompt(self, question: Question) -> FixedPrompt:
        """Word a question as a prompt with a gap for the text."""
        return await self._work(lambda engine, _: partial(fixed_prompt, engine, question))

    async def hidden_states(self, prompt: FixedPrompt, texts: Sequence[str]) -> Floats:
        """Return a row for each text: the hidden state at the end of the prompt around it."""
        return await self._work(
            lambda engine, halt: partial(hidden_states, engine, prompt, texts, halt)
        )

    async def answer_logprobs(self, prompt: FixedPrompt, texts: Sequence[str]) -> Floats:
        """Return a row for each text: the log-probability of each of the prompt's answers."""
        return await self._work(
            lambda engine, halt: partial(answer_logprobs, engine, prompt, texts, halt)
        )

    async def decide(self, request: Request) -> Response:
        """Answer a request, in passes that it shares with any others that are waiting."""
        return await self._work(
            lambda engine, halt: engine.submit(request, halt, think=self._think)
        )

    async def _work(self, prepare: Callable[[Engine, Halt], Callable[[], T]]) -> T:
        """Call `prepare` at once, and run the function that it returns on the engine's thread."""
        halt = Halt()
        try:
            return await _on_worker(prepare(self._engine, halt), f"{self.name} failed")
        finally:
            halt.set()  # If the caller was cancelled, the pass under way stops too.

"""A generative model's server as a decider: the engine's readouts, over its token probabilities."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from contextlib import AsyncExitStack, closing
from typing import Self

from cachetools import LRUCache

from decidedly.models.built_in import built_in_behind
from decidedly.models.endpoints import Endpoint
from decidedly.models.logprobs.completions import Completions
from decidedly.models.logprobs.probing import probe
from decidedly.models.logprobs.top_tokens import TopTokens, top_tokens
from decidedly.models.menu_encoder import MenuEncoders
from decidedly.models.model import Model
from decidedly.models.openai_client import OpenAIClient
from decidedly.progress import Progress
from decidedly.protocol.answers import Response, Usage
from decidedly.protocol.limits import Limits
from decidedly.protocol.questions import Request
from decidedly.readouts.plain.profiles import profile_of
from decidedly.readouts.served.listings import Call, Listing
from decidedly.readouts.served.readouts import ServedEngine

# This is as many as llama-server has by default. With more, calls push each other out of its cache.
_SLOTS = 4
_KEPT_CALLS = 1024
# A request that waits for another's calls looks again this often.
_WAIT_S = 0.01


class LogprobsDecider:
    """Answers questions from the likeliest tokens that a server lists after our own prompts."""

    billed = True

    def __init__(self, model: Model, completions: Completions, version: str) -> None:
        self.name = str(model.name)
        self.limits = Limits(request_tokens=256_000)
        self._completions = completions
        self._version = version
        served_name = completions.served_name
        profile = profile_of(built_in_behind(served_name) or served_name)
        self._engine = ServedEngine(
            self.name,
            profile,
            MenuEncoders(),
            continues=completions.habits.continues,
            think=model.think,
        )
        self._slots = asyncio.Semaphore(model.slots or _SLOTS)
        self._kept: LRUCache[Call, TopTokens] = LRUCache(_KEPT_CALLS)

    @classmethod
    async def open(cls, model: Model, progress: Progress) -> Self:
        """Return the decider for a `logprobs:` model, once its server has been probed."""
        return await cls.connect(model, model.target, Endpoint.of(model))

    @classmethod
    async def connect(cls, model: Model, served_name: str, endpoint: Endpoint) -> Self:
        """Probe the server at `endpoint`, which knows the model as `served_name`."""
        async with AsyncExitStack() as on_failure:
            client = OpenAIClient(endpoint)
            on_failure.push_async_callback(client.aclose)
            completions = Completions(client, served_name)
            version = await probe(completions)
            decider = cls(model, completions, version)
            on_failure.pop_all()
        return decider

    async def aclose(self) -> None:
        """Close the connections."""
        await self._completions.client.aclose()

    async def decide(self, request: Request) -> Response:
        """Answer a request. Its usage counts only new calls, so what was remembered is free."""
        usages: list[Usage] = []
        with closing(self._engine.answers(request)) as steps:
            try:
                calls = next(steps)
                while True:
                    await asyncio.sleep(0 if calls else _WAIT_S)
                    listings = await self._listings(calls, usages)
                    calls = steps.send([listings[call] for call in calls])
            except StopIteration as finished:
                usage = sum(usages, Usage(input_tokens=0, output_tokens=0))
                return Response(model=self._version, answers=finished.value, usage=usage)

    async def _listings(self, calls: Iterable[Call], usages: list[Usage]) -> dict[Call, Listing]:
        """Make the calls of different prompts at once, and those of one prompt in turn.

        Each call then finds its prompt in the server's cache.
        """
        calls_by_prompt: defaultdict[Call, list[Call]] = defaultdict(list)
        for call in sorted(set(calls)):
            calls_by_prompt[call._replace(said="")].append(call)
        listings: dict[Call, Listing] = {}

        async def call_in_turn(group: list[Call]) -> None:
            async with self._slots:
                for call in group:
                    listings[call] = await self._listing(call, usages)

        tasks = [asyncio.create_task(call_in_turn(group)) for group in calls_by_prompt.values()]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
        return listings

    async def _listing(self, call: Call, usages: list[Usage]) -> Listing:
        """Return one call's listing. A server that cannot continue is asked once for a prompt."""
        sent = call if self._completions.habits.continues else call._replace(said="")
        found = self._kept.get(sent)
        if found is None:
            found = self._kept[sent] = await top_tokens(self._completions, sent)
            usages.append(found.usage)
        return found.listings.get(call.said.removeprefix(sent.said).encode(), ())

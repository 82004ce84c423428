"""A generative model's server as a decider: the engine's readouts, over its token probabilities."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from contextlib import AsyncExitStack, closing

from cachetools import LRUCache

from decidedly.models.built_in import built_in_behind
from decidedly.models.menu_encoder import load_menu_encoder
from decidedly.models.model import Model
from decidedly.models.openai_client import OpenAIClient
from decidedly.models.top_tokens import Heard, TopTokens
from decidedly.progress import Progress
from decidedly.protocol.answers import Response, Usage
from decidedly.protocol.limits import Limits
from decidedly.protocol.questions import Request
from decidedly.readouts.plain.profiles import profile_of
from decidedly.readouts.served.listings import Call, Listing
from decidedly.readouts.served.readouts import ServedEngine

# As many as llama-server has by default. With more, calls push each other out of its cache.
_SLOTS = 4
_KEPT_CALLS = 1024
_WAIT_S = 0.01


class LogprobsDecider:
    billed = True

    def __init__(self, model: Model, server: TopTokens) -> None:
        self.name = str(model.name)
        self.limits = Limits(request_tokens=256_000)
        self._server = server
        profile = profile_of(built_in_behind(model.target) or model.target)
        self._engine = ServedEngine(
            self.name, profile, load_menu_encoder, continues=server.continues
        )
        self._slots = asyncio.Semaphore(model.slots or _SLOTS)
        self._heard: LRUCache[Call, Heard] = LRUCache(_KEPT_CALLS)

    @classmethod
    async def open(cls, model: Model, progress: Progress) -> "LogprobsDecider":
        async with AsyncExitStack() as on_failure:
            client = OpenAIClient(model)
            on_failure.push_async_callback(client.aclose)
            decider = cls(model, await TopTokens.meet(client, model))
            on_failure.pop_all()
        return decider

    async def aclose(self) -> None:
        await self._server.client.aclose()

    async def decide(self, request: Request) -> Response:
        """The usage counts the calls that were made for it, so what was remembered is free."""
        usages: list[Usage] = []
        with closing(self._engine.answers(request)) as steps:
            try:
                calls = next(steps)
                while True:
                    await asyncio.sleep(0 if calls else _WAIT_S)
                    listings = await self._side_by_side(calls, usages)
                    calls = steps.send([listings[call] for call in calls])
            except StopIteration as finished:
                usage = sum(usages, Usage(input_tokens=0, output_tokens=0))
                return Response(model=self._server.served, answers=finished.value, usage=usage)

    async def _side_by_side(
        self, calls: Iterable[Call], usages: list[Usage]
    ) -> dict[Call, Listing]:
        """Different prompts go at once. Calls on one prompt go in turn, each finding it cached."""
        lanes: defaultdict[Call, list[Call]] = defaultdict(list)
        for call in sorted(set(calls)):
            lanes[call._replace(said="")].append(call)
        listings: dict[Call, Listing] = {}

        async def in_turn(lane: list[Call]) -> None:
            async with self._slots:
                for call in lane:
                    listings[call] = await self._listing(call, usages)

        tasks = [asyncio.create_task(in_turn(lane)) for lane in lanes.values()]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
        return listings

    async def _listing(self, call: Call, usages: list[Usage]) -> Listing:
        sent = call if self._server.continues else call._replace(said="")
        if (heard := self._heard.get(sent)) is None:
            heard = self._heard[sent] = await self._server.hear(sent)
            usages.append(Usage(input_tokens=heard.input_tokens, output_tokens=heard.output_tokens))
        return heard.listings.get(call.said.removeprefix(sent.said).encode(), ())

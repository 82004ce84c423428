"""Opens the decider that a `Model` names. Back ends are imported late, as they are heavy."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace

from decidedly.errors import InputError
from decidedly.models.interfaces import Decider
from decidedly.models.spec import Model
from decidedly.models.stand_in import StandIn
from decidedly.progress import Progress, quietly


@asynccontextmanager
async def open_decider(model: Model, progress: Progress = quietly) -> AsyncIterator[Decider]:
    async with AsyncExitStack() as stack:
        decider: Decider
        if model.kind == "local":
            from decidedly.models.local import LocalDecider

            decider = await LocalDecider.load(model, progress)
        elif model.kind in ("jev", "systemone"):
            from decidedly.models.systemone import SystemOneDecider

            decider = SystemOneDecider(model)
            stack.push_async_callback(decider.aclose)
        elif model.kind == "embed":
            from decidedly.models.embed import EmbeddingDecider

            decider = await EmbeddingDecider.load(model, progress)
        else:
            raise InputError(
                f"{model.name} does not answer typed questions; use local:, jev or systemone:."
            )
        if model.like_jev:
            decider = StandIn(decider)
        decider.limits = replace(
            decider.limits,
            options=model.max_options or decider.limits.options,
            questions=model.max_questions or decider.limits.questions,
        )
        yield decider

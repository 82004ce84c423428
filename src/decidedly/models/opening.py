"""Opens the model that a `Model` names."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from decidedly.errors import InputError
from decidedly.models.interfaces import Decider, Writer
from decidedly.models.model import Model
from decidedly.models.stand_in import StandIn
from decidedly.progress import Progress, quietly
from decidedly.protocol.limits import Limits


@asynccontextmanager
async def _opened(model: Model, progress: Progress) -> AsyncIterator[Any]:
    opened = await resolve_name(model.back_end.implementation).open(model, progress)
    if not hasattr(opened, "aclose"):
        yield opened
        return
    async with aclosing(opened):
        yield opened


@asynccontextmanager
async def open_decider(model: Model, progress: Progress = quietly) -> AsyncIterator[Decider]:
    async with _opened(model.for_questions(), progress) as opened:
        decider: Decider = StandIn(opened) if model.like_jev else opened
        decider.limits = capped(decider.limits, model)
        yield decider


def open_writer(model: Model) -> AbstractAsyncContextManager[Writer]:
    if not model.back_end.writes:
        raise InputError(f"{model.name} does not write; use chat:, completion: or hf:.")
    return _opened(model, quietly)


def capped(limits: Limits, model: Model) -> Limits:
    return replace(
        limits,
        options=model.max_options or limits.options,
        questions=model.max_questions or limits.questions,
    )

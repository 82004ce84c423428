"""Opens the model that a `Model` names."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from decidedly.errors import InputError, ModelError, Setting
from decidedly.models.built_in import announce_download
from decidedly.models.interfaces import Decider, Writer
from decidedly.models.model import Model
from decidedly.models.resolving import ResolvedModel
from decidedly.models.stand_in import StandIn
from decidedly.progress import Progress, quietly
from decidedly.protocol.limits import Limits


def implementation(model: Model) -> Any:
    """Import what opens a model. The engine's packages are absent where they lack wheels."""
    try:
        return resolve_name(model.back_end.opener)
    except ImportError as error:
        if not model.back_end.local:
            raise
        raise ModelError(
            f"{model.name} needs {error.name or 'a package'}, which is not available here. "
            "Local models run on Python 3.11 to 3.14, on Linux, Windows, "
            "or macOS 14 and later on Apple silicon. Use ",
            Setting("model", "jev"),
            ", or ",
            Setting("base_url"),
            " with a server such as `decidedly serve` on another machine.",
        ) from error


@asynccontextmanager
async def _opened(model: Model, progress: Progress) -> AsyncIterator[Any]:
    open_model = implementation(model)
    if model.back_end.embedded:
        announce_download(model.source)
    opened = await open_model(model, progress)
    if not hasattr(opened, "aclose"):
        yield opened
        return
    async with aclosing(opened):
        yield opened


@asynccontextmanager
async def open_decider(
    model: ResolvedModel, progress: Progress = quietly
) -> AsyncIterator[Decider]:
    """Open a model that answers typed questions, with what it was taught and the user's caps."""
    if model.overlay:
        async with model.overlay.open(model.bare(), progress) as taught:
            yield StandIn(taught) if model.like_jev else taught
        return
    async with _opened(model, progress) as opened:
        decider: Decider = StandIn(opened) if model.like_jev else opened
        decider.limits = capped(decider.limits, model)
        yield decider


def open_writer(model: Model) -> AbstractAsyncContextManager[Writer]:
    """Open a model that writes text."""
    if not model.back_end.writes:
        raise InputError(f"{model.name} does not write; use chat:, completion: or hf:.")
    return _opened(model, quietly)


def capped(limits: Limits, model: Model) -> Limits:
    """Return the limits with those that the user has stated in their place."""
    context = model.max_context_tokens or limits.context_tokens
    return replace(
        limits,
        options=model.max_options or limits.options,
        questions=model.max_questions or limits.questions,
        context_tokens=context,
        request_tokens=max(context, limits.request_tokens),
    )

"""Opens the writer that a `Model` names. The back end is imported late, as it is heavy."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from decidedly.errors import InputError
from decidedly.models.interfaces import Writer
from decidedly.models.spec import Model


def is_writer(model: Model) -> bool:
    return model.kind in ("chat", "completion", "hf")


@asynccontextmanager
async def open_writer(model: Model) -> AsyncIterator[Writer]:
    if not is_writer(model):
        raise InputError(f"{model.name} does not write; use chat:, completion: or hf:.")
    from decidedly.models.chat import OpenAIWriter

    async with aclosing(OpenAIWriter(model)) as writer:
        yield writer

"""The deciders of a dry run, which stand in for a model that is not to be asked."""

import asyncio
import logging
from functools import cached_property
from typing import TYPE_CHECKING

from decidedly.errors import ModelError
from decidedly.models.chance import ChanceDecider
from decidedly.models.opening import capped, implementation
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import Progress, quietly
from decidedly.protocol.answers import Response
from decidedly.protocol.limits import Limits
from decidedly.protocol.questions import Request

if TYPE_CHECKING:
    from decidedly.engine.miniature import Miniature

_log = logging.getLogger(__name__)


class DryRunDecider(ChanceDecider):
    """This answers by chance, but refuses what an embedded model would find too long."""

    def __init__(self, model: ResolvedModel, progress: Progress = quietly) -> None:
        super().__init__("dry run")
        self.limits = capped(self.limits, model)
        self._model, self._progress = model, progress

    @cached_property
    def miniature(self) -> "Miniature | None":
        """The miniature of an untaught embedded model, if its tokenizer can be had."""
        if not self._model.back_end.embedded or self._model.overlay:
            return None
        try:
            implementation(self._model)  # explains a system on which the engine cannot run
            from decidedly.engine.miniature import Miniature

            return Miniature(self._model.source, self._progress, think=self._model.think)
        except ModelError as error:
            _log.warning("Neither the time nor the texts' lengths can be checked. %s", error)
            return None

    def check_length(self, request: Request) -> None:
        """Raise `TooLongError` if the model's own tokenizer shows a request to be too long."""
        if self.miniature:
            self.miniature.check_length(request)

    async def decide(self, request: Request) -> Response:
        self.check_length(request)
        return await super().decide(request)


class MiniatureDecider:
    """This does the work of a miniature, on the caller's thread. Its answers mean nothing."""

    name = "miniature"
    billed = False

    def __init__(self, miniature: "Miniature", limits: Limits) -> None:
        self.limits = limits
        self._miniature = miniature

    async def decide(self, request: Request) -> Response:
        finish = self._miniature.submit(request)
        await asyncio.sleep(0)  # other rows may join its passes, as they do in a real run
        return Response(model=self.name, answers=finish())

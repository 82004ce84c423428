"""What stands behind the server and answers its requests."""

import logging
from dataclasses import replace
from typing import Protocol

from decidedly.errors import DecidedlyError, InputError, Naming
from decidedly.protocol.answers import Response
from decidedly.protocol.limits import Limits
from decidedly.protocol.questions import Request
from decidedly.running.events import Listener
from decidedly.running.runner import Runner
from decidedly.server.api_errors import from_library_error
from decidedly.tasks.task import send

_log = logging.getLogger(__name__)


class Responder(Protocol):
    """Answers the server's requests, from a model or from a recording."""

    name: str

    def limits_for(self, request: Request) -> Limits:
        """Return the limits that this request must be within."""

    def asks_model(self, request: Request) -> bool:
        """Return whether the reply depends on a model. Any other delay is scripted on purpose."""

    async def respond(self, request: Request) -> Response:
        """Answer a request that is within its limits, or raise an ApiError."""


class ModelResponder:
    """Answers with a model, and charges every request to one account.

    `naming` names the settings that the model's errors speak of.
    """

    def __init__(self, runner: Runner, naming: Naming, on_event: Listener | None = None) -> None:
        self.name = runner.decider.name
        # A server runs for as long as it is needed, so no default cap would suit it.
        self.account = runner.account(on_event, default_cap=None)
        self._runner = runner
        self._naming = naming

    @property
    def billed(self) -> bool:
        """Whether the token counts in its responses stand for money."""
        return self._runner.decider.billed

    def limits_for(self, request: Request) -> Limits:
        """Allow at least Jev's counts, since the account splits a request to fit lower caps."""
        own, jev = self._runner.decider.limits, Limits()
        return replace(
            own, options=max(own.options, jev.options), questions=max(own.questions, jev.questions)
        )

    def asks_model(self, request: Request) -> bool:
        return True

    async def respond(self, request: Request) -> Response:
        try:
            return await self.account.run(send(request))
        except DecidedlyError as error:
            hosted = not self._runner.model.back_end.local
            reply = from_library_error(error, self._naming, hosted=hosted)
            if not isinstance(error, InputError):  # that one is for the client to mend
                _log.warning("%s", reply.message)
            raise reply from error

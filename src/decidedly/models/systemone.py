"""Jev, or any System One server, as a decider. The client is the official SDK."""

import asyncio
from typing import Self

import typesafe_sdk as sdk
from aiolimiter import AsyncLimiter
from pydantic import ValidationError

from decidedly.errors import ModelError, first_problem
from decidedly.models.back_ends import JEV
from decidedly.models.endpoints import Endpoint
from decidedly.models.jev import jev_named
from decidedly.models.model import Model
from decidedly.models.remote import RemoteDecider
from decidedly.progress import Progress
from decidedly.protocol.answers import Response
from decidedly.protocol.limits import Limits
from decidedly.protocol.questions import Request

_RETRIES = 3
# No retry starts later than this many timeouts after the first attempt.
_RETRY_WINDOW = 4
# From this rate on, half a second's requests may go at once, so that a round is sent together.
_BURST_RATE = 10
_NO_KEY = "none"  # The SDK insists on one.


class SystemOneDecider(RemoteDecider):
    """Asks the model that the server at `endpoint` knows as `served_name`."""

    def __init__(self, name: str, served_name: str, endpoint: Endpoint) -> None:
        super().__init__(name, endpoint, Limits())
        self._is_jev = endpoint.root == JEV.address
        rate = endpoint.requests_per_second
        self._limiter = endpoint.limiter() if rate < _BURST_RATE else AsyncLimiter(rate / 2, 0.5)
        self._http = endpoint.http_client()
        self._client = sdk.AsyncTypeSafeClient(
            api_key=endpoint.key or _NO_KEY,
            base_url=endpoint.root,
            model=served_name,
            timeout=endpoint.timeout_s,
            http_client=self._http,
            compression=None if self._is_jev else False,
            # A server that is merely slow must not be handed the same work again.
            retry=sdk.RetryPolicy(
                max_retries=_RETRIES,
                api_timeout_error=self._is_jev,
                timeout=_RETRY_WINDOW * endpoint.timeout_s,
            ),
        )

    @classmethod
    async def open(cls, model: Model, progress: Progress) -> Self:
        """Return the decider for a `jev` or `systemone:` model. Nothing is sent yet."""
        served_name = jev_named(model.target) if model.kind == "jev" else model.target
        return cls(str(model.name), served_name, Endpoint.of(model))

    async def aclose(self) -> None:
        """Close the connections."""
        await self._http.aclose()

    async def decide(self, request: Request) -> Response:
        """Answer a request. Jev takes all that the protocol allows, so it gets that unchanged."""
        if self._is_jev:
            return await self._exchange(request)
        return await super().decide(request)

    async def _send(self, request: Request) -> Response:
        endpoint = self._endpoint
        # None of the SDK's errors is chained, since it could quote the key.
        try:
            # The SDK's timeout is for each read, which a server that drips would never reach.
            async with self._limiter, asyncio.timeout((_RETRY_WINDOW + 1) * endpoint.timeout_s):
                reply = await self._client.system_one(**request.to_wire())
            return Response.model_validate(reply.model_dump())
        except TimeoutError:
            raise endpoint.timed_out() from None
        except sdk.TypeSafeAPIConnectionError:
            raise endpoint.unreachable() from None
        except sdk.TypeSafeAPIResponseValidationError:
            raise ModelError(
                f"{endpoint.address} did not reply in the System One format; check the address."
            ) from None
        except sdk.TypeSafeAPIError as error:
            raise self._refusal(error.status, error.body, request) from None
        except sdk.TypeSafeError as error:
            raise ModelError(f"Cannot send the request to {endpoint.address}: {error}") from None
        except ValidationError as error:
            raise self._unusable(first_problem(error)) from error

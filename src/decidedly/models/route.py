"""An application's own endpoint: it is posted {"intent": ...}, and replies with its decision."""

import asyncio
from collections.abc import Mapping

import httpx2

from decidedly.checks import quoted
from decidedly.errors import InputError, ModelError
from decidedly.models.endpoints import Endpoint
from decidedly.models.model import Model, check_url


class Route:
    """Posts to the URL that a `route:` model names, with the user's headers."""

    def __init__(self, model: Model, headers: Mapping[str, str]) -> None:
        check_url(model.target, "The address after route:")
        for name, value in headers.items():
            if not (name + value).isascii() or not (name + value).isprintable() or " " in name:
                raise InputError(
                    f"The header {quoted(name)} holds a character that HTTP does not allow."
                )
        self._url = model.target
        # Errors name the endpoint's address, and a query may hold a token.
        self._endpoint = Endpoint.of(model, self._url.partition("?")[0])
        self._limiter = self._endpoint.limiter()
        self._http = self._endpoint.http_client()
        self._http.headers.update(self._endpoint.authorization)
        self._http.headers.update(headers)

    async def aclose(self) -> None:
        """Close the connections."""
        await self._http.aclose()

    async def post(self, intent: str) -> str:
        """Post an intent, and return the body of the reply."""
        endpoint = self._endpoint
        try:
            async with self._limiter, asyncio.timeout(endpoint.timeout_s):
                reply = await self._http.post(self._url, json={"intent": intent})
        except TimeoutError:
            raise endpoint.timed_out() from None
        except httpx2.ConnectError:
            raise endpoint.unreachable() from None
        except (httpx2.HTTPError, httpx2.InvalidURL):
            raise ModelError(f"{endpoint.address} sent no whole reply.") from None
        if reply.status_code != httpx2.codes.OK:
            raise endpoint.refusal(reply.status_code)
        return reply.text

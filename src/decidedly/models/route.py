"""An application's own endpoint: it is posted {"intent": ...}, and replies with its decision."""

import asyncio
from collections.abc import Mapping

import httpx2

from decidedly.checks import quoted
from decidedly.errors import InputError, ModelError
from decidedly.models.endpoints import Bounds, refusal, unreachable
from decidedly.models.keys import require_key
from decidedly.models.model import Model, check_url


class Route:
    def __init__(self, model: Model, headers: Mapping[str, str]) -> None:
        check_url(model.target, "The address after route:")
        for name, value in headers.items():
            if not (name + value).isascii() or not (name + value).isprintable() or " " in name:
                raise InputError(
                    f"The header {quoted(name)} holds a character that HTTP does not allow."
                )
        key = {"Authorization": f"Bearer {require_key(model.key_env)}"} if model.key_env else {}
        self._model = model
        self._address = model.target.partition("?")[0]  # a query may hold a token
        self._bounds = Bounds.of(model)
        self._limiter = self._bounds.limiter()
        self._client = httpx2.AsyncClient(headers={**key, **headers}, timeout=None)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def post(self, intent: str) -> str:
        """The reply's body. A redirect is not followed, as the headers would go with it."""
        try:
            async with self._limiter, asyncio.timeout(self._bounds.timeout_s):
                reply = await self._client.post(self._model.target, json={"intent": intent})
        except TimeoutError:
            raise self._bounds.timed_out(self._address) from None
        except httpx2.ConnectError:
            raise unreachable(self._address) from None
        except (httpx2.HTTPError, httpx2.InvalidURL):
            raise ModelError(f"{self._address} sent no whole reply.") from None
        if reply.status_code != httpx2.codes.OK:
            raise refusal(self._address, reply.status_code, self._model.key_env)
        return reply.text

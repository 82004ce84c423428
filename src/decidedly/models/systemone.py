"""Jev, or any System One server, through the official SDK."""

import asyncio
import os

import typesafe_sdk as sdk
from aiolimiter import AsyncLimiter
from pydantic import ValidationError

from decidedly.errors import DecidedlyError, InputError, ModelError, TooLongError, first_problem
from decidedly.models.endpoints import refusal, unreachable
from decidedly.models.keys import JEV_KEY, find_key, require_key
from decidedly.models.model import Model, check_url
from decidedly.progress import Progress
from decidedly.protocol.answers import Answer, NoulAnswer, Response
from decidedly.protocol.limits import Limits
from decidedly.protocol.questions import Choice, Noul, Question, Request

_REQUESTS_PER_SECOND = 20.0
_JEV_TIMEOUT_S = 10.0
_OTHER_TIMEOUT_S = 120.0
_RETRY_WINDOW = 4  # in timeouts: no retry starts later than this
_NO_KEY = "none"  # the SDK insists on one


class SystemOneDecider:
    billed = True

    def __init__(self, model: Model) -> None:
        is_jev = model.kind == "jev"
        self.name = str(model.name)
        self.limits = Limits()
        # Jev's key never goes to an address given by --base-url unless --key-env says so.
        self._key_env = model.key_env or (None if model.base_url else JEV_KEY)
        self._key = require_key(self._key_env) if self._key_env else None
        address = model.base_url or os.environ.get(sdk.constants.BASE_URL_ENV, "").strip()
        if not address and find_key(sdk.constants.BASE_URL_ENV):
            # Obeyed, a stray .env could redirect a key. Ignored, the text would go to Jev unasked.
            raise InputError(
                f"{sdk.constants.BASE_URL_ENV} is not read from .env; export it, or use --base-url."
            )
        if address:
            check_url(address, sdk.constants.BASE_URL_ENV)
        self._address = (address or sdk.constants.DEFAULT_BASE_URL).rstrip("/").removesuffix("/v1")
        self._timeout_s = model.timeout_s or (_JEV_TIMEOUT_S if is_jev else _OTHER_TIMEOUT_S)
        rate = model.requests_per_second or _REQUESTS_PER_SECOND
        self._limiter = AsyncLimiter(1, 1 / rate) if rate < 10 else AsyncLimiter(rate / 2, 0.5)
        self._client = sdk.AsyncTypeSafeClient(
            api_key=self._key or _NO_KEY,
            base_url=self._address,
            model=_jev_version(model.target) if is_jev else model.target,
            timeout=self._timeout_s,
            compression=None if is_jev and not model.base_url else False,
            # A server that is merely slow must not be handed the same work again.
            retry=sdk.RetryPolicy(
                max_retries=3, api_timeout_error=is_jev, timeout=_RETRY_WINDOW * self._timeout_s
            ),
        )

    @classmethod
    async def open(cls, model: Model, progress: Progress) -> "SystemOneDecider":
        return cls(model)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def decide(self, request: Request) -> Response:
        try:
            # The SDK's timeout is for each read, which a server that drips would never reach.
            async with self._limiter, asyncio.timeout((_RETRY_WINDOW + 1) * self._timeout_s):
                reply = await self._client.system_one(**request.to_wire())
            response = Response.model_validate(reply.model_dump())
        except (sdk.TypeSafeError, TimeoutError) as error:
            raise self._explain(error) from None  # the cause could quote the key
        except ValidationError as error:
            problem = first_problem(error)
            raise ModelError(f"{self._address} sent an unusable reply ({problem}).") from error
        for name, question in request.questions.items():
            if not _answers(response.answers.get(name), question):
                raise ModelError(
                    f"{self._address} left question {name!r} unanswered, or answered with other "
                    "options than those offered. Check that it speaks System One."
                )
        return response

    def _explain(self, error: Exception) -> DecidedlyError:
        address = self._address
        if isinstance(error, TimeoutError):
            return ModelError(
                f"{address} gave no answer in {self._timeout_s:g} s; raise --timeout."
            )
        if isinstance(error, sdk.TypeSafeAPIConnectionError):
            return unreachable(address)
        if isinstance(error, sdk.TypeSafeAPIResponseValidationError):
            return ModelError(
                f"{address} did not reply in the System One format; check the address."
            )
        if not isinstance(error, sdk.TypeSafeAPIError):
            return ModelError(f"Cannot send the request to {address}: {error}")
        if error.status in (401, 402, 403, 404):
            return refusal(address, error.status, self._key_env)
        if error.status == 413 or "max_tokens_exceeded" in str(error.body):
            return TooLongError(
                f"The request is too long for {address}. Shorten the text, or lower "
                "--max-questions or --max-options."
            )
        if error.status in (429, 529):
            return ModelError(
                f"{address} stayed busy ({error.status}); wait, or lower --rate-limit."
            )
        said = " ".join(str(error).partition(": ")[2].split())
        said = said.replace(self._key, "[key]") if self._key else said
        hint = " If it has caps, state them with --max-options and --max-questions."
        return ModelError(
            f"{address} answered {error.status if '<' in said else said[:200]}."
            + (hint if error.status in (400, 422) else "")
        )


def _jev_version(version: str) -> str:
    return f"jev-{version.removeprefix('jev-') or 'latest'}"


def _answers(answer: Answer | None, question: Question) -> bool:
    if answer is None or answer.type != question.type:
        return False
    if isinstance(answer, NoulAnswer) or isinstance(question, Noul):
        return True
    offered = question.criteria if isinstance(question, Choice) else range(len(question.criteria))
    return set(answer.probabilities) == set(offered)

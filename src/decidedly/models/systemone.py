"""Jev, or any System One server, through the official SDK."""

import asyncio
import re

import typesafe_sdk as sdk
from aiolimiter import AsyncLimiter
from pydantic import ValidationError

from decidedly.checks import quoted
from decidedly.errors import (
    DecidedlyError,
    InputError,
    ModelError,
    RequestRefusedError,
    Setting,
    TooLongError,
    first_problem,
)
from decidedly.models.endpoints import refusal, unreachable
from decidedly.models.jev import ADDRESS_ENV, jev_named, moved_address
from decidedly.models.keys import JEV_KEY, find_key, require_key
from decidedly.models.model import Model, check_url
from decidedly.models.redaction import redact
from decidedly.progress import Progress
from decidedly.protocol.answers import Answer, NoulAnswer, Response, Usage
from decidedly.protocol.limits import Limits
from decidedly.protocol.portable import foregone, portable, retold
from decidedly.protocol.questions import Choice, Noul, Question, Request, compact_json

_REQUESTS_PER_SECOND = 20.0
_JEV_TIMEOUT_S = 10.0
_OTHER_TIMEOUT_S = 120.0
_RETRY_WINDOW = 4  # in timeouts: no retry starts later than this
_ROUNDING = 0.005  # half of the last decimal that Jev shows
_LEAST_SLACK = 0.02
_NO_KEY = "none"  # the SDK insists on one
_NO_USAGE = Usage(input_tokens=0, output_tokens=0)


class SystemOneDecider:
    billed = True

    def __init__(self, model: Model) -> None:
        self.name = str(model.name)
        self.limits = Limits()
        # Jev's key never goes to an address given by --base-url unless --key-env says so.
        self._key_env = model.key_env or (None if model.base_url else JEV_KEY)
        self._key = require_key(self._key_env) if self._key_env else None
        address = model.base_url or moved_address()
        if not address and find_key(ADDRESS_ENV):
            # Obeyed, a stray .env could redirect a key. Ignored, the text would go to Jev unasked.
            raise InputError(
                f"{ADDRESS_ENV} is not read from .env; export it, or use ", Setting("base_url"), "."
            )
        if address:
            check_url(address, ADDRESS_ENV)
        self._address = (address or sdk.constants.DEFAULT_BASE_URL).rstrip("/").removesuffix("/v1")
        self._version = self.name  # until the server has named one
        self._is_jev = is_jev = self._address == sdk.constants.DEFAULT_BASE_URL
        self._timeout_s = model.timeout_s or (_JEV_TIMEOUT_S if is_jev else _OTHER_TIMEOUT_S)
        rate = model.requests_per_second or _REQUESTS_PER_SECOND
        self._limiter = AsyncLimiter(1, 1 / rate) if rate < 10 else AsyncLimiter(rate / 2, 0.5)
        self._client = sdk.AsyncTypeSafeClient(
            api_key=self._key or _NO_KEY,
            base_url=self._address,
            model=jev_named(model.target) if model.kind == "jev" else model.target,
            timeout=self._timeout_s,
            compression=None if is_jev else False,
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
        """Jev takes all that the protocol allows. Other servers get what all of them take."""
        if self._is_jev:
            return await self._send(request)
        asked = request.questions
        answers = {name: foregone(it) for name, it in asked.items()}
        sent = {name: portable(it) for name, it in asked.items() if not answers[name]}
        response = Response(model=self._version, answers={}, usage=_NO_USAGE)
        if sent:
            response = await self._send(Request(state=request.state, questions=sent))
            self._version = response.model
        told = {
            name: answer or retold(response.answers[name], sent[name], asked[name])
            for name, answer in answers.items()
        }
        return response.model_copy(update={"answers": told})

    async def _send(self, request: Request) -> Response:
        try:
            # The SDK's timeout is for each read, which a server that drips would never reach.
            async with self._limiter, asyncio.timeout((_RETRY_WINDOW + 1) * self._timeout_s):
                reply = await self._client.system_one(**request.to_wire())
            response = Response.model_validate(reply.model_dump())
        except (sdk.TypeSafeError, TimeoutError) as error:
            raise self._explain(error, request) from None  # the cause could quote the key
        except ValidationError as error:
            problem = first_problem(error)
            raise ModelError(f"{self._address} sent an unusable reply ({problem}).") from error
        for name, question in request.questions.items():
            if not _answers(response.answers.get(name), question):
                raise ModelError(
                    f"{self._address} left question {quoted(name)} unanswered, or answered with "
                    "other options than those offered. Check that it speaks System One."
                )
        if flaw := _flaw_in(response):
            raise ModelError(f"{self._address} sent an unusable reply ({flaw}).")
        return response

    def _explain(self, error: Exception, request: Request) -> DecidedlyError:
        address = self._address
        if isinstance(error, TimeoutError):
            return ModelError(
                f"{address} gave no answer in {self._timeout_s:g} s; raise ",
                Setting("timeout_s"),
                ".",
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
                f"The request is too long for {address}. Shorten the text, or lower ",
                Setting("max_questions"),
                " or ",
                Setting("max_options"),
                ".",
            )
        if error.status in (429, 529):
            return ModelError(
                f"{address} stayed busy ({error.status}); wait, or lower ",
                Setting("requests_per_second"),
                ".",
            )
        said = str(error).partition(f": {error.status}")[2].partition(" (request_id=")[0]
        sent = request.state if isinstance(request.state, str) else compact_json(request.state)
        refused = refusal(address, error.status, self._key_env, redact(said, sent, self._key))
        if error.status not in (400, 422):
            return refused
        if "model" in said.lower() and not re.search("option|question|criteria|choice", said, re.I):
            return ModelError(refused, " Check the model's name.")
        return RequestRefusedError(
            refused,
            " If it has caps, state them with ",
            Setting("max_options"),
            " and ",
            Setting("max_questions"),
            ".",
        )


def _flaw_in(response: Response) -> str | None:
    if min(response.usage.input_tokens or 0, response.usage.output_tokens or 0) < 0:
        return "its usage is negative"
    for name, answer in response.answers.items():
        if not isinstance(answer, NoulAnswer):
            shares = list(answer.probabilities.values())
            total = sum(shares)
            rounded = sum(map(bool, shares)) if total > 1 else len(shares)  # a 0 was not raised
            if not total or round(abs(total - 1), 6) > max(_LEAST_SLACK, _ROUNDING * rounded):
                return f"the probabilities for {quoted(name)} sum to {total:.3g}"
    return None


def _answers(answer: Answer | None, question: Question) -> bool:
    if answer is None or answer.type != question.type:
        return False
    if isinstance(answer, NoulAnswer) or isinstance(question, Noul):
        return True
    offered = question.criteria if isinstance(question, Choice) else range(len(question.criteria))
    return set(answer.probabilities) == set(offered)

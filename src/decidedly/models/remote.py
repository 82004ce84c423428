"""What the clients of decision APIs share, whichever wire format they speak."""

from abc import ABC, abstractmethod

from decidedly.checks import quoted
from decidedly.errors import DecidedlyError, ModelError, RequestRefusedError, Setting, TooLongError
from decidedly.models.caps import is_too_long, lowered_limits, reason_in
from decidedly.models.endpoints import Endpoint
from decidedly.models.redaction import redact
from decidedly.protocol.answers import Answer, NoulAnswer, Response, Usage
from decidedly.protocol.limits import Limits
from decidedly.protocol.portable import foregone, portable, retold
from decidedly.protocol.questions import Choice, Noul, Question, Request, compact_json

# Half of the last decimal that Jev shows.
_ROUNDING = 0.005
# A sum of probabilities may always be this far from 1.
_LEAST_SLACK = 0.02
_NO_USAGE = Usage(input_tokens=0, output_tokens=0)
# A server refuses a request that is past a cap with one of these. llama.cpp alone may use 500.
_CAP_STATUSES = (400, 413, 422, 500)
_PARTS_OF_A_QUESTION = ("option", "question", "criteria", "choice")


class RemoteDecider(ABC):
    """A decision model on a server, which is sent questions in a form that every server takes.

    `limits` falls whenever a refusal shows a cap. The refusal is then raised as a `TooLongError`,
    on which an account splits the request and sends it again.
    """

    billed = True

    def __init__(self, name: str, endpoint: Endpoint, limits: Limits) -> None:
        self.name = name
        self.limits = limits
        self._endpoint = endpoint
        self._served_name = name  # until the server has named a version

    @abstractmethod
    async def _send(self, request: Request) -> Response:
        """Send a request as it is, and return the reply unchecked."""

    async def decide(self, request: Request) -> Response:
        """Answer a request. A question that has only one possible answer is not sent."""
        asked = request.questions
        known = {name: foregone(question) for name, question in asked.items()}
        sent = {name: portable(question) for name, question in asked.items() if not known[name]}
        response = Response(model=self._served_name, answers={}, usage=_NO_USAGE)
        if sent:
            response = await self._exchange(Request(state=request.state, questions=sent))
            self._served_name = response.model
        answers = {
            name: answer or retold(response.answers[name], sent[name], asked[name])
            for name, answer in known.items()
        }
        return response.model_copy(update={"answers": answers})

    async def _exchange(self, request: Request) -> Response:
        """Send a request as it is, and return a reply that answers exactly what was asked."""
        response = await self._send(request)
        for name, question in request.questions.items():
            if not _fits(response.answers.get(name), question):
                raise ModelError(
                    f"{self._endpoint.address} left question {quoted(name)} unanswered, or "
                    "answered with other options than those offered. Check the address."
                )
        if flaw := _flaw_in(response):
            raise self._unusable(flaw)
        return response

    def _unusable(self, flaw: str) -> ModelError:
        return ModelError(f"{self._endpoint.address} sent an unusable reply ({flaw}).")

    def _refusal(self, status: int, body: object, request: Request) -> DecidedlyError:
        """Return the error for a refused request, and learn from it any cap that it shows."""
        address, reason = self._endpoint.address, reason_in(body)
        state = request.state if isinstance(request.state, str) else compact_json(request.state)
        redacted = redact(reason, state, self._endpoint.key)
        if status in _CAP_STATUSES:
            if limits := lowered_limits(self.limits, request, reason):
                self.limits = limits
                return TooLongError(f"The request is past a cap of {address}: {redacted}.")
            if is_too_long(status, body):
                explanation = f" ({redacted})" if redacted else ""
                return TooLongError(
                    f"The request is too long for {address}{explanation}. Shorten the text."
                )
        refusal = self._endpoint.refusal(status, redacted)
        if not isinstance(refusal, RequestRefusedError):
            return refusal
        words = reason.lower()
        if "model" in words and not any(word in words for word in _PARTS_OF_A_QUESTION):
            return ModelError(refusal, " Check the model's name.")
        return RequestRefusedError(
            refusal,
            " If it has caps, state them with ",
            Setting("max_options"),
            " and ",
            Setting("max_questions"),
            ".",
        )


def _fits(answer: Answer | None, question: Question) -> bool:
    """Tell whether an answer is of the question's type, and over exactly its options or levels."""
    if answer is None or answer.type != question.type:
        return False
    if isinstance(answer, NoulAnswer) or isinstance(question, Noul):
        return True
    offered = question.criteria if isinstance(question, Choice) else range(len(question.criteria))
    return set(answer.probabilities) == set(offered)


def _flaw_in(response: Response) -> str | None:
    """Describe a number in a response that cannot be right, if there is one."""
    if min(response.usage.input_tokens or 0, response.usage.output_tokens or 0) < 0:
        return "its usage is negative"
    for name, answer in response.answers.items():
        if isinstance(answer, NoulAnswer):
            continue
        shares = list(answer.probabilities.values())
        total = sum(shares)
        # Any share may have been rounded down, but a zero cannot have been rounded up.
        rounded = sum(share > 0 for share in shares) if total > 1 else len(shares)
        if not total or round(abs(total - 1), 6) > max(_LEAST_SLACK, _ROUNDING * rounded):
            return f"the probabilities for {quoted(name)} sum to {total:.3g}"
    return None

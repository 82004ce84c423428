"""What a model takes in one request, and the yardstick for modelled hosted tokens and time."""

from dataclasses import dataclass

from decidedly.protocol.questions import Request
from decidedly.protocol.tokens import REQUEST_TOKENS, content_tokens, question_tokens

USD_PER_MILLION_TOKENS = 0.042
MAX_LEVELS = 10


@dataclass(frozen=True)
class Limits:
    """The defaults are Jev's."""

    options: int = 255
    questions: int = 1000
    request_tokens: int = 64_000
    context_tokens: int = 32_000  # the state and any one question


def modelled_tokens(request: Request) -> int:
    """What Jev would bill for a request, by a formula fitted to published bills."""
    questions = sum(map(question_tokens, request.questions.values()))
    return round(REQUEST_TOKENS + content_tokens(request.state) + questions)


def modelled_seconds(tokens: int) -> float:
    return 0.25 + 0.015 * tokens / 1000


def exceeds_tokens(request: Request, limits: Limits) -> bool:
    state = content_tokens(request.state)
    questions = [question_tokens(question) for question in request.questions.values()]
    return (
        state + sum(questions) > limits.request_tokens
        or state + max(questions) > limits.context_tokens
    )

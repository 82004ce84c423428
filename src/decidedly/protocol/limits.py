"""What a model takes in one request, and estimates of what a request would take on Jev."""

from dataclasses import dataclass

from decidedly.protocol.questions import Choice, Request
from decidedly.protocol.tokens import REQUEST_TOKENS, content_tokens, question_tokens

USD_PER_MILLION_TOKENS = 0.042  # Jev's list price for input tokens
MAX_LEVELS = 10  # in a Score

# Jev's time for a request is modelled as a fixed part, and a part that grows with its tokens.
_SECONDS_PER_REQUEST = 0.25
_SECONDS_PER_THOUSAND_TOKENS = 0.015


@dataclass(frozen=True)
class Limits:
    """The most that a model takes in one request. The defaults are Jev's."""

    options: int = 255  # in one Choice
    questions: int = 1000
    request_tokens: int = 64_000  # the state and all questions
    context_tokens: int = 32_000  # the state and any one question


def modelled_tokens(request: Request) -> int:
    """Estimate the tokens that Jev would bill for a request."""
    questions = sum(map(question_tokens, request.questions.values()))
    return round(REQUEST_TOKENS + content_tokens(request.state) + questions)


def modelled_seconds(tokens: int) -> float:
    """Estimate how long Jev would take over a request of this many tokens."""
    return _SECONDS_PER_REQUEST + _SECONDS_PER_THOUSAND_TOKENS * tokens / 1000


def exceeds_tokens(request: Request, limits: Limits) -> bool:
    """Tell whether a request is estimated to pass either of the limits on tokens."""
    state = content_tokens(request.state)
    questions = [question_tokens(question) for question in request.questions.values()]
    return (
        state + sum(questions) > limits.request_tokens
        or state + max(questions) > limits.context_tokens
    )


def exceeds_counts(request: Request, limits: Limits) -> bool:
    """Tell whether a request has too many questions, or a Choice with too many options."""
    return len(request.questions) > limits.questions or any(
        isinstance(question, Choice) and len(question.criteria) > limits.options
        for question in request.questions.values()
    )

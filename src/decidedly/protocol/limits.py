"""What a model takes in one request, and the yardstick for modelled hosted tokens and time."""

from dataclasses import dataclass

from decidedly.protocol.questions import Choice, Content, Noul, Question, Request, compact_json

USD_PER_MILLION_TOKENS = 0.042
MAX_LEVELS = 10

_REQUEST_TOKENS = 261
_ITEM_TOKENS = 8
_FREE_NAME_TOKENS = 3
_CHARS_PER_TOKEN = 5


@dataclass(frozen=True)
class Limits:
    """The defaults are Jev's."""

    options: int = 255
    questions: int = 1000
    request_tokens: int = 64_000
    context_tokens: int = 32_000  # the state and any one question


def _content_tokens(content: Content | None) -> float:
    return 0 if content is None else len(compact_json(content)) / _CHARS_PER_TOKEN


def state_tokens(state: Content) -> float:
    """The modelled cost of a request before its questions."""
    return _REQUEST_TOKENS + _content_tokens(state)


def question_tokens(question: Question) -> float:
    items: list[Content | None]
    long_names = 0.0
    if isinstance(question, Choice):
        items = list(question.criteria.values())
        long_names = sum(
            max(0, _content_tokens(name) - _FREE_NAME_TOKENS) for name in question.criteria
        )
    elif isinstance(question, Noul):
        items = list((question.criteria or {}).values())
    else:
        items = list(question.criteria)
    return long_names + sum(
        _ITEM_TOKENS + _content_tokens(part) for part in (question.instructions, *items)
    )


def modelled_tokens(request: Request) -> int:
    """What Jev would bill for a request, by a formula fitted to published bills."""
    return round(
        state_tokens(request.state) + sum(map(question_tokens, request.questions.values()))
    )


def modelled_seconds(tokens: int) -> float:
    return 0.25 + 0.015 * tokens / 1000


def exceeds_tokens(request: Request, limits: Limits) -> bool:
    state = state_tokens(request.state)
    questions = [question_tokens(question) for question in request.questions.values()]
    return (
        state + sum(questions) > limits.request_tokens
        or state + max(questions) > limits.context_tokens
    )

"""What a model takes in one request, and the yardstick for modelled hosted tokens and time."""

from dataclasses import dataclass

from decidedly.protocol.questions import Choice, Content, Question, Request, compact_json

USD_PER_MILLION_TOKENS = 0.042
MAX_LEVELS = 10

_REQUEST_TOKENS = 261
_ITEM_TOKENS = 8
_FREE_NAME_TOKENS = 3
_CHARS_PER_TOKEN = 5
_FREE_NAME_CHARS = _FREE_NAME_TOKENS * _CHARS_PER_TOKEN - len('""')


@dataclass(frozen=True)
class Limits:
    """The defaults are Jev's."""

    options: int = 255
    questions: int = 1000
    request_tokens: int = 64_000
    context_tokens: int = 32_000  # the state and any one question


def _content_tokens(content: Content) -> float:
    return len(compact_json(content)) / _CHARS_PER_TOKEN


def state_tokens(state: Content) -> float:
    """The modelled cost of a request before its questions."""
    return _REQUEST_TOKENS + _content_tokens(state)


def question_tokens(question: Question) -> float:
    criteria = question.criteria or {}
    parts = [
        question.instructions,
        *(criteria.values() if isinstance(criteria, dict) else criteria),
    ]
    # A scouting request has thousands of short, bare names, and those need no encoding.
    names = question.criteria if isinstance(question, Choice) else {}
    long_names = (name for name in names if len(name) > _FREE_NAME_CHARS or not name.isalnum())
    return (
        _ITEM_TOKENS * len(parts)
        + sum(_content_tokens(part) for part in parts if part is not None)
        + sum(max(0, _content_tokens(name) - _FREE_NAME_TOKENS) for name in long_names)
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

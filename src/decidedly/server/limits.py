"""Refuses a request that is past a model's limits, before any work is done on it."""

from decidedly.protocol.limits import MAX_LEVELS, Limits, exceeds_tokens
from decidedly.protocol.questions import Choice, Request, Score
from decidedly.server.api_errors import invalid, too_long


def check_limits(request: Request, limits: Limits) -> None:
    """Raise an ApiError if the request has too many questions, options, levels or tokens."""
    if len(request.questions) > limits.questions:
        raise invalid(["questions"], f"At most {limits.questions} questions", "too_long")
    for name, question in request.questions.items():
        place = ["questions", name, "criteria"]
        if isinstance(question, Choice) and len(question.criteria) > limits.options:
            raise invalid(place, f"At most {limits.options} options", "too_long")
        if isinstance(question, Score) and len(question.criteria) > MAX_LEVELS:
            raise invalid(place, f"At most {MAX_LEVELS} levels", "too_long")
    if exceeds_tokens(request, limits):
        raise too_long(
            f"This model takes {limits.context_tokens:,} tokens for the state and one question, "
            f"and {limits.request_tokens:,} in a request. Shorten the state or send fewer "
            "questions."
        )

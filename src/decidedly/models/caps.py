"""Reads a server's caps out of its refusals, so that users need not state them.

No server reports a cap in a form meant for programs. The patterns here cover the wording of
llama.cpp, Ollama, vLLM, SGLang, OpenAI and Jev, and of servers that validate with Pydantic.
"""

import re
from dataclasses import replace
from http import HTTPStatus

from decidedly.protocol.limits import Limits
from decidedly.protocol.questions import Choice, Request

_TOO_LONG = re.compile(
    r"max_tokens_exceeded|context[ _](size|length|window|tokens)|fit in the context"
    r"|maximum (model|allowed( input)?) length|too large to process|input is never truncated",
    re.IGNORECASE,
)
# The number is the upper bound: "at most 26", "more than 26", "2 to 26", "maximum length 400".
_BOUND = re.compile(
    r"(?:at most|more than|up to|(?:maximum|limit)(?: is| of| length)?"
    r"|\b[12] ?(?:to|and|[-\u2013])) ?(\d{1,6})\b(?! (?:levels|characters|tokens|bytes|KiB))",
    re.IGNORECASE,
)
_OPTIONS = re.compile(r"\b(options|choices|candidates|criteria)\b", re.IGNORECASE)
_QUESTIONS = re.compile(r"\bquestions\b(?![.\[])", re.IGNORECASE)
_TOO_MANY = re.compile(r"too many (options|choices|questions)", re.IGNORECASE)
_LEAST_OPTIONS = 2


def reason_in(body: object) -> str:
    """Return the words of an error's body, without any copy of the request that it holds."""
    if isinstance(body, list):
        return "; ".join(map(reason_in, body))
    if not isinstance(body, dict):
        return "" if body is None else str(body)
    for key in ("error", "detail", "message"):
        if body.get(key):
            return reason_in(body[key])
    place = body.get("loc")
    if isinstance(place, list) and place:
        return f"{place[-1]}: {body.get('msg')}"
    return str(body.get("error_type") or "")


def is_too_long(status: int, body: object) -> bool:
    """Tell whether a refusal says that the request has more tokens or bytes than are allowed."""
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        return True
    details = body.get("detail", body) if isinstance(body, dict) else None
    codes = (
        f"{details.get('error_type')} {details.get('code')}" if isinstance(details, dict) else ""
    )
    return bool(_TOO_LONG.search(f"{codes} {reason_in(body)}"))


def lowered_limits(limits: Limits, request: Request, reason: str) -> Limits | None:
    """Return limits with the cap on options or questions that `reason` says the request passed.

    It is None if the reason speaks of no such cap, or of one that the request was within.
    """
    choices = [question for question in request.questions.values() if isinstance(question, Choice)]
    if _OPTIONS.search(reason):
        sent = max((len(choice.criteria) for choice in choices), default=0)
        cap = _cap_in(reason, sent)
        if _LEAST_OPTIONS <= cap < sent:
            return replace(limits, options=min(cap, limits.options))
    elif _QUESTIONS.search(reason):
        sent = len(request.questions)
        cap = _cap_in(reason, sent)
        if 1 <= cap < sent:
            return replace(limits, questions=min(cap, limits.questions))
    return None


def _cap_in(reason: str, sent: int) -> int:
    """Return the cap that a reason names, or half of `sent` if it only says "too many"."""
    if bounds := _BOUND.findall(reason):
        return int(bounds[-1])
    return (sent + 1) // 2 if _TOO_MANY.search(reason) else sent

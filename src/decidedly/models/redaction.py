"""A server's reason for a refusal, made fit to record: it may quote the request or the key."""

import json
import re
from itertools import groupby

_SHOWN_CHARS = 240
_WORD = re.compile(r"\w+")
_FRAGMENT_CHARS = 4
# Alone, one of these tells nothing about a user, and a reason is hard to read without it.
_ORDINARY = re.compile(
    "a|an|and|are|at|be|by|do|does|for|from|has|in|is|it|large|long|many|may|model|more|must|no|not"
    "|of|on|one|only|or|s|small|text|than|that|the|this|to|too|use|value|was|with|you|your",
    re.IGNORECASE,
)


def redact(reason: str, sent: str, key: str | None) -> str:
    """Return the reason with `[…]` for whatever it shares with the user's text or the key."""
    if re.search(r"<(!doctype|html|body)", reason, re.IGNORECASE):
        return ""
    text = " ".join((reason.replace(key, "[key]") if key else reason).split())[:_SHOWN_CHARS]
    escaped = json.dumps(sent) + ascii(sent.encode(errors="replace"))  # A server may echo it so.
    private = f"{sent} {escaped} {key or ''}".casefold()
    words = set(_WORD.findall(private))

    def is_shared(match: re.Match[str]) -> bool:
        word = match[0].casefold()
        telling = len(word) >= _FRAGMENT_CHARS or not word.isascii()
        return word in words or (telling and word in private)

    runs = [list(run) for hit, run in groupby(_WORD.finditer(text), is_shared) if hit]
    for run in reversed(runs):
        if not all(_ORDINARY.fullmatch(match[0]) for match in run):
            text = f"{text[: run[0].start()]}[…]{text[run[-1].end() :]}"
    return text.rstrip(".")

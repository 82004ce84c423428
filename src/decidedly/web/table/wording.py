"""Errors for someone who has a page before them, and no command line."""

import re

from decidedly.errors import DecidedlyError, worded
from decidedly.flag_names import as_flag
from decidedly.running.budget import LimitError

_ADVICE_ON_FLAGS = re.compile(r"(;|(?<=\.)) (?:(?![.;] ).)*\s--[a-z].*?(\.(?= )|\.?\Z)")


def in_page_words(error: DecidedlyError) -> str:
    if isinstance(error, LimitError):
        limit = error.limit.removeprefix("max_")
        return f"One run's limit on {limit} was reached. What is done is kept; run again to go on."
    return _ADVICE_ON_FLAGS.sub(lambda found: "." if found[1] else "", worded([error], as_flag))

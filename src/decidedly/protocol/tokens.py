"""Estimates how many tokens Jev counts.

Its tokenizer is not published, so every constant here is fitted to published bills.
"""

import re
from collections.abc import Iterable

from decidedly.protocol.questions import Choice, Content, Noul, Question, compact_json

REQUEST_TOKENS = 260  # billed for every request, but not counted toward the limits

# What each part of a request costs on top of its own text.
_QUESTION_TOKENS = {"noul": 6, "choice": 10, "score": 12}
_OPTION_TOKENS = 5  # also for a level of a Score
_DESCRIPTION_TOKENS = 6
_SIDE_TOKENS = 8
_KEY_TOKENS = 4  # for each key of a JSON object

_ONE_TOKEN = re.compile(
    r"_?[A-Za-z]{1,10}"  # up to ten Latin letters
    r"|[0-9]"
    r"| (?=[0-9])"  # the space before a number
    r"|[!-/:-@\[-`{-~]{1,3}"  # up to three punctuation marks
    r"|\n+"
    r"| {2,16}"
    r"|[\u2000-\uabff\ud7b0-\U0010ffff]"  # a character of Chinese or Japanese, an emoji, a symbol
)
# These scripts take a fraction of a token for each character.
_TOKENS_PER_CHARACTER = {
    re.compile(r"[\u0370-\u1dff]+"): 0.72,  # Greek, Cyrillic, Arabic, those of India and others
    re.compile(r"[\uac00-\ud7af]+"): 0.9,  # Korean
}


def content_tokens(content: Content | None) -> float:
    """Estimate the tokens of a state, of instructions or of a description."""
    if content is None:
        return 0
    if isinstance(content, str):
        return _text_tokens(content)
    text = compact_json(content)
    keys = text.count('":')
    return _text_tokens(text) + _KEY_TOKENS * keys


def question_tokens(question: Question) -> float:
    """Estimate the tokens of a question, with its instructions and its criteria."""
    tokens = _QUESTION_TOKENS[question.type] + content_tokens(question.instructions)
    if isinstance(question, Noul):
        return tokens + _parts_tokens((question.criteria or {}).values(), _SIDE_TOKENS)
    if isinstance(question, Choice):
        # A scouting request has thousands of names, so they are counted in one pass.
        all_names = "\t".join(question.criteria)
        tokens += _OPTION_TOKENS * len(question.criteria) + _text_tokens(all_names)
        return tokens + _parts_tokens(question.criteria.values(), _DESCRIPTION_TOKENS)
    return tokens + _parts_tokens(question.criteria, _OPTION_TOKENS)


def _text_tokens(text: str) -> float:
    _, whole_tokens = _ONE_TOKEN.subn("", text)  # counts the matches without listing them
    if text.isascii():
        return whole_tokens
    return whole_tokens + sum(
        rate * (len(text) - len(script.sub("", text)))
        for script, rate in _TOKENS_PER_CHARACTER.items()
    )


def _parts_tokens(parts: Iterable[Content | None], overhead: int) -> float:
    """Add up the tokens of the parts that are present, with an overhead for each."""
    return sum(overhead + content_tokens(part) for part in parts if part is not None)

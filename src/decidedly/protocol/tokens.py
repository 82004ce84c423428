"""How many tokens Jev counts. Its tokenizer is not published, so this is fitted to bills."""

import re
from collections.abc import Iterable

from decidedly.protocol.questions import Choice, Content, Noul, Question, compact_json

REQUEST_TOKENS = 260  # billed, but not counted toward the limits

_QUESTION_TOKENS = {"noul": 6, "choice": 10, "score": 12}
_OPTION_TOKENS = 5  # a level's too
_DESCRIPTION_TOKENS = 6
_SIDE_TOKENS = 8
_KEY_TOKENS = 4

# One token each: up to ten Latin letters, a digit, the space before a number, a few marks, a line
# break, or a character of Chinese, Japanese, an emoji and the like.
_PIECE = re.compile(
    r"_?[A-Za-z]{1,10}|[0-9]| (?=[0-9])|[!-/:-@\[-`{-~]{1,3}|\n+| {2,16}"
    r"|[\u2000-\uabff\ud7b0-\U0010ffff]"
)
# Greek, Cyrillic, Arabic, the scripts of India and others that spell words out; then Korean.
_SCRIPTS = ((re.compile(r"[\u0370-\u1dff]+"), 0.72), (re.compile(r"[\uac00-\ud7af]+"), 0.9))


def content_tokens(content: Content | None) -> float:
    if content is None:
        return 0
    text = content if isinstance(content, str) else compact_json(content)
    tokens: float = _PIECE.subn("", text)[1]
    if not text.isascii():
        tokens += sum(rate * (len(text) - len(script.sub("", text))) for script, rate in _SCRIPTS)
    return tokens if isinstance(content, str) else tokens + _KEY_TOKENS * text.count('":')


def question_tokens(question: Question) -> float:
    tokens = _QUESTION_TOKENS[question.type] + content_tokens(question.instructions)
    if isinstance(question, Noul):
        return tokens + _each((question.criteria or {}).values(), _SIDE_TOKENS)
    if not isinstance(question, Choice):
        return tokens + _each(question.criteria, _OPTION_TOKENS)
    # A scouting request has thousands of names, so they are counted in one pass.
    names = _OPTION_TOKENS * len(question.criteria) + content_tokens("\t".join(question.criteria))
    return tokens + names + _each(question.criteria.values(), _DESCRIPTION_TOKENS)


def _each(parts: Iterable[Content | None], framing: int) -> float:
    return sum(framing + content_tokens(part) for part in parts if part is not None)

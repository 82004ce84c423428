"""Keeps "yes" and "no" from opening the reply to anything but a yes-or-no question.

Small models answer "What does a swim cost?" with "No, a swim costs £4.50". These rules know only
English. A question in another language has none of their words, and so may get any reply.
"""

import re
from collections.abc import Sequence

from decidedly.tasks.compose.words import folded

_QUESTION_WORD = r"(?:what|who|whom|whose|which|when|where|why|how)\b"
_AUXILIARY = (
    r"(?:am|is|are|was|were|do|does|did|have|has|had|can|cannot|could|shall|should|will|would|may"
    r"|might|must|\w+n'?t(?<!want))\b"
)
# "Is it open?", "When it rains, is it open?" and "It is open, isn't it?"
_INVERTED_CLAUSE = re.compile(rf"(?:^|[,;:]\s*)(?:(?:and|but|so|or)\s+)?{_AUXILIARY}\s+\w")
# "What, if anything, does it cost?" has an inverted clause too.
_INTERRUPTED_QUESTION = re.compile(rf"{_QUESTION_WORD}\s*,")
# "Can you tell me what it costs?" wants more than a yes.
_POLITE_REQUEST = re.compile(rf"\b(?:tell (?:me|us)|you know|explain|say)\s+{_QUESTION_WORD}")
_ASKS_FOR_YES_OR_NO = re.compile(
    r"\b(?:yes or no|yes/no|true or false|whether|(?:tell me|tell us|know|wonder|wondering) if)\b"
)
_SENTENCE = re.compile(r"\w(?:[^.!?\n]|\.(?=\S))*[.!?]*")
# "No" counts only alone or before a mark, and so not in "no-one" or the phrase "no more".
_YES_OR_NO = re.compile(r"(?:yes|yeah|yep|nope)\b|no(?:$|[,.!;:])")


def may_answer_yes_or_no(message: str, choices: Sequence[str] = ()) -> bool:
    """Tell whether a reply to a message may open with yes or no.

    `choices` are the only words or phrases that the reply may hold, if it has such a list. Where
    they offer nothing else, the user wants a yes or a no.
    """
    if choices and all(map(is_yes_or_no, choices)):
        return True
    text = folded(message)
    if _ASKS_FOR_YES_OR_NO.search(text):
        return True
    return any(map(_is_yes_or_no_question, _SENTENCE.findall(text)))


def is_question(message: str) -> bool:
    """Tell whether a message asks something, by its question mark or its first word."""
    text = folded(message).strip()
    return "?" in text or re.match(_QUESTION_WORD, text) is not None


def is_yes_or_no(text: str) -> bool:
    """Tell whether a word or a phrase is a yes or a no, or opens with one as "No, thanks" does."""
    return _YES_OR_NO.match(folded(text).strip()) is not None


def _is_yes_or_no_question(sentence: str) -> bool:
    if _POLITE_REQUEST.search(sentence) or _INTERRUPTED_QUESTION.match(sentence):
        return False
    if _INVERTED_CLAUSE.search(sentence):
        return True
    # "Hungry?" and "It opens on Sunday?" are such questions, but "It costs how much?" is not.
    return "?" in sentence and not re.search(rf"\b{_QUESTION_WORD}", sentence)

"""Decides whether a text answers a question, and with which sentence."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from decidedly.protocol.questions import Noul, Request
from decidedly.tasks.compose.composer import Brief
from decidedly.tasks.compose.vocabulary import folded, words_in
from decidedly.tasks.task import Task

RULE = "Answer from the text alone, in one short, complete sentence."
EXAMPLES = {
    "The kiln is fired on Mondays. It takes nine hours to cool.\n\nHow long does it cool for?": (
        "It takes nine hours to cool."
    ),
    "Pears are sold by the crate, and never singly.\n\nCan I buy one pear?": (
        "No, pears are sold by the crate."
    ),
}

_PASSAGE_CHARS = 1500
# A stop after an initial or a title ends no sentence, nor does a line that was only wrapped.
_BREAK = re.compile(
    r"""(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Dr|Mr|Ms|St|No)\.)(?<!\bMrs\.)\s+(?![a-z\s])
    | (?<=[.!?]["')\u201d])\s+ | (?<=[\u3002\uff01\uff1f]) | \n\s*(?![a-z\s])""",
    re.VERBOSE,
)


def answering_passage(brief: Brief, text: str, answer_at: float) -> Task[str | None]:
    """The part of the text that is likeliest to answer the question, if any is likely enough."""
    enough = Noul(instructions=f"Does the text say enough to answer {_standing_alone(brief)}?")
    passages = list(_passages(text))
    responses = yield [Request(state=each, questions={"enough": enough}) for each in passages]
    chances = [response.noul("enough") for response in responses]
    return passages[chances.index(max(chances))] if max(chances) >= answer_at else None


def source_of(reply: str, question: str, passage: str) -> str:
    """The sentence that the reply took most from. A word that many sentences share counts less."""
    sentences = [each.strip() for each in _sentences(passage)]
    held = [set(words_in(folded(sentence))) for sentence in sentences]
    counts = Counter(word for words in held for word in words)
    said, asked = set(words_in(folded(reply))), set(words_in(folded(question)))

    def taken(words: set[str]) -> float:
        new = (words & said) - asked
        return sum(len(it) * (1 + (it in new)) / counts[it] for it in words & (said | asked))

    return sentences[held.index(max(held, key=taken))]


def _standing_alone(brief: Brief) -> str:
    """A question such as "And on Sundays?" makes sense only after the one before it."""
    earlier = [message.content for message in brief.messages[:-1] if message.role == "user"]
    return f'"{brief.question}"' + (f', asked after "{earlier[-1]}"' if earlier else "")


def _sentences(text: str) -> list[str]:
    """Each with the space that follows it."""
    edges = sorted({0, len(text), *(match.end() for match in _BREAK.finditer(text))})
    return [text[start:end] for start, end in pairwise(edges)]


def _passages(text: str) -> Iterator[str]:
    """Each opens with the last sentence of the one before, which a pronoun may refer to."""
    held: list[str] = []
    for sentence in _sentences(text):
        if len(held) > 1 and sum(map(len, [*held, sentence])) > _PASSAGE_CHARS:
            yield "".join(held).strip()
            del held[:-1]
        held.append(sentence)
    yield "".join(held).strip()

"""Decides whether a text answers a question, and with which sentence."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from decidedly.protocol.drafts import Place
from decidedly.protocol.questions import Noul
from decidedly.tasks.compose.composer import Brief
from decidedly.tasks.compose.vocabulary import folded, words_in
from decidedly.tasks.task import Task

_UNKNOWN = "Unknown"
_RULE = (
    "Answer from the text alone, in one short, complete sentence. If the text does not give the "
    f'answer, reply only "{_UNKNOWN}".'
)
_KILN = "The kiln is fired on Mondays by Edda. It then takes nine hours to cool."
_PEARS = "Pears are sold by the crate, and never singly. The stall shut in June, after a flood."
_EXAMPLES = {
    f"{_KILN}\n\nHow long does it cool for?": "It takes nine hours to cool.",
    f"{_KILN}\n\nHow long does a firing last?": f"{_UNKNOWN}.",
    f"{_PEARS}\n\nWhat does a crate cost?": f"{_UNKNOWN}.",
    f"{_PEARS}\n\nCan I buy one pear?": "No, pears are sold by the crate.",
}
# Small models judge this far better as a reply than as a question about the text.
_UNSAID = Place(
    question=f"Is '{_UNKNOWN}' the right reply, because the last text does not give the answer?",
    kind="fits",
    text=_UNKNOWN,
)

_PASSAGE_CHARS = 1500
# A stop after an initial or a title ends no sentence, nor does a line that was only wrapped.
_BREAK = re.compile(
    r"""(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Dr|Mr|Ms|St|No)\.)(?<!\bMrs\.)\s+(?![a-z\s])
    | (?<=[.!?]["')\u201d])\s+ | (?<=[\u3002\uff01\uff1f]) | \n\s*(?![a-z\s])""",
    re.VERBOSE,
)


def instructed(brief: Brief) -> Brief:
    return brief.instructed(_RULE, _EXAMPLES.items())


def answering_passage(brief: Brief, text: str, decline_at: float) -> Task[str | None]:
    """The part of the text that is likeliest to answer the question, if any is likely enough."""
    passages, unsaid = list(_passages(text)), {"unsaid": Noul(instructions=_UNSAID.content())}
    responses = yield [
        brief.asking(f"{passage}\n\n{brief.question}").request(unsaid) for passage in passages
    ]
    doubts = [response.noul("unsaid") for response in responses]
    return passages[doubts.index(min(doubts))] if min(doubts) < decline_at else None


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

"""Decides whether a text answers a question and supports a reply, and finds a reply's source."""

import math
import re
from collections import Counter
from itertools import pairwise

from decidedly.protocol.drafts import Place
from decidedly.protocol.questions import Noul, Request
from decidedly.tasks.compose.composer import Brief
from decidedly.tasks.compose.words import folded, words_in
from decidedly.tasks.task import Task, send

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
# Small models judge whether "Unknown" is the right reply far better than they judge whether the
# text gives an answer.
_IS_UNKNOWN_RIGHT = Place(
    question=f"Is '{_UNKNOWN}' the right reply, because the last text does not give the answer?",
    kind="fits",
    text=_UNKNOWN,
)

# A longer text is judged in passages of about this length, and the reply sees only one of them.
_PASSAGE_CHARS = 1500
# A word that the reply adds to the question says most about where the reply came from.
_NEW_WORD_WEIGHT = 2
_SENTENCE_BREAK = re.compile(
    r"""
      (?<=[.!?])                                  # after a closing mark,
      (?<!\b[A-Z]\.)                              # but not that of an initial
      (?<!\b(?:Dr|Mr|Ms|St|No)\.) (?<!\bMrs\.)    # or of a title,
      \s+ (?![a-z\s])                             # and not before lower case
    | (?<=[.!?]["')\u201d]) \s+                   # after a closing mark and a quote or bracket
    | (?<=[\u3002\uff01\uff1f])                   # after a Chinese or Japanese closing mark
    | \n \s* (?![a-z\s])                          # at a line's end, unless it was only wrapped
    """,
    re.VERBOSE,
)


def with_grounding_instructions(brief: Brief) -> Brief:
    """Return the brief with the rule and the examples for answering from a text alone."""
    return brief.with_instructions(_RULE, _EXAMPLES.items())


def answering_passage(brief: Brief, text: str, decline_at: float) -> Task[str | None]:
    """Return the passage of a text that is likeliest to answer the question.

    Return None if, for every passage, the doubt that it answers is at least `decline_at`.
    """
    passages = _passages(text)
    questions = {"unsaid": Noul(instructions=_IS_UNKNOWN_RIGHT.content())}
    responses = yield [
        brief.with_question(f"{passage}\n\n{brief.question}").request(questions)
        for passage in passages
    ]
    doubts = [response.noul("unsaid") for response in responses]
    least_doubt = min(doubts)
    if least_doubt >= decline_at:
        return None
    return passages[doubts.index(least_doubt)]


def belief_in(reply: str, question: str, passage: str) -> Task[float]:
    """Return the probability that a passage supports a reply to a question."""
    asked = f'Going by the text alone, is "{reply}" a correct answer to "{question}"?'
    request = Request(state=passage, questions={"supported": Noul(instructions=asked)})
    response = yield from send(request)
    return response.noul("supported")


def source_of(reply: str, question: str, passage: str) -> str:
    """Return the sentence of a passage that shares most with the reply and the question.

    A word counts by its length, and for less the more sentences it appears in.
    """
    sentences = [sentence.strip() for sentence in _sentences(passage)]
    sentence_counts = Counter(word for sentence in sentences for word in _word_set(sentence))
    question_words = _word_set(question)
    new_words = _word_set(reply) - question_words
    weights = dict.fromkeys(question_words, 1) | dict.fromkeys(new_words, _NEW_WORD_WEIGHT)

    def overlap(sentence: str) -> float:
        # fsum gives the same total in whatever order a set yields its words.
        return math.fsum(
            len(word) * weights.get(word, 0) / sentence_counts[word] for word in _word_set(sentence)
        )

    return max(sentences, key=overlap)


def _word_set(text: str) -> set[str]:
    return set(words_in(folded(text)))


def _sentences(text: str) -> list[str]:
    """Split a text into sentences, each with the white space that follows it."""
    edges = sorted({0, len(text), *(match.end() for match in _SENTENCE_BREAK.finditer(text))})
    return [text[start:end] for start, end in pairwise(edges)]


def _passages(text: str) -> list[str]:
    """Split a text into passages of whole sentences.

    Each opens with the last sentence of the one before, to which a pronoun may refer.
    """
    passages = []
    sentences: list[str] = []
    for sentence in _sentences(text):
        length_with_it = sum(map(len, sentences)) + len(sentence)
        if len(sentences) > 1 and length_with_it > _PASSAGE_CHARS:
            passages.append("".join(sentences).strip())
            sentences = sentences[-1:]
        sentences.append(sentence)
    passages.append("".join(sentences).strip())
    return passages

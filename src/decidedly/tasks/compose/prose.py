"""Turns bare words into a sentence, with capitals, commas and a closing mark.

Composers offer words with no punctuation, because a full stop on offer attracts the model. Code
adds what rules can decide, and `polish` asks the model about the rest.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from decidedly.protocol.drafts import Option, Place
from decidedly.protocol.questions import Choice
from decidedly.tasks.compose.composer import Brief
from decidedly.tasks.compose.events import Word
from decidedly.tasks.task import Task, send

# What may stand between two words.
LEADS = (" ", ", ", "-")

_BEGINS_WITH_I = re.compile(r"i('\w+)?( .*)?")  # "i", "i'm", or a phrase such as "i want"
_SURNAME_PARTICLES = ("mc", "o'")  # the letter after these is a capital too
_LONGEST_ACRONYM = 4


class _WrittenForm(NamedTuple):
    """One way to write a word in its place."""

    lead: str
    text: str


def bare(words: Sequence[Word]) -> str:
    """Join the words with spaces and nothing else, and leave out the blanks."""
    return " ".join(word.text for word in words if not word.blank)


def capitalised(words: Sequence[Word], prefix_length: int = 0) -> tuple[Word, ...]:
    """Give a capital to the first word and to "I". The words of the user's prefix stay as typed."""
    result = []
    for index, word in enumerate(words):
        text = word.text
        if index >= prefix_length and (index == 0 or _BEGINS_WITH_I.fullmatch(text)):
            text = _with_first_capital(text)
        lead = word.lead if index > 0 else ""
        result.append(word.model_copy(update={"text": text, "lead": lead}))
    return tuple(result)


def _with_first_capital(text: str) -> str:
    """Capitalise a word or a phrase, unless it opens with a word such as "iPhone"."""
    first_word, _, _ = text.partition(" ")
    if not first_word.islower():
        return text
    capital = text[0].upper()
    # The capital of "ß" is "SS", which would change the word and its length.
    return capital + text[1:] if len(capital) == 1 else text


def sentence(words: Sequence[Word], *, closed: bool, prefix_length: int = 0) -> str:
    """Return the words as text. If `closed`, it ends in a full stop or in a mark of its own."""
    placed = capitalised([word for word in words if not word.blank], prefix_length)
    text = "".join(word.lead + word.text for word in placed)
    if closed and text and text[-1] not in ".!?,;:":
        return text + "."
    return text


def polish(
    brief: Brief, words: Sequence[Word], *, leads: Sequence[str] = LEADS, capitals: bool = True
) -> Task[tuple[Word, ...]]:
    """Ask how each word is written, in one request, and return the words written so.

    Code cannot know that Paris is a name, or where commas go.
    """
    first_to_polish = brief.prefix_length
    if brief.steered and first_to_polish > 0:
        first_to_polish -= 1  # the rival that the user picked may still need its capital
    forms_by_index = {}
    for index in range(first_to_polish, len(words)):
        forms = _written_forms(brief, words, index, leads, capitals)
        if forms:
            forms_by_index[index] = forms
    if not forms_by_index:
        return tuple(words)

    questions = {
        str(index): _form_question(words, index, forms) for index, forms in forms_by_index.items()
    }
    response = yield from send(brief.request(questions, draft=bare(words)))
    polished = list(words)
    for index, forms in forms_by_index.items():
        form = forms[response.choice(str(index)).choice]
        polished[index] = words[index].model_copy(update={"lead": form.lead, "text": form.text})
    return tuple(polished)


def _written_forms(
    brief: Brief, words: Sequence[Word], index: int, leads: Sequence[str], capitals: bool
) -> dict[str, _WrittenForm]:
    """Return the ways to write one word, or none if there is no choice to make.

    Each is named by how it reads after the word before, as in "is, Paris".
    """
    previous = words[index - 1].text if index > 0 else ""
    may_follow_mark = index >= brief.prefix_length and previous[-1:].isalnum()
    if not may_follow_mark:
        leads = [" "]
    texts = _letter_cases(words[index].text) if capitals else [words[index].text]
    forms = [_WrittenForm(lead, text) for lead in leads for text in texts]
    if len(forms) < 2:
        return {}
    return {
        (previous + form.lead + form.text).lstrip(): form
        for form in brief.shuffled(forms, f"form {index}")
    }


def _form_question(words: Sequence[Word], index: int, forms: dict[str, _WrittenForm]) -> Choice:
    place = Place(
        question=f"Which capitals and punctuation are right for '{words[index].text}'?",
        kind="fill",
        before=bare(words[:index]),
    )
    return Choice(
        instructions=place.content(),
        criteria={
            name: Option(text=(form.lead + form.text).lstrip()).content()
            for name, form in forms.items()
        },
    )


def _letter_cases(word: str) -> list[str]:
    """Return a word as it is and, if it is in lower case, as a name and as an acronym."""
    cases = [word]
    if word.islower() and " " not in word:
        cases.append(_as_name(word))
        if len(word) <= _LONGEST_ACRONYM:
            cases.append(word.upper())
    # A capital must not change the letters, as that of "ß" would.
    return [
        case
        for case in dict.fromkeys(cases)
        if case.lower() == word.lower() and len(case) == len(word)
    ]


def _as_name(word: str) -> str:
    """Capitalise a word as a name: Paris, McCartney, O'Brien."""
    for particle in _SURNAME_PARTICLES:
        if word.startswith(particle):
            rest = word.removeprefix(particle)
            return particle.title() + rest[:1].upper() + rest[1:]
    return word[0].upper() + word[1:]

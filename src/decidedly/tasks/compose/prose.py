"""From bare words to a sentence: capitals, commas and the closing mark."""

import re
from collections.abc import Sequence

from decidedly.protocol.drafts import Option, Place
from decidedly.protocol.questions import Choice
from decidedly.tasks.compose.composer import Brief
from decidedly.tasks.compose.events import Word
from decidedly.tasks.task import Task, send

LEADS = (" ", ", ", "-")


def given(prefix: str) -> list[Word]:
    """The words of a text that the reply must begin with."""
    return [Word(text=word) for word in prefix.split()]


def bare(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words if not word.blank)


def capitalised(words: Sequence[Word], fixed: int = 0) -> tuple[Word, ...]:
    """Capitals for the first word and for "I". The first `fixed` words are the user's own."""

    def shown(index: int, word: Word) -> Word:
        text = word.text
        if index >= fixed and (index == 0 or re.fullmatch(r"i('\w+)?", text)) and text.islower():
            capital = text[0].upper()
            text = capital + text[1:] if len(capital) == 1 else text
        return word.model_copy(update={"text": text, "lead": word.lead if index else ""})

    return tuple(shown(index, word) for index, word in enumerate(words))


def sentence(words: Sequence[Word], *, closed: bool, fixed: int = 0) -> str:
    """The words as text. Only a finished reply gets a closing mark, so a cut one shows as cut."""
    placed = capitalised([word for word in words if not word.blank], fixed)
    text = "".join(word.lead + word.text for word in placed)
    return text + "." if closed and text and text[-1] not in ".!?,;:" else text


def polish(
    brief: Brief, words: Sequence[Word], *, leads: Sequence[str] = LEADS
) -> Task[tuple[Word, ...]]:
    """Ask how each word is written. Code cannot know that Paris is a name, or where commas go."""
    fixed = len(given(brief.prefix))
    forms = {}
    for index in range(max(0, fixed - brief.steered), len(words)):
        marked = index >= max(1, fixed) and words[index - 1].text[-1].isalnum()
        forms[index] = _written_forms(words[index].text, leads if marked else [" "])
    questions = {
        str(index): Choice(
            instructions=Place(
                question="Which spelling and punctuation should follow these words of the reply?",
                kind="fill",
                before=bare(words[:index]),
            ).content(),
            criteria={
                f"form {number}": Option(text=(lead + text).lstrip()).content()
                for number, (lead, text) in enumerate(options)
            },
        )
        for index, options in forms.items()
        if len(options) > 1
    }
    if not questions:
        return tuple(words)
    response = yield from send(brief.request(questions, draft=bare(words)))
    polished = list(words)
    for name in questions:
        number = int(response.choice(name).choice.removeprefix("form "))
        lead, text = forms[int(name)][number]
        polished[int(name)] = words[int(name)].model_copy(update={"lead": lead, "text": text})
    return tuple(polished)


def _written_forms(word: str, leads: Sequence[str]) -> list[tuple[str, str]]:
    texts = [word]
    if word.islower():
        surname = re.sub(
            r"^(mc|o')?.", lambda start: start[0][:-1].title() + start[0][-1].upper(), word
        )
        texts += [surname, *([word.upper()] if len(word) <= 4 else [])]
    same_word = [text for text in dict.fromkeys(texts) if text.lower() == word.lower()]
    return [(lead, text) for lead in leads for text in same_word if len(text) == len(word)]

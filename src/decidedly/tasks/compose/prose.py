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
        opens = index == 0 or re.fullmatch(r"i('\w+)?( .*)?", text)
        if index >= fixed and opens and text.partition(" ")[0].islower():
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
    brief: Brief, words: Sequence[Word], *, leads: Sequence[str] = LEADS, capitals: bool = True
) -> Task[tuple[Word, ...]]:
    """Ask how each word is written. Code cannot know that Paris is a name, or where commas go."""
    fixed = len(given(brief.prefix))
    forms: dict[int, dict[str, tuple[str, str]]] = {}
    for index in range(max(0, fixed - brief.steered), len(words)):
        marked = index >= max(1, fixed) and words[index - 1].text[-1].isalnum()
        texts = _cases(words[index].text) if capitals else [words[index].text]
        ways = [(lead, text) for lead in (leads if marked else [" "]) for text in texts]
        previous = words[index - 1].text if index else ""
        if len(ways) > 1:
            shuffled = brief.shuffled(ways, f"form {index}")
            forms[index] = {"".join([previous, *way]).lstrip(): way for way in shuffled}
    if not forms:
        return tuple(words)
    questions = {
        str(index): Choice(
            instructions=Place(
                question=f"Which capitals and punctuation are right for '{words[index].text}'?",
                kind="fill",
                before=bare(words[:index]),
            ).content(),
            criteria={
                name: Option(text="".join(way).lstrip()).content() for name, way in ways.items()
            },
        )
        for index, ways in forms.items()
    }
    response = yield from send(brief.request(questions, draft=bare(words)))
    polished = list(words)
    for index, named in forms.items():
        lead, text = named[response.choice(str(index)).choice]
        polished[index] = words[index].model_copy(update={"lead": lead, "text": text})
    return tuple(polished)


def _cases(word: str) -> list[str]:
    texts = [word]
    if word.islower() and " " not in word:
        surname = re.sub(
            r"^(mc|o')?.", lambda start: start[0][:-1].title() + start[0][-1].upper(), word
        )
        texts += [surname, *([word.upper()] if len(word) <= 4 else [])]
    same_word = [text for text in dict.fromkeys(texts) if text.lower() == word.lower()]
    return [text for text in same_word if len(text) == len(word)]

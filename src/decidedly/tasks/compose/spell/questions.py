"""The requests that `spell` sends, and the reading of their responses.

Each option is described as the whole resulting reply, since models choose badly among bare letters.
Options have opaque names, since a name such as "a" would draw probability by itself.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from decidedly.protocol.drafts import Option, Place
from decidedly.protocol.questions import Choice, Content, Question
from decidedly.tasks.compose.composer import Brief
from decidedly.tasks.task import Task, send

# The end of the reply is offered as a character that adds nothing to it.
END = ""

# Characters with their shares, from most to least probable.
RankedCharacters: TypeAlias = list[tuple[str, float]]

_PRINTABLE_ASCII = [chr(code) for code in range(ord(" "), ord("~") + 1)]
_CHARACTERS = (*_PRINTABLE_ASCII, "\n", "\t", END)
_OPTION_NAMES = {character: f"k{number:02}x" for number, character in enumerate(_CHARACTERS)}
_RULES = (
    "The assistant's reply is being typed one character at a time. Read every text literally: a "
    "misspelling stays. The reply should be one short, correct sentence."
)
_END_REPLY = Option(role="end", meaning="The reply is finished as it stands")
_REJECT_ALL = Option(role="reject", meaning="Every one is misspelt or leads nowhere")
_STATUSES = (
    Option(role="complete", meaning="A finished, correctly spelt answer"),
    Option(role="incomplete", meaning="Sound so far, but unfinished"),
    Option(role="invalid", meaning="Misspelt, garbled or off topic"),
)


@dataclass
class BeamJudgement:
    """What the model makes of the hypotheses of one step."""

    status: str | None = None  # "complete", "incomplete" or "invalid", if a text had ended
    shares: list[float] = field(default_factory=list)  # of the unfinished texts, in their order
    rejects_all: bool = False  # whether rejecting the unfinished texts beat each of them


def next_characters(
    brief: Brief, texts: Sequence[str], withheld: Collection[str] = ()
) -> Task[list[RankedCharacters]]:
    """Rank the characters that could follow each text, in one request."""
    if not texts:
        return []
    shuffled = brief.shuffled(_CHARACTERS, "characters")
    offered = [character for character in shuffled if character not in withheld]
    questions = {
        str(number): _character_question(text, offered) for number, text in enumerate(texts)
    }
    response = yield from send(brief.request(questions, rules=_RULES))

    rankings = []
    for number, text in enumerate(texts):
        shares = response.choice(str(number)).probabilities
        by_character = {character: shares[_OPTION_NAMES[character]] for character in offered}
        if not text.strip():  # an empty reply is no reply, whatever the model thinks of it
            by_character.pop(END, None)
        rankings.append(sorted(by_character.items(), key=lambda option: -option[1]))
    return rankings


def judge_beam(brief: Brief, ended: str | None, unfinished: Sequence[str]) -> Task[BeamJudgement]:
    """Ask in one request whether the text that ended is complete, and which other one is best."""
    names = [f"p{number}x" for number in range(len(unfinished))]
    questions: dict[str, Question] = {}
    if ended is not None:
        questions["status"] = _status_question(ended)
    if unfinished:
        questions["best"] = _comparing_question(dict(zip(names, unfinished, strict=True)))

    judgement = BeamJudgement()
    if not questions:
        return judgement
    response = yield from send(brief.request(questions, rules=_RULES))
    if ended is not None:
        judgement.status = response.choice("status").choice
    if unfinished:
        shares = response.choice("best").probabilities
        judgement.shares = [shares[name] for name in names]
        judgement.rejects_all = shares["reject"] > max(judgement.shares)
    return judgement


def _character_question(text: str, offered: Sequence[str]) -> Choice:
    question = "Which is the best way for the reply to go on by one character?"
    place = Place(question=question, kind="fill", before=text)
    options: dict[str, Content | None] = {}
    for character in offered:
        description = _END_REPLY.content() if character == END else {"reply": text + character}
        options[_OPTION_NAMES[character]] = description
    return Choice(instructions=place.content(), criteria=options)


def _comparing_question(texts_by_name: dict[str, str]) -> Choice:
    place = Place(question="Which of these beginnings can become the best reply?", kind="best")
    options = {name: Option(reply=text).content() for name, text in texts_by_name.items()}
    return Choice(
        instructions=place.content(), criteria={**options, "reject": _REJECT_ALL.content()}
    )


def _status_question(text: str) -> Choice:
    question = f"What is '{text}', read literally as the whole reply?"
    place = Place(question=question, kind="status", before=text)
    return Choice(
        instructions=place.content(),
        criteria={str(status.role): status.content() for status in _STATUSES},
    )

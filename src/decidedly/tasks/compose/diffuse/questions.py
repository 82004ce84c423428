"""The requests that `diffuse` sends about a canvas, and the reading of their responses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from decidedly.protocol.answers import Response
from decidedly.protocol.drafts import BLANK, Option, Place, PlaceKind
from decidedly.protocol.questions import Choice, Noul, Question, Request
from decidedly.tasks.compose import prose
from decidedly.tasks.compose.composer import Brief
from decidedly.tasks.compose.diffuse.canvas import NO_WORD, Canvas, Placement
from decidedly.tasks.compose.events import Word

_RULES = (
    f"The assistant's reply is a sentence with blanks ({BLANK}), which are filled in any order or "
    "dropped. It must become one whole, true sentence, made only of the words listed in `words`. "
    "Ignore letter case and punctuation."
)
_DROP_BLANK = Option(role="skip", meaning="The sentence is better without a word here")


@dataclass(frozen=True)
class Proposals:
    """What the model makes of a canvas. Places are given by their index."""

    options: dict[int, list[tuple[str, float]]]  # for each blank, with their shares, best first
    doubts: dict[int, float]  # for each word that may be blanked again, that it is wrong
    complete: float  # that the placed words are already a finished reply


def proposing_request(
    brief: Brief, pool: Sequence[str], canvas: Canvas, doubtable: Sequence[int]
) -> Request:
    """Ask what fills each blank, whether the doubtable words are wrong, and if it is complete."""
    options = dict.fromkeys(pool) | {NO_WORD: _DROP_BLANK.content()}
    questions: dict[str, Question] = {}
    for index in canvas.blanks:
        question = f"Which word belongs at [?] in '{_text_with(canvas, index, '[?]')}'?"
        instructions = _instructions_at(canvas, index, question, "fill")
        questions[f"fill {index}"] = Choice(instructions=instructions, criteria=options)
    for index in doubtable:
        word = canvas.places[index].text
        question = f"Is the word in brackets wrong in '{_text_with(canvas, index, f'[{word}]')}'?"
        instructions = _instructions_at(canvas, index, question, "misfit", word)
        questions[f"doubt {index}"] = Noul(instructions=instructions)
    if canvas.words:
        question = f"Is '{prose.bare(canvas.places)}' already a finished sentence that answers?"
        instructions = Place(question=question, kind="complete").content()
        questions["complete"] = Noul(instructions=instructions)
    return brief.request(questions, rules=_RULES, draft=canvas.text, words=list(pool))


def read_proposals(response: Response, canvas: Canvas, doubtable: Sequence[int]) -> Proposals:
    """Read the response to a `proposing_request`."""
    return Proposals(
        options={index: response.choice(f"fill {index}").ranked() for index in canvas.blanks},
        doubts={index: response.noul(f"doubt {index}") for index in doubtable},
        complete=response.noul("complete") if canvas.words else 0.0,
    )


def verifying_request(
    brief: Brief, pool: Sequence[str], canvas: Canvas, placements: Sequence[Placement]
) -> Request:
    """Ask for each placement alone whether the canvas could still become a good reply with it."""
    questions = {}
    for number, placement in enumerate(placements):
        result = _text_with(canvas, placement.index, placement.text)
        question = f"Can '{result}' become a natural, correct reply?"
        word = "" if placement.text == NO_WORD else placement.text
        instructions = _instructions_at(canvas, placement.index, question, "fits", word)
        questions[str(number)] = Noul(instructions=instructions)
    return brief.request(questions, rules=_RULES, draft=canvas.text, words=list(pool))


def read_fits(response: Response, placements: Sequence[Placement]) -> list[Placement]:
    """Return the placements with the fits that the response to a `verifying_request` gives them."""
    return [
        replace(placement, fit=response.noul(str(number)))
        for number, placement in enumerate(placements)
    ]


def _text_with(canvas: Canvas, index: int, text: str) -> str:
    """Return the canvas as a sentence, with this text in one of its places."""
    return canvas.replacing({index: Word(text=text)}).text


def _instructions_at(
    canvas: Canvas, index: int, question: str, kind: PlaceKind, text: str = ""
) -> dict[str, Any]:
    """Return instructions about one place, which show what stands before it and after it."""
    before = " ".join(canvas.pattern[:index])
    after = " ".join(canvas.pattern[index + 1 :]) + "."
    return Place(question=question, kind=kind, before=before, text=text, after=after).content()

"""pick: the value of each field, copied exactly from a text.

A long text is first narrowed to a few passages. Then one round offers spans and asks, apart,
whether the field is there at all: offered beside the spans, "none" would attract the model. A
second round settles among the best spans.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from decidedly.lockstep import together
from decidedly.protocol.drafts import Quote
from decidedly.protocol.questions import Choice, Noul, Question, Request
from decidedly.tasks.pick import spans
from decidedly.tasks.pick.spans import Span
from decidedly.tasks.rivals import Rival, rivals
from decidedly.tasks.task import Task, send

_LONGEST_RUN = 7  # in words; quotations and the ends of sentences are offered beyond it
_MOST_SPANS = 220
_PASSAGE_WORDS = 40
_KEPT_PASSAGES = 2
_FINALISTS = 4
_SURE = 0.9
_OPENING_MARKS = "\"'(\u201c\u2018"
_CLOSING_MARKS = "\"').!?\u201d\u2019"
_TYPESET_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")


class Picked(BaseModel, frozen=True):
    """A field's value, `text[start:end]`, or all None and the probability that it is absent."""

    text: str | None
    start: int | None
    end: int | None
    probability: float
    rivals: tuple[Rival, ...] = ()


@dataclass(frozen=True)
class _Field:
    name: str
    meaning: str

    def which(self, offered: Sequence[str]) -> Choice:
        question = "Which of these is the value of the field, complete and with nothing extra?"
        quote = Quote(question=question, kind="quote", field=self.name, meaning=self.meaning)
        return Choice(instructions=quote.content(), criteria=dict.fromkeys(offered))

    def stated(self) -> Noul:
        question = "Does the text state a value for the field?"
        quote = Quote(question=question, kind="stated", field=self.name, meaning=self.meaning)
        return Noul(instructions=quote.content())


def pick(text: str, meanings: Mapping[str, str]) -> Task[dict[str, Picked]]:
    # A model reads a no-break space as a break in a value. One for one, so the offsets hold.
    picks = yield from _pick_fields(_TYPESET_SPACE.sub(" ", text), meanings)
    return {
        name: each.model_copy(update={"text": text[each.start : each.end]}) if each.text else each
        for name, each in picks.items()
    }


def _pick_fields(text: str, meanings: Mapping[str, str]) -> Task[dict[str, Picked]]:
    fields = [_Field(name, meaning) for name, meaning in meanings.items()]
    passages = _passages(text)
    if not passages:
        return dict.fromkeys(meanings, Picked(text=None, start=None, end=None, probability=1.0))
    if len(passages) == 1:
        return (yield from _pick_within(text, passages[0], fields))

    responses = yield [
        Request(state=_excerpt(text, passage), questions={f.name: f.stated() for f in fields})
        for passage in passages
    ]
    asked: dict[int, list[_Field]] = {}
    for field in fields:
        likeliest = sorted(range(len(passages)), key=lambda n: -responses[n].noul(field.name))
        for number in likeliest[:_KEPT_PASSAGES]:
            asked.setdefault(number, []).append(field)
    found = yield from together(_pick_within(text, passages[n], asked[n]) for n in asked)
    best = yield from together(
        _best_of(text, field, [each[field.name] for each in found if field.name in each])
        for field in fields
    )
    return dict(zip(meanings, best, strict=True))


def _pick_within(
    text: str, passage: list[list[Span]], fields: list[_Field]
) -> Task[dict[str, Picked]]:
    offered = spans.candidates(text, passage, _LONGEST_RUN, _MOST_SPANS)
    state = _excerpt(text, passage)
    questions: dict[str, Question] = {}
    for field in fields:
        questions[f"which {field.name}"] = field.which(list(offered))
        questions[f"stated {field.name}"] = field.stated()
    first = yield from send(Request(state=state, questions=questions))
    stated = {field: first.noul(f"stated {field.name}") for field in fields}
    ranked = {field: first.choice(f"which {field.name}").ranked() for field in fields}

    # Among many overlapping spans the probability is spread thin, so the best few meet again.
    finals: dict[str, Question] = {
        field.name: field.which([span for span, _ in ranked[field][:_FINALISTS]])
        for field in fields
        if stated[field] >= 0.5 and ranked[field][0][1] < _SURE
    }
    if finals:
        second = yield from send(Request(state=state, questions=finals))
        ranked |= {f: second.choice(f.name).ranked() for f in fields if f.name in finals}

    def picked(field: _Field) -> Picked:
        (value, share), *others = ranked[field]
        if stated[field] < 0.5:
            return Picked(text=None, start=None, end=None, probability=round(1 - stated[field], 4))
        start, end = offered[value]
        probability = round(stated[field] * share, 4)
        return Picked(
            text=value, start=start, end=end, probability=probability, rivals=rivals(others, 3)
        )

    return {field.name: picked(field) for field in fields}


def _best_of(text: str, field: _Field, picks: list[Picked]) -> Task[Picked]:
    """Values from different passages meet with both passages in view."""
    found = {
        each.text: each for each in sorted(picks, key=lambda each: each.start or 0) if each.text
    }
    if len(found) < 2:
        return next(iter(found.values()), min(picks, key=lambda each: each.probability))
    around = [text[max(0, (p.start or 0) - 150) : (p.end or 0) + 100] for p in found.values()]
    request = Request(state="\n…\n".join(around), questions={"final": field.which(list(found))})
    (value, share), *others = (yield from send(request)).choice("final").ranked()
    probability = round(found[value].probability * share, 4)
    return found[value].model_copy(update={"probability": probability, "rivals": rivals(others)})


def _passages(text: str) -> list[list[list[Span]]]:
    """Whole sentences, packed into passages. An over-long one is cut into overlapping stretches."""
    step = _PASSAGE_WORDS - _LONGEST_RUN
    stretches = [
        units[first : first + _PASSAGE_WORDS]
        for units in spans.sentences(text)
        for first in range(0, max(1, len(units) - _LONGEST_RUN), step)
    ]
    passages: list[list[list[Span]]] = []
    for stretch in stretches:
        if not passages or sum(map(len, passages[-1])) + len(stretch) > _PASSAGE_WORDS:
            passages.append([])
        passages[-1].append(stretch)
    return passages


def _excerpt(text: str, passage: list[list[Span]]) -> str:
    """The passage's text, with the punctuation that clings to its ends."""
    start, end = passage[0][0].start, passage[-1][-1].end
    while start > 0 and text[start - 1] in _OPENING_MARKS:
        start -= 1
    while end < len(text) and text[end] in _CLOSING_MARKS:
        end += 1
    return text[start:end]

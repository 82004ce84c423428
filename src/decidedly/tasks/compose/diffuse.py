"""diffuse: a sentence of blanks, filled in any order. Propose, verify, place the surest words.

After the recipe of zie1ony/jev-talks.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pydantic import Field

from decidedly.lockstep import together
from decidedly.protocol.answers import Response
from decidedly.protocol.drafts import Place
from decidedly.protocol.limits import modelled_tokens
from decidedly.protocol.questions import Request
from decidedly.tasks.compose import prose
from decidedly.tasks.compose.canvas import EMPTY, NO_WORD, Canvas, Placement
from decidedly.tasks.compose.composer import COMPLETE, Brief, Composed
from decidedly.tasks.compose.events import Discarded, Scouted, Word
from decidedly.tasks.compose.grading import best_of, report
from decidedly.tasks.compose.scouting import ScoutingSettings, scouting_questions, shortlist
from decidedly.tasks.compose.vocabulary import by_frequency, distinct, frequent_words, own_words
from decidedly.tasks.rivals import rivals
from decidedly.tasks.task import Task, send


class DiffuseSettings(ScoutingSettings, frozen=True):
    scouted: int = Field(100, ge=1, le=1000, description="scouted words in the pool")
    frequent: int = Field(60, ge=0, le=1000, description="most frequent words in the pool")
    asked: int = Field(90, ge=0, le=1000, description="at most this many of the question's words")
    blanks: int = Field(10, ge=1, le=30, description="blanks at the start")
    max_places: int = Field(12, ge=1, le=40, description="places that a full canvas may grow to")
    verify: bool = Field(True, description="check proposals with Nouls; if off, shares stand in")
    verified: int = Field(3, ge=1, le=10, description="options of each blank that are checked")
    look_ahead: bool = Field(True, description="ask for the next proposals while verifying")
    complete_at: float = Field(0.5, ge=0, le=1, description="from here a canvas counts as complete")
    place_at: float = Field(0.3, ge=0, le=1, description="the least fit for any placement")
    join_at: float = Field(
        0.75, ge=0, le=1, description="the least fit to be placed beside the best"
    )
    doubt_at: float = Field(0.5, ge=0, le=1, description="the least doubt to re-blank a word")
    max_reblanks: int = Field(6, ge=0, description="how often words may be re-blanked")
    max_steps: int = Field(16, ge=1, le=200, description="the hard stop")


def diffuse(brief: Brief, settings: DiffuseSettings) -> Task[Composed]:
    pool = yield from _scout_pool(brief, settings)
    outcomes = yield from together(
        _Try(brief, settings, attempt, brief.shuffled(pool, attempt)).run()
        for attempt in range(settings.tries)
    )
    return (yield from best_of(brief, outcomes, polish=settings.vocab is None))


def _scout_pool(brief: Brief, settings: DiffuseSettings) -> Task[tuple[str, ...]]:
    vocabulary = settings.vocabulary(brief.question)
    place = Place(question="Which of these could appear anywhere in the reply?", kind="anywhere")
    questions = scouting_questions(brief.shuffled(vocabulary, "pool"), settings.group_size, place)
    response = yield from send(brief.request(questions, draft=brief.prefix))
    scouted = shortlist(response, vocabulary, settings.scouted)
    brief.emit(Scouted(attempt=None, words=scouted))
    asked = () if settings.vocab else own_words(brief.question)[: settings.asked]
    frequent = by_frequency(settings.vocab) if settings.vocab else frequent_words(settings.frequent)
    return distinct([*asked, *(word.text for word in scouted), *frequent[: settings.frequent]])


@dataclass
class _Try:
    brief: Brief
    settings: DiffuseSettings
    attempt: int
    pool: list[str]
    # Drafts that were left by re-blanking, which are never built again.
    abandoned: set[tuple[str, ...]] = field(default_factory=set)
    # Full canvases that gained a blank. If it is dropped, another would be too.
    grown: set[tuple[str, ...]] = field(default_factory=set)
    reblanks: int = 0
    ahead: tuple[Request, Response] | None = None

    def run(self) -> Task[Composed]:
        settings = self.settings
        canvas = Canvas((*prose.given(self.brief.prefix), *[EMPTY] * settings.blanks))
        for _ in range(settings.max_steps):
            proposals = yield from self.propose(canvas)
            complete = proposals.noul("complete") if canvas.words else 0.0
            doubt, doubted = self.most_doubted(canvas, proposals)
            canvas = _previewed(canvas, proposals)
            self.report("propose", canvas)

            verified = yield from self.verify(canvas, proposals, complete)
            placements = [each for each in verified if each.fit >= settings.place_at]
            best_fit = max((each.fit for each in placements), default=0.0)

            if doubt >= settings.doubt_at and doubt > max(best_fit, complete):
                move, canvas = self.reblank(canvas, doubted)
            elif not canvas.blanks and complete < settings.complete_at and self.may_grow(canvas):
                move, canvas = self.grow(canvas)
            elif complete > best_fit:
                outcome = self.end(canvas, COMPLETE)
                return replace(outcome, weak=complete < settings.complete_at)
            elif placements:
                move, canvas = self.place(canvas, placements)
            else:
                return self.end(canvas, "no_moves")
            self.report(move, canvas, verified)
        return self.end(canvas, "max_steps")

    def reblank(self, canvas: Canvas, index: int) -> tuple[str, Canvas]:
        self.abandoned.add(canvas.pattern)
        self.reblanks += 1
        return f"re-blank {canvas.places[index].text}", canvas.changed({index: EMPTY})

    def grow(self, canvas: Canvas) -> tuple[str, Canvas]:
        self.grown.add(canvas.pattern)
        return "grow", Canvas((*canvas.places, EMPTY))

    def place(self, canvas: Canvas, placements: list[Placement]) -> tuple[str, Canvas]:
        chosen = self.compatible(canvas, placements)
        return "place " + ", ".join(each.text for each in chosen), _placed(canvas, chosen)

    def most_doubted(self, canvas: Canvas, proposals: Response) -> tuple[float, int]:
        doubts = ((proposals.noul(f"doubt {index}"), index) for index in self.doubtable(canvas))
        return max(doubts, default=(0.0, 0))

    def propose(self, canvas: Canvas) -> Task[Response]:
        request = self.proposing(canvas)
        if self.ahead and self.ahead[0] == request:
            (_, response), self.ahead = self.ahead, None
            return response
        self.discard_look_ahead()
        return (yield from send(request))

    def verify(self, canvas: Canvas, proposals: Response, complete: float) -> Task[list[Placement]]:
        """Check each blank's best options. Meanwhile ask what follows if the favourites stand."""
        settings = self.settings
        offers = [
            Placement(index, text, share, share)
            for index in canvas.blanks
            for text, share in proposals.choice(f"fill {index}").ranked()[: settings.verified]
            if share > 0 and self.allows(canvas, [Placement(index, text, share, share)])
        ]
        if not offers or not settings.verify:
            return offers
        requests = [canvas.verifying(self.brief, self.pool, [offer[:2] for offer in offers])]
        if settings.look_ahead and complete < settings.complete_at:
            requests.append(self.proposing(_placed(canvas, self.compatible(canvas, offers))))
        verdicts, *ahead = yield requests
        self.ahead = (requests[1], ahead[0]) if ahead else None
        return [offer._replace(fit=verdicts.noul(str(n))) for n, offer in enumerate(offers)]

    def compatible(self, canvas: Canvas, placements: list[Placement]) -> list[Placement]:
        """The best placement, and every sure one that neither touches nor repeats another."""
        best, *rest = sorted(placements, key=lambda placement: -placement.merit)
        chosen = [best]
        for placement in rest:
            clashes = any(
                abs(placement.place - other.place) <= 1 or placement.text == other.text != NO_WORD
                for other in chosen
            )
            sure = placement.fit >= self.settings.join_at
            if sure and not clashes and self.allows(canvas, [*chosen, placement]):
                chosen.append(placement)
        return chosen

    def allows(self, canvas: Canvas, placements: list[Placement]) -> bool:
        result = _placed(canvas, placements)
        return bool(result.places) and result.pattern not in self.abandoned

    def doubtable(self, canvas: Canvas) -> list[int]:
        if self.reblanks >= self.settings.max_reblanks:
            return []
        fixed = len(prose.given(self.brief.prefix))
        return [i for i, word in enumerate(canvas.places) if i >= fixed and not word.blank]

    def may_grow(self, canvas: Canvas) -> bool:
        places = len(canvas.places) - len(prose.given(self.brief.prefix))
        return places < self.settings.max_places and canvas.pattern not in self.grown

    def proposing(self, canvas: Canvas) -> Request:
        return canvas.proposing(self.brief, self.pool, self.doubtable(canvas))

    def discard_look_ahead(self) -> None:
        if self.ahead:
            self.brief.emit(Discarded(attempt=self.attempt, tokens=modelled_tokens(self.ahead[0])))
        self.ahead = None

    def report(self, move: str, canvas: Canvas, weighed: Sequence[Placement] = ()) -> None:
        frontier = rivals(((f"{each.text} at {each.place + 1}", each.fit) for each in weighed), 8)
        report(self.brief, self.attempt, move, canvas.places, frontier)

    def end(self, canvas: Canvas, stop: str) -> Composed:
        self.discard_look_ahead()
        move = "finish" if stop == COMPLETE else "stop"
        return report(self.brief, self.attempt, move, canvas.words, stop=stop)


def _previewed(canvas: Canvas, proposals: Response) -> Canvas:
    """Each blank showing its favourite, with all of its best options as rivals."""
    previews = {}
    for index in canvas.blanks:
        ranked = proposals.choice(f"fill {index}").ranked()
        text, share = ranked[0]
        words = rivals((option for option in ranked if option[0] != NO_WORD), 6)
        previews[index] = Word(
            text="" if text == NO_WORD else text, probability=share, rivals=words, blank=True
        )
    return canvas.changed(previews)


def _placed(canvas: Canvas, placements: list[Placement]) -> Canvas:
    return canvas.changed(
        {
            index: Word(
                text=text,
                probability=fit,
                rivals=tuple(rival for rival in canvas.places[index].rivals if rival.text != text),
            )
            for index, text, _, fit in placements
        }
    )

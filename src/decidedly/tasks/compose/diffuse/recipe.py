"""The steps of `diffuse`: scout for a pool of words, then propose, verify and move."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from decidedly.lockstep import together
from decidedly.protocol.answers import Response
from decidedly.protocol.drafts import BLANK, Place
from decidedly.protocol.questions import Request
from decidedly.tasks.compose.composer import COMPLETE, Brief, Composed
from decidedly.tasks.compose.diffuse.canvas import EMPTY_PLACE, NO_WORD, Canvas, Placement
from decidedly.tasks.compose.diffuse.questions import (
    Proposals,
    proposing_request,
    read_fits,
    read_proposals,
    verifying_request,
)
from decidedly.tasks.compose.diffuse.settings import DiffuseSettings
from decidedly.tasks.compose.events import Scouted
from decidedly.tasks.compose.frequency import by_frequency, frequent_words
from decidedly.tasks.compose.grading import best_of
from decidedly.tasks.compose.loops import would_loop
from decidedly.tasks.compose.reporting import (
    frontier_of,
    report_discarded,
    report_draft,
    report_ending,
)
from decidedly.tasks.compose.scouting import scouting_questions, shortlist
from decidedly.tasks.compose.words import distinct, words_to_reuse
from decidedly.tasks.compose.yes_or_no import is_yes_or_no, may_answer_yes_or_no
from decidedly.tasks.task import Task, send


def diffuse(brief: Brief, settings: DiffuseSettings) -> Task[Composed]:
    """Fill several canvases side by side, each with the pool in its own order. Return the best."""
    pool = yield from _scout_pool(brief, settings)
    replies = yield from together(
        _DiffuseTry(brief, settings, attempt, brief.shuffled(pool, attempt)).run()
        for attempt in range(settings.tries)
    )
    return (yield from best_of(brief, replies, polish=settings.vocab is None))


def _scout_pool(brief: Brief, settings: DiffuseSettings) -> Task[tuple[str, ...]]:
    """Return the words on offer: the question's, the best scouted, and the most frequent."""
    vocabulary = settings.vocabulary(brief.question)
    place = Place(question="Which of these could appear anywhere in the reply?", kind="anywhere")
    questions = scouting_questions(brief.shuffled(vocabulary, "pool"), settings.group_size, place)
    response = yield from send(brief.request(questions, draft=brief.prefix))
    scouted = shortlist(response, vocabulary, settings.scouted)
    brief.emit(Scouted(attempt=None, words=scouted))

    scouted_words = [word.text for word in scouted]
    if settings.vocab:  # the question's words may not be in it
        return distinct([*scouted_words, *by_frequency(settings.vocab)[: settings.frequent]])
    question_words = words_to_reuse(brief.question)[: settings.asked]
    return distinct([*question_words, *scouted_words, *frequent_words(settings.frequent)])


class _LookAhead(NamedTuple):
    """The next step's proposals, which were asked for on a guess at the next canvas."""

    request: Request
    response: Response


class _DiffuseTry:
    """One try of `diffuse`: its canvas, and what it remembers so as not to go in circles."""

    def __init__(
        self, brief: Brief, settings: DiffuseSettings, attempt: int, pool: Sequence[str]
    ) -> None:
        self._brief = brief
        self._settings = settings
        self._attempt = attempt
        self._pool = pool
        self._canvas = Canvas((*brief.prefix_words(), *[EMPTY_PLACE] * settings.blanks))
        self._look_ahead: _LookAhead | None = None
        self._may_open_with_yes_or_no = may_answer_yes_or_no(brief.question, settings.vocab or ())
        self._reblank_count = 0
        # The patterns that were left by blanking a word again. They are never built again.
        self._abandoned: set[tuple[str, ...]] = set()
        # The full patterns that gained a blank. If that blank is dropped, another would be too.
        self._grown: set[tuple[str, ...]] = set()

    def run(self) -> Task[Composed]:
        """Make one move a step, until the reply is finished or no step is left."""
        settings = self._settings
        for _ in range(settings.max_steps):
            proposals = yield from self._propose()
            self._canvas = self._canvas.with_previews(proposals.options)
            self._report("propose")

            verified = yield from self._verify(proposals)
            good = [placement for placement in verified if placement.fit >= settings.place_at]
            best_fit = max((placement.fit for placement in good), default=0.0)
            doubt = max(proposals.doubts.values(), default=0.0)
            looks_incomplete = proposals.complete < settings.complete_at

            if doubt >= settings.doubt_at and doubt > max(best_fit, proposals.complete):
                move = self._reblank_most_doubted(proposals)
            elif looks_incomplete and self._may_grow():
                move = self._grow()
            elif proposals.complete > best_fit:
                return replace(self._end(COMPLETE), weak=looks_incomplete)
            elif good:
                move = self._place(good)
            else:
                return self._end("no_moves")
            self._report(move, verified)
        return self._end("max_steps")

    def _propose(self) -> Task[Proposals]:
        """Get the proposals for the canvas, with no request if the last look-ahead guessed it."""
        request = self._proposing_request(self._canvas)
        if self._look_ahead and self._look_ahead.request == request:
            response = self._look_ahead.response
            self._look_ahead = None
        else:
            self._discard_look_ahead()
            response = yield from send(request)
        return read_proposals(response, self._canvas, self._doubtable(self._canvas))

    def _verify(self, proposals: Proposals) -> Task[list[Placement]]:
        """Return each blank's best options with their fits.

        The same round asks ahead for the proposals that would follow if the favourites are placed.
        """
        settings = self._settings
        candidates = []
        for index, ranked in proposals.options.items():
            for text, share in ranked[: settings.verified]:
                candidate = Placement(index, text, share, fit=share)
                if share > 0 and self._allows([candidate]):
                    candidates.append(candidate)
        if not candidates or not settings.verify:
            return candidates

        verifying = verifying_request(self._brief, self._pool, self._canvas, candidates)
        if settings.look_ahead and proposals.complete < settings.complete_at:
            likely_canvas = self._canvas.with_placements(self._to_place_together(candidates))
            ahead = self._proposing_request(likely_canvas)
            response, response_ahead = yield [verifying, ahead]
            self._look_ahead = _LookAhead(ahead, response_ahead)
        else:
            response = yield from send(verifying)
        return read_fits(response, candidates)

    def _reblank_most_doubted(self, proposals: Proposals) -> str:
        """Blank the most doubted word, or the last of those that tie. Return the move's name."""
        index = max(reversed(proposals.doubts), key=lambda index: proposals.doubts[index])
        move = f"re-blank {self._canvas.places[index].text}"
        self._abandoned.add(self._canvas.pattern)
        self._reblank_count += 1
        self._canvas = self._canvas.replacing({index: EMPTY_PLACE})
        return move

    def _may_grow(self) -> bool:
        canvas = self._canvas
        has_room = len(canvas.places) - self._brief.prefix_length < self._settings.max_places
        return not canvas.blanks and has_room and canvas.pattern not in self._grown

    def _grow(self) -> str:
        """Add a blank at the end. Return the move's name."""
        self._grown.add(self._canvas.pattern)
        self._canvas = Canvas((*self._canvas.places, EMPTY_PLACE))
        return "grow"

    def _place(self, placements: Sequence[Placement]) -> str:
        """Make the best placement, and those that can go with it. Return the move's name."""
        chosen = self._to_place_together(placements)
        self._canvas = self._canvas.with_placements(chosen)
        return "place " + ", ".join(placement.text for placement in chosen)

    def _to_place_together(self, placements: Sequence[Placement]) -> list[Placement]:
        """Return the best placement, and every sure one that clashes with none chosen before it."""
        best, *others = sorted(placements, key=lambda placement: -placement.merit)
        chosen = [best]
        for placement in others:
            is_sure = placement.fit >= self._settings.join_at
            clashes = any(_clash(placement, earlier) for earlier in chosen)
            if is_sure and not clashes and self._allows([*chosen, placement]):
                chosen.append(placement)
        return chosen

    def _allows(self, placements: Sequence[Placement]) -> bool:
        """Tell whether the placements lead to a canvas that could be a reply, and is a new one."""
        result = self._canvas.with_placements(placements)
        if not result.places or result.pattern in self._abandoned:
            return False
        # A blank is unlike every other place, since it may yet become any word.
        texts = [
            f"{BLANK}{index}" if word.blank else word.text
            for index, word in enumerate(result.places)
        ]
        after_prefix = range(self._brief.prefix_length, len(texts))
        return all(self._may_follow(texts[:index], texts[index]) for index in after_prefix)

    def _may_follow(self, draft: Sequence[str], word: str) -> bool:
        """Tell whether a word makes no loop, and is no yes or no where none was asked for."""
        if not draft:
            return self._may_open_with_yes_or_no or not is_yes_or_no(word)
        return not would_loop(draft, word)

    def _doubtable(self, canvas: Canvas) -> list[int]:
        """Return the indices of the words that may be blanked again. The prefix's may not."""
        if self._reblank_count >= self._settings.max_reblanks:
            return []
        after_prefix = range(self._brief.prefix_length, len(canvas.places))
        return [index for index in after_prefix if not canvas.places[index].blank]

    def _proposing_request(self, canvas: Canvas) -> Request:
        return proposing_request(self._brief, self._pool, canvas, self._doubtable(canvas))

    def _discard_look_ahead(self) -> None:
        if self._look_ahead:
            report_discarded(self._brief, self._attempt, self._look_ahead.request)
            self._look_ahead = None

    def _report(self, move: str, weighed: Sequence[Placement] = ()) -> None:
        frontier = frontier_of(
            (f"{placement.text} at {placement.index + 1}", placement.fit) for placement in weighed
        )
        report_draft(self._brief, self._attempt, move, self._canvas.places, frontier)

    def _end(self, stop: str) -> Composed:
        """Drop the blanks, and any word that was allowed only thanks to them. Return the reply."""
        self._discard_look_ahead()
        words = self._brief.prefix_words()
        for word in self._canvas.words[len(words) :]:
            if self._may_follow([kept.text for kept in words], word.text):
                words.append(word)
        return report_ending(self._brief, self._attempt, words, stop)


def _clash(one: Placement, other: Placement) -> bool:
    """Tell whether two placements share a blank, are neighbours, or are the same word.

    Each was judged without the other, so the two together might not make sense.
    """
    same_word = one.text == other.text and one.text != NO_WORD
    return abs(one.index - other.index) <= 1 or same_word

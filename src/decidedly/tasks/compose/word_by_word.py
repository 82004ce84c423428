"""Writes a reply by one Choice a word, with a dictionary behind it and one check at the end."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from decidedly.lockstep import both
from decidedly.tasks.compose import prose
from decidedly.tasks.compose.composer import COMPLETE, Brief, Composed
from decidedly.tasks.compose.dictionary import Page, open_page
from decidedly.tasks.compose.events import Graded, Word
from decidedly.tasks.compose.grading import grade, report
from decidedly.tasks.compose.lookup import END, Gap, Lookup, leans
from decidedly.tasks.compose.vocabulary import folded
from decidedly.tasks.compose.word_settings import WordSettings
from decidedly.tasks.rivals import rivals
from decidedly.tasks.task import Task, send

Draft = tuple[str, ...]

# A word that is owed counts this much more, and as much again each time the reply would rather end.
_OWED_WEIGHT = 4.0


@dataclass
class Writer:
    """What the tries of one run share."""

    settings: WordSettings
    front: Page
    aim: str  # what the reply should be, in a sentence
    closing_mark: bool = True
    barred: set[str] = field(default_factory=set)
    avoided: set[Draft] = field(default_factory=set)  # beginnings that are not to be repeated
    leans: dict[str, float] | None = None
    attempts: Iterator[int] = field(default_factory=count)

    def write(self, brief: Brief) -> Task[Composed]:
        """The best of the tries. Another follows only one that failed its check."""
        outcomes: list[Composed] = []
        for _ in range(self.settings.tries):
            attempt = _Try(self, brief, next(self.attempts))
            outcome = yield from attempt.run()
            outcomes.append(outcome)
            doubtful = attempt.least_sure()
            if (outcome.grade or 0) >= self.settings.pass_grade or doubtful is None:
                break
            self.avoided.add(doubtful)
        return max(outcomes, key=lambda outcome: outcome.grade or 0)

    def never_again(self, outcome: Composed) -> None:
        self.avoided.add((*(folded(word.text) for word in outcome.words), END))


@dataclass
class _Try:
    writer: Writer
    brief: Brief
    attempt: int
    words: list[Word] = field(init=False)
    endings: dict[int, float] = field(default_factory=dict)  # the chance of an end, by length
    owed_weight: float = _OWED_WEIGHT

    def __post_init__(self) -> None:
        self.words = prose.given(self.brief.prefix)

    @property
    def settings(self) -> WordSettings:
        return self.writer.settings

    @property
    def draft(self) -> Draft:
        return tuple(word.text for word in self.words)

    def run(self) -> Task[Composed]:
        stop = None
        while stop is None:
            shares = yield from self.next_word()
            stop = self.extend(shares)
        return (yield from self.finish(stop))

    def next_word(self) -> Task[dict[str, float]]:
        writer, settings = self.writer, self.settings
        gap = Gap(self.brief, writer.aim, self.draft)
        if not (writer.front.words or writer.front.sections):
            return {}
        asking = send(gap.request(writer.front, front=True))
        if writer.leans is None:
            response, writer.leans = yield from both(asking, leans(self.brief, writer.front.words))
        else:
            response = yield from asking
        lookup = Lookup(gap, self.allows)
        lookup.read(writer.front, response.choice("next"))
        for _ in range(settings.lookup_rounds):
            if not (sections := lookup.promising(settings.pages_at_once, settings.lookup_lead)):
                break
            yield from lookup.open(
                sections, [open_page(each, settings.page_words, 0) for each in sections]
            )
        yield from lookup.settle()
        return lookup.words

    def allows(self, word: str) -> bool:
        draft, writer = self.draft, self.writer
        if folded(word) in map(folded, self.settings.owed(draft)[:1]):
            return True
        if writer.avoided and tuple(map(folded, (*draft, word))) in writer.avoided:
            return False
        said = [draft[index : index + 3] for index in range(len(draft) - 2)]
        looping = draft[-1:] == (word,) or (*draft[-2:], word) in said
        return word == END or not (
            looping or self.settings.bans(word) or folded(word) in writer.barred
        )

    def extend(self, shares: dict[str, float]) -> str | None:
        """Add the best word. If the reply ends here instead, say why."""
        settings, draft = self.settings, self.draft
        owed = settings.owed(draft)
        ending = shares.pop(END, None)
        lean = self.writer.leans or {}
        weights = {word: share / lean.get(word, 1) for word, share in shares.items()}
        wants_end = ending is not None and 0 < ending >= max(weights.values(), default=0.0)
        if owed:
            self.owed_weight *= _OWED_WEIGHT if wants_end else 1
            due = next((word for word in shares if folded(word) == folded(owed[0])), owed[0])
            weights[due] = max(shares.get(due, 0.0), 0.005) * self.owed_weight
        elif ending is not None:
            self.endings[len(draft)] = ending
            if wants_end:
                return COMPLETE
        ranked = sorted(weights, key=lambda word: -weights[word])
        limit = settings.passed_limit([*draft, *ranked[:1]])
        if limit and draft and not owed:
            return self.cut(limit)
        best = next((word for word in ranked if not settings.passed_limit([*draft, word])), None)
        if best is None or (draft and not weights[best]):
            return limit or "no_moves"
        others = rivals(option for option in shares.items() if option[0] != best)
        self.words.append(Word(text=best, probability=shares.get(best, 0.0), rivals=others))
        report(self.brief, self.attempt, f"add {best}", self.words, rivals(shares.items(), 8))
        return None

    def cut(self, limit: str) -> str:
        """Out of room: go back to where the reply came nearest to ending, if it ever did."""
        length = max(reversed(self.endings), key=self.endings.__getitem__, default=0)
        if self.endings.get(length, 0) < self.settings.end_at:
            return limit
        del self.words[length:]
        return COMPLETE

    def finish(self, stop: str) -> Task[Composed]:
        """The check, and in the same round the capitals and commas."""
        brief, settings, fixed = self.brief, self.settings, len(prose.given(self.brief.prefix))
        closed = stop == COMPLETE and self.writer.closing_mark
        score, polished = yield from both(
            grade(brief.messages, prose.sentence(self.words, closed=closed, fixed=fixed)),
            prose.polish(brief, self.words, leads=settings.leads, capitals=not settings.listed),
        )
        words = polished or tuple(self.words)
        if not settings.has_room_for(prose.sentence(words, closed=False, fixed=fixed)):
            words = tuple(word.model_copy(update={"lead": " "}) for word in words)
        marked = closed and settings.has_room_for(prose.sentence(words, closed=True, fixed=fixed))
        move = "finish" if stop == COMPLETE else "stop"
        outcome = report(brief, self.attempt, move, words, stop=stop, closing_mark=marked)
        brief.emit(Graded(attempt=self.attempt, grade=score))
        looked_up = [
            word for word in self.words[fixed:] if word.text not in self.writer.front.words
        ]
        weak = score < settings.pass_grade or any(
            w.probability < settings.sure_at for w in looked_up
        )
        return replace(outcome, grade=score, weak=weak)

    def least_sure(self) -> Draft | None:
        """The reply up to its least probable word: where the next try should go another way."""
        chosen = range(len(prose.given(self.brief.prefix)), len(self.words))
        index = min(chosen, key=lambda index: self.words[index].probability, default=None)
        return None if index is None else tuple(map(folded, self.draft[: index + 1]))

"""say: one Choice a word, with a dictionary behind it, and one check at the end."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import AfterValidator, Field

from decidedly.lockstep import both
from decidedly.protocol.drafts import Message
from decidedly.tasks.compose import prose
from decidedly.tasks.compose.composer import COMPLETE, Brief, Outcome
from decidedly.tasks.compose.dictionary import Page, Section, open_page
from decidedly.tasks.compose.events import Graded, Word
from decidedly.tasks.compose.grading import grade, report
from decidedly.tasks.compose.guarantees import Guarantees
from decidedly.tasks.compose.lookup import END, Lookup, page_request
from decidedly.tasks.compose.scouting import MAX_TRIES
from decidedly.tasks.compose.vocabulary import (
    MAX_WORDS,
    by_frequency,
    check_language,
    distinct,
    folded,
    frequent_words,
    own_words,
    words_in,
)
from decidedly.tasks.rivals import rivals
from decidedly.tasks.task import Task, send

MAX_CONTEXT_CHARS = 20_000
_OWN_WORDS_IN_FRONT = 60
# Written with their full stop, which would otherwise be taken for the end of the sentence.
_ABBREVIATIONS = {"dr", "jr", "mr", "mrs", "mt", "sr", "st"}
_INITIALS = [f"{letter}." for letter in "abcdefghijklmnopqrstuvwxyz"]
# A word that is owed counts this much more, and as much again each time the reply would rather end.
_OWED_WEIGHT = 4.0


class SaySettings(Guarantees, frozen=True):
    context: str = Field("", max_length=MAX_CONTEXT_CHARS, description="a text to answer about")
    language: Annotated[str, AfterValidator(check_language)] = Field(
        "en", description="whose word list to use"
    )
    vocabulary_size: int = Field(
        100_000, ge=1, le=MAX_WORDS, description="frequent words in the dictionary"
    )
    tries: int = Field(
        2, ge=1, le=MAX_TRIES, description="the most tries; the next follows a failed check"
    )
    front_words: int = Field(90, ge=2, le=250, description="words offered at every place")
    front_sections: int = Field(130, ge=0, le=240, description="starts offered at every place")
    page_words: int = Field(200, ge=10, le=250, description="words on a page of the dictionary")
    pages_at_once: int = Field(3, ge=1, le=20, description="pages opened in one round")
    lookup_rounds: int = Field(6, ge=0, le=30, description="the most rounds of pages for one word")
    lookup_lead: float = Field(
        1.2, ge=0, description="how far a start must lead the best word to be opened"
    )
    pass_grade: float = Field(1.5, ge=0, le=4, description="below this the check fails")
    sure_at: float = Field(
        0.2, ge=0, le=1, description="a looked-up word below this makes the reply weak"
    )
    end_at: float = Field(
        0.05, ge=0, le=1, description="the least chance of an end, to cut a long reply there"
    )


def say(brief: Brief, settings: SaySettings) -> Task[Outcome]:
    front = _front_page(f"{brief.question}\n{settings.context}", settings)
    brief = _with_instructions(brief, settings)
    avoided: set[tuple[str, ...]] = set()
    outcomes: list[Outcome] = []
    for attempt in range(settings.tries):
        writer = _Try(brief, settings, attempt, front, avoided)
        outcome = yield from writer.run()
        outcomes.append(outcome)
        doubtful = writer.least_sure()
        if (outcome.grade or 0) >= settings.pass_grade or doubtful is None:
            break
        avoided.add(doubtful)
    return max(outcomes, key=lambda outcome: outcome.grade or 0)


def _front_page(source: str, settings: SaySettings) -> Page:
    """The source's own words, then the most frequent, then the way to all others."""
    words: Sequence[str]
    if settings.vocab:
        asked = set(words_in(source.casefold()))
        ranked = by_frequency(settings.vocab, settings.language)
        own, words = [word for word in ranked if word.casefold() in asked], ranked
    else:
        counts = Counter(words_in(source.casefold()))
        own = sorted(own_words(source), key=lambda word: -counts[word.casefold()])
        words = frequent_words(settings.vocabulary_size, settings.language)
        if settings.language == "en":
            words = [f"{word}." if word in _ABBREVIATIONS else word for word in words]
            # "a." must stand beside "a", or that word would take its probability.
            words = [*words[:20], "a.", *words[20:1000], *_INITIALS, *words[1000:]]
    first = distinct(
        [*settings.include, *own[:_OWN_WORDS_IN_FRONT], *words[: settings.front_words]]
    )
    usable = [word for word in distinct([*first, *own, *words]) if not settings.bans(word)]
    everything = Section("", usable, numbers=not settings.vocab)
    sections = min(settings.front_sections, 244 - len(first))
    return open_page(everything, len(first), sections)


def _with_instructions(brief: Brief, settings: SaySettings) -> Brief:
    asked = f"{settings.context.strip()}\n\n{brief.question} {settings.in_words()}".strip()
    return replace(brief, messages=(*brief.messages[:-1], Message(role="user", content=asked)))


@dataclass
class _Try:
    brief: Brief
    settings: SaySettings
    attempt: int
    front: Page
    avoided: set[tuple[str, ...]]  # beginnings that led an earlier try astray
    words: list[Word] = field(init=False)
    endings: dict[int, float] = field(default_factory=dict)  # the chance of an end, by length
    owed_weight: float = _OWED_WEIGHT

    def __post_init__(self) -> None:
        self.words = prose.given(self.brief.prefix)

    @property
    def draft(self) -> tuple[str, ...]:
        return tuple(word.text for word in self.words)

    def run(self) -> Task[Outcome]:
        stop = None
        while stop is None:
            shares = yield from self.next_word()
            stop = self.extend(shares)
        return (yield from self.finish(stop))

    def next_word(self) -> Task[dict[str, float]]:
        settings, draft = self.settings, self.draft
        response = yield from send(page_request(self.brief, draft, self.front, front=True))
        lookup = Lookup(self.brief, draft, self.allows)
        lookup.read(self.front, response.choice("next"))
        for _ in range(settings.lookup_rounds):
            if not (sections := lookup.promising(settings.pages_at_once, settings.lookup_lead)):
                break
            yield from lookup.open(
                sections, [open_page(each, settings.page_words, 0) for each in sections]
            )
        yield from lookup.settle()
        return lookup.words

    def allows(self, word: str) -> bool:
        draft = self.draft
        if word == END or folded(word) in map(folded, self.settings.owed(draft)[:1]):
            return True
        said = [draft[index : index + 3] for index in range(len(draft) - 2)]
        looping = draft[-1:] == (word,) or (*draft[-2:], word) in said
        return not (looping or self.settings.bans(word) or (*draft, word) in self.avoided)

    def extend(self, shares: dict[str, float]) -> str | None:
        """Add the best word. If the reply ends here instead, say why."""
        settings, draft = self.settings, self.draft
        owed = settings.owed(draft)
        ending = shares.pop(END, None)
        wants_end = ending is not None and 0 < ending >= max(shares.values(), default=0.0)
        weights = dict(shares)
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

    def finish(self, stop: str) -> Task[Outcome]:
        """The check, and in the same round the capitals and commas."""
        brief, settings, fixed = self.brief, self.settings, len(prose.given(self.brief.prefix))
        # A hyphen would make one word of two, and might be a word that was not allowed.
        leads = (" ", ", ") if settings.include or settings.ban else prose.LEADS
        score, polished = yield from both(
            grade(brief.question, prose.sentence(self.words, closed=stop == COMPLETE, fixed=fixed)),
            prose.polish(brief, [] if settings.vocab else self.words, leads=leads),
        )
        words = polished or tuple(self.words)
        if not settings.has_room_for(prose.sentence(words, closed=False, fixed=fixed)):
            words = tuple(word.model_copy(update={"lead": " "}) for word in words)
        marked = settings.has_room_for(prose.sentence(words, closed=True, fixed=fixed))
        move = "finish" if stop == COMPLETE else "stop"
        outcome = report(brief, self.attempt, move, words, stop=stop, closing_mark=marked)
        brief.emit(Graded(attempt=self.attempt, grade=score))
        looked_up = [word for word in self.words[fixed:] if word.text not in self.front.words]
        weak = score < settings.pass_grade or any(
            w.probability < settings.sure_at for w in looked_up
        )
        return replace(outcome, grade=score, weak=weak)

    def least_sure(self) -> tuple[str, ...] | None:
        """The reply up to its least probable word: where the next try should go another way."""
        chosen = range(len(prose.given(self.brief.prefix)), len(self.words))
        index = min(chosen, key=lambda index: self.words[index].probability, default=None)
        return None if index is None else self.draft[: index + 1]

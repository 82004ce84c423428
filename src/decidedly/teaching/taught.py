"""A taught file in use: which model it goes on, and what it can promise."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator, Iterable
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.models.resolving import ResolvedModel
from decidedly.models.versions import encoder_named, revision_of, short_name
from decidedly.progress import Progress
from decidedly.protocol.questions import Content, Question
from decidedly.tasks.ask.answering import AccuracyTarget
from decidedly.tasks.ask.question_set import Questions
from decidedly.teaching.decider import TaughtDecider
from decidedly.teaching.lessons import Lesson, Lessons, Version
from decidedly.teaching.readers import Readers
from decidedly.teaching.sureness import CONFIDENCE, Cut, cut_for, labels_needed
from decidedly.teaching.taught_file import read_lessons
from decidedly.teaching.text_features import digest, text_of

# Enough rows at once for the embedder to find several of each length.
_ROWS_AT_ONCE = 512

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Taught:
    """`asked` are the questions to come, where those are known; they decide what is loaded."""

    lessons: Lessons
    fingerprint: str
    source: str
    asked: Questions | None = None
    judge_named: bool = False
    _told: set[str] = field(default_factory=set)

    @classmethod
    def read(cls, path: str | Path) -> "Taught":
        return cls(*read_lessons(path), str(path))

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    @property
    def questions(self) -> Questions:
        return {name: lesson.question for name, lesson in self.lessons.questions.items()}

    def for_run(self, asked: Questions | None, *, judge_named: bool) -> "Taught":
        """Return this file as one run uses it, and warn if it teaches none of the questions."""
        taught = replace(self, asked=asked, judge_named=judge_named)
        if asked and not any(taught._in_use()):
            _log.warning("%s teaches none of these questions.", self.source)
        return taught

    def lesson_for(self, name: str, question: Question) -> Lesson | None:
        lesson = self.lessons.lesson_for(name, question)
        old = None if lesson else self.lessons.changed_from(name, question)
        if old is not None and old not in self._told:
            self._told.add(old)
            _log.warning(
                "The question %s differs from %s in %s, so it gets the plain answer. Teach again.",
                quoted(name),
                "the one taught" if old == name else quoted(old),
                self.source,
            )
        return lesson

    def among_labels(self, states: Iterable[Content | None]) -> list[bool]:
        return [digest(text_of(state)).hex() in self.lessons.labelled for state in states]

    def promise(self, accuracy: float) -> AccuracyTarget:
        cuts = {id(it): cut_for(it.held_out, accuracy) for it in self.lessons.questions.values()}

        def least(name: str, question: Question) -> float:
            cut = cuts.get(id(self.lesson_for(name, question)))
            return cut.least if cut else math.inf

        return AccuracyTarget(accuracy, least)

    def explain(self, name: str, question: Question, accuracy: float) -> tuple[Cut | None, str]:
        """The cut for a question, and a line that says what it means or why there is none."""
        lesson = self.lesson_for(name, question)
        cut = cut_for(lesson.held_out, accuracy) if lesson else None
        level = f"{accuracy * 100:g}%"
        if cut:
            return cut, (
                f"{name}: answers with a probability of {cut.least:g} or more, about "
                f"{cut.share:.0%} of rows, are at least {level} right, "
                f"with {CONFIDENCE:.0%} confidence."
            )
        count = len(lesson.held_out.right + lesson.held_out.wrong) if lesson else 0
        if not lesson:
            why = "it was not taught"
        elif not count:
            why = "there are too few labels to do without the plain answer"
        elif count < (needed := labels_needed(accuracy)):
            why = f"{count:,} labels are too few; it takes at least {needed:,}"
        else:
            why = f"{count:,} labels are too few to show it, even for the surest answers"
        return None, f"{name}: cannot promise {level}, as {why}. No answer is marked sure."

    @property
    def rows_at_once(self) -> int | None:
        return None if self._needs_judge() or not self.asked else _ROWS_AT_ONCE

    @asynccontextmanager
    async def open(self, model: ResolvedModel, progress: Progress) -> AsyncIterator[TaughtDecider]:
        used = {kind for lesson in self._in_use() if lesson for kind in lesson.evidence}
        needed = self.lessons.embedders
        embedders = {kind: encoder_named(short_name(it.name)) for kind, it in needed.items()}
        if model.kind == "embed" and self.judge_named:
            embedders["embedding"] = model
        async with aclosing(Readers(model, embedders, progress)) as readers:
            decider = TaughtDecider(self.lessons, self.lesson_for, readers)
            if self._rests_on_judge():
                await self._check(model, self.lessons.judge, progress)
            for kind in sorted(used & needed.keys(), reverse=True):  # the large one peaks higher
                await self._check(embedders[kind], needed[kind], progress)
                await readers.runner(embedders[kind])
            unforeseen = self.asked is None and self.judge_named
            if self._needs_judge() or unforeseen or not model.back_end.local:
                await decider.open_judge()
            yield decider

    async def _check(self, model: ResolvedModel, needed: Version, progress: Progress) -> None:
        """Local weights go by their revision, so a folder may move. A hosted model goes by name."""
        wanted = short_name(needed.name)
        same = same_name = model.identity.source == needed.name
        if model.back_end.local and needed.name.startswith(f"{model.kind}:"):
            revision = await asyncio.to_thread(revision_of, model, progress)
            if not (same := revision == needed.revision) and same_name:
                raise InputError(
                    f"{self.source} was taught on revision {needed.revision[:12]} of {wanted}, and "
                    f"this is {revision[:12]}. Teach again."
                )
        if not same:
            raise InputError(f"{self.source} was taught on {wanted}, not on {model.name}.")

    def _in_use(self) -> list[Lesson | None]:
        if self.asked is None:
            return list(self.lessons.questions.values())
        return [self.lesson_for(name, question) for name, question in self.asked.items()]

    def _rests_on_judge(self) -> bool:
        return any(lesson and lesson.needs_judge for lesson in self._in_use())

    def _needs_judge(self) -> bool:
        return self._rests_on_judge() or not all(self._in_use())

    def _embedder(self) -> ResolvedModel:
        return encoder_named(
            short_name(self.lessons.embedder.name) if self.lessons.embedder else "embed"
        )

    def default_name(self, base_url: str | None) -> str | None:
        """Name the model that these lessons need, or return None if the usual default will do."""
        own = short_name(self.lessons.judge.name)
        if self._rests_on_judge():
            return own
        if base_url is not None:
            return None
        if self.asked and not self._needs_judge():
            return self._embedder().name
        return own if own.startswith("local:") else None

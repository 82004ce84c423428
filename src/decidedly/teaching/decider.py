"""A decider that gives the taught answer where a question has one, and else the model's own."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from dataclasses import replace

from decidedly.errors import ModelError
from decidedly.models.opening import capped
from decidedly.protocol.answers import Answer, Response, Usage
from decidedly.protocol.limits import Limits
from decidedly.protocol.portable import restored, retold
from decidedly.protocol.questions import Choice, Question, Request
from decidedly.tasks.task import send
from decidedly.teaching.heads import Evidence, Matrix, leaving, softmax
from decidedly.teaching.lessons import Lesson, Lessons
from decidedly.teaching.readers import Readers, answer_of, logs_of, shares_of
from decidedly.teaching.text_features import text_of

_NO_USAGE = Usage(input_tokens=0, output_tokens=0)

_log = logging.getLogger(__name__)


class TaughtDecider:
    def __init__(
        self, lessons: Lessons, find: Callable[[str, Question], Lesson | None], readers: Readers
    ) -> None:
        judge = readers.judge
        self.name = f"{judge.name} (taught)"
        self.billed = False
        self._lessons, self._find, self._readers = lessons, find, readers
        self._take_limits(capped(Limits(request_tokens=256_000), judge))
        self._embeddings = {kind: _Batches(readers, kind) for kind in readers.embedders}
        # The version of a hosted judge that the heads were fitted on.
        self._version = None if judge.back_end.local else lessons.judge.revision

    async def open_judge(self) -> None:
        decider = (await self._readers.runner(self._readers.judge)).decider
        self.billed = decider.billed
        self._take_limits(decider.limits)

    async def decide(self, request: Request) -> Response:
        """A client may have made a taught question portable on its way here."""
        asked = request.questions
        own = {name: restored(it) for name, it in asked.items()}
        own = {
            name: it if self._lessons.lesson_for(name, it) else asked[name]
            for name, it in own.items()
        }
        response = await self._decide(Request(state=request.state, questions=own))
        answers = {name: retold(response.answers[name], own[name], asked[name]) for name in asked}
        return response.model_copy(update={"answers": answers})

    async def _decide(self, request: Request) -> Response:
        found = {name: self._find(name, it) for name, it in request.questions.items()}
        asked = {
            name: lesson.question if lesson and lesson.head else request.questions[name]
            for name, lesson in found.items()
            if not lesson or lesson.needs_plain_answer
        }
        plain = await self._plain(request, asked)
        if any(lesson and "probabilities" in lesson.evidence for lesson in found.values()):
            self._notice_version(plain.model)
        text, answers = text_of(request.state), dict(plain.answers)
        shared: dict[Evidence, Matrix] = {}
        for name, lesson in found.items():
            if lesson and lesson.head:
                shares = await self._shares(lesson, text, shared, answers.get(name))
                answers[name] = answer_of(shares, lesson.question, request.questions[name])
        in_order = {name: answers[name] for name in request.questions}
        return Response(model=plain.model, answers=in_order, usage=plain.usage)

    async def _plain(self, request: Request, questions: Mapping[str, Question]) -> Response:
        judge = self._readers.judge
        if not questions:
            name = judge.source if judge.back_end.embedded else str(judge.name)
            return Response(model=name, answers={}, usage=_NO_USAGE)
        if not self._readers.has_opened(judge):
            _log.warning("Loading %s for a question that was not taught.", judge.name)
            await self.open_judge()
        account = (await self._readers.runner(judge)).account()
        response = await account.run(send(Request(state=request.state, questions=dict(questions))))
        return response.model_copy(update={"usage": account.usage})

    async def _shares(
        self, lesson: Lesson, text: str, shared: dict[Evidence, Matrix], plain: Answer | None
    ) -> Matrix:
        """`shared` keeps the evidence that is the same for every question."""
        assert lesson.head is not None
        evidence: dict[Evidence, Matrix] = {}
        for kind in lesson.evidence:
            if kind in shared:
                evidence[kind] = shared[kind]
            elif kind in self._embeddings:
                evidence[kind] = shared[kind] = await self._embeddings[kind].of(text)
            elif kind == "wording":
                [evidence[kind]] = [shared[kind]] = await self._readers.read(kind, [text])
            elif plain and not lesson.prompt:
                evidence[kind] = logs_of(shares_of(plain, lesson.question))
            else:
                [evidence[kind]] = await self._readers.read(kind, [text], lesson.prompt)
        try:
            shares = softmax(lesson.head.logits(evidence))
        except ValueError as error:
            raise ModelError("The taught file does not fit this model; teach again.") from error
        if plain and lesson.unlabelled:
            return leaving(lesson.unlabelled, shares, shares_of(plain, lesson.question))
        return shares

    def _take_limits(self, limits: Limits) -> None:
        """A taught Choice must arrive whole, as a heat of it would be another question."""
        questions = (lesson.question for lesson in self._lessons.questions.values())
        sizes = (len(it.criteria) for it in questions if isinstance(it, Choice))
        self.limits = replace(limits, options=max([limits.options, *sizes]))

    def _notice_version(self, version: str) -> None:
        if self._version not in (None, version):
            _log.warning(
                "The taught file was fitted to %s, and %s answered. Teach again to refit it.",
                self._version,
                version,
            )
            self._version = None


class _Batches:
    """Texts that arrive while the embedder is busy make up its next batch."""

    def __init__(self, readers: Readers, kind: Evidence) -> None:
        self._readers, self._kind = readers, kind
        self._waiting: list[str] = []
        self._next: asyncio.Task[Matrix] | None = None
        self._busy = asyncio.Lock()

    async def of(self, text: str) -> Matrix:
        self._next = self._next or asyncio.create_task(self._embed())
        place = len(self._waiting)
        self._waiting.append(text)
        vector: Matrix = (await asyncio.shield(self._next))[place]
        return vector

    async def _embed(self) -> Matrix:
        async with self._busy:
            texts, self._waiting, self._next = self._waiting, [], None
            return await self._readers.read(self._kind, texts)

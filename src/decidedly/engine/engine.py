"""The engine's front: a request in, probabilities out. A question's structure picks its readout."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal

from decidedly.engine.checkpoint import Floats
from decidedly.engine.draft_readouts import DraftReadouts
from decidedly.engine.likeness import Likeness
from decidedly.engine.loading import open_trees
from decidedly.engine.network import Halt
from decidedly.engine.plain_readouts import PlainReadouts
from decidedly.engine.profiles import profile_of
from decidedly.engine.quote_readouts import QuoteReadouts
from decidedly.engine.scorer import Scorer
from decidedly.engine.tree import Reading
from decidedly.lockstep import together
from decidedly.progress import Progress, quietly
from decidedly.protocol.answers import (
    Answer,
    ChoiceAnswer,
    NoulAnswer,
    Response,
    ScoreAnswer,
    Usage,
)
from decidedly.protocol.drafts import DraftState, Form, Option, Place, Quote, read_as
from decidedly.protocol.questions import Choice, Content, Noul, Question, Request, Score

_KINDS = {
    "choice": ("fill", "soon", "anywhere", "lean", "best", "status"),
    "noul": ("fits", "misfit", "complete"),
    "score": ("quality",),
}


class Engine:
    """One loaded model and its prefix cache. Any thread may `submit`; one does all the rest."""

    def __init__(
        self,
        source: str,
        precision: Literal["int8", "float32"] = "int8",
        *,
        progress: Progress = quietly,
        cache_slots: int | None = None,
    ) -> None:
        self._trees = open_trees(source, precision, progress, cache_slots)
        self.source = source
        self.context = self._trees.whole.context
        self.profile = profile_of(source)
        self.likeness = Likeness()
        self.scorer = Scorer(self._trees.whole, self._trees.tokens)

    def answer(self, request: Request, halt: Halt | None = None) -> Response:
        return self.submit(request, halt or Halt())()

    def submit(self, request: Request, halt: Halt) -> Callable[[], Response]:
        """Let the request share passes from now on. What is returned works until it is answered.

        The usage counts the tokens that were computed for it, so what was cached is free.
        """
        job = self.scorer.scheduler.submit(self._answers(request), halt)

        def finish() -> Response:
            answers = self.scorer.scheduler.finish(job)
            usage = Usage(input_tokens=job.computed_tokens, output_tokens=0)
            return Response(model=self.source, answers=answers, usage=usage)

        return finish

    def states(self, prompts: Sequence[Sequence[int]], halt: Halt) -> Floats:
        """The hidden state of each prompt's last token, two thirds of the way up the layers."""
        tree = self._trees.shallow
        return tree.states([tree.extend(tree.root, prompt) for prompt in prompts], halt.check)

    def _answers(self, request: Request) -> Reading[dict[str, Answer]]:
        readouts = _Readouts(self, request.state)
        answers = yield from together(map(readouts.answer, request.questions.values()))
        return dict(zip(request.questions, answers, strict=True))


class _Readouts:
    def __init__(self, engine: Engine, state: Content) -> None:
        self._scorer = engine.scorer
        self._profile = engine.profile
        self._state = state
        self._plain = PlainReadouts(engine.scorer, engine.profile, engine.likeness, state)

    @cached_property
    def _drafts(self) -> DraftReadouts | None:
        state = read_as(DraftState, self._state)
        return DraftReadouts(self._scorer, state) if state else None

    def answer(self, question: Question) -> Reading[Answer]:
        if isinstance(question, Noul):
            return NoulAnswer(noul=(yield from self._noul(question)))
        if isinstance(question, Score):
            levels = dict(enumerate((yield from self._score(question))))
            return ScoreAnswer(probabilities=levels, legend=dict(enumerate(question.criteria)))
        # Sorted, so that the caller's order cannot matter.
        ordered = question.model_copy(update={"criteria": dict(sorted(question.criteria.items()))})
        shares = dict(zip(ordered.criteria, (yield from self._choice(ordered)), strict=True))
        return ChoiceAnswer(probabilities={name: shares[name] for name in question.criteria})

    def _choice(self, question: Choice) -> Reading[list[float]]:
        if (place := self._place(question)) and self._drafts:
            plain = Option()
            options = {
                name: read_as(Option, text) or plain for name, text in question.criteria.items()
            }
            return self._drafts.choice(place, options)
        if field := self._field(question):
            described = question.criteria.items()
            return field.quoted({name: read_as(Option, text) for name, text in described})
        return self._weighed(question)

    def _noul(self, question: Noul) -> Reading[float]:
        if (place := self._place(question)) and self._drafts:
            return (yield from self._drafts.noul(place))
        if field := self._field(question):
            return (yield from field.stated())
        _, yes = yield from self._weighed(question)
        return yes

    def _score(self, question: Score) -> Reading[list[float]]:
        if (place := self._place(question)) and self._drafts:
            return self._drafts.score(place, len(question.criteria))
        return self._weighed(question)

    def _weighed(self, question: Question) -> Reading[list[float]]:
        evidence = yield from self._plain.evidence(question)
        return list(map(float, evidence.probabilities(self._profile[evidence.readout])))

    def _field(self, question: Choice | Noul) -> QuoteReadouts | None:
        quote = read_as(Quote, question.instructions)
        if quote is None or (quote.kind == "stated") != isinstance(question, Noul):
            return None
        form = read_as(Form, self._state)
        if isinstance(self._state, str):
            form = Form(text=self._state, fields={quote.field: quote.meaning})
        return QuoteReadouts(self._scorer, form, quote) if form else None

    @staticmethod
    def _place(question: Question) -> Place | None:
        place = read_as(Place, question.instructions)
        return place if place and place.kind in _KINDS[question.type] else None

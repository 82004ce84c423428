"""The engine's front: a request in, probabilities out. A question's structure picks its readout."""

import math
from functools import cached_property

from decidedly.engine import quote_readouts
from decidedly.engine.calibration import Calibration, calibration_for
from decidedly.engine.checkpoint import read_shape
from decidedly.engine.draft_readouts import DraftReadouts
from decidedly.engine.graph import Precision
from decidedly.engine.network import Halt, Network
from decidedly.engine.plain_readouts import PlainReadouts
from decidedly.engine.scorer import Scorer, softmax
from decidedly.engine.store import built_model
from decidedly.engine.tokens import Tokens
from decidedly.engine.tree import PrefixTree, Reading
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
from decidedly.protocol.drafts import DraftState, Option, Place, Quote, read_as
from decidedly.protocol.questions import Choice, Content, Noul, Question, Request, Score

# Cache slots beyond one full context, for the branches of its questions.
_SPARE_SLOTS = 1024
_KINDS = {
    "choice": ("fill", "soon", "anywhere", "best", "status"),
    "noul": ("fits", "misfit", "complete"),
    "score": ("quality",),
}


class Engine:
    """One loaded model and its prefix cache. Not for use from two threads at once."""

    def __init__(
        self,
        source: str,
        precision: Precision = "int8",
        *,
        progress: Progress = quietly,
        cache_slots: int | None = None,
    ) -> None:
        folder = built_model(source, precision, progress)
        shape = read_shape(folder / "config.json", source)
        network = Network(folder, shape, precision, cache_slots or shape.context + _SPARE_SLOTS)
        self.source = source
        self.context = min(shape.context, network.slots)
        self.calibration = calibration_for(source)
        tokens = Tokens(folder, shape)
        self.scorer = Scorer(PrefixTree(network, self.context), tokens)

    def answer(self, request: Request, halt: Halt | None = None) -> Response:
        """The usage counts the tokens that were computed, so what was cached is free."""
        before = self.scorer.tree.computed_tokens
        readouts = _Readouts(self.scorer, self.calibration, request.state)
        reading = together(readouts.answer(question) for question in request.questions.values())
        answers = self.scorer.run(reading, halt or Halt())
        return Response(
            model=self.source,
            answers=dict(zip(request.questions, answers, strict=True)),
            usage=Usage(input_tokens=self.scorer.tree.computed_tokens - before, output_tokens=0),
        )


class _Readouts:
    def __init__(self, scorer: Scorer, calibration: Calibration, state: Content) -> None:
        self._scorer = scorer
        self._calibration = calibration
        self._state = state
        self._plain = PlainReadouts(scorer, state)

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
        # A pass's layout moves int8's last digits, so the caller's order must not reach it.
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
        quote = read_as(Quote, question.instructions)
        if quote and quote.kind == "quote" and isinstance(self._state, str):
            return quote_readouts.quoted(self._scorer, self._state, quote, list(question.criteria))
        return self._weighed(question)

    def _noul(self, question: Noul) -> Reading[float]:
        if (place := self._place(question)) and self._drafts:
            return (yield from self._drafts.noul(place))
        quote = read_as(Quote, question.instructions)
        if quote and quote.kind == "stated" and isinstance(self._state, str):
            return (yield from quote_readouts.stated(self._scorer, self._state, quote))
        _, yes = yield from self._weighed(question)
        return yes

    def _score(self, question: Score) -> Reading[list[float]]:
        if (place := self._place(question)) and self._drafts:
            return self._drafts.score(place, len(question.criteria))
        return self._weighed(question)

    def _weighed(self, question: Question) -> Reading[list[float]]:
        readout, outcomes = yield from self._plain.evidence(question)
        weights = self._calibration[readout]
        return softmax(
            [math.fsum(w * x for w, x in zip(weights, each, strict=True)) for each in outcomes]
        )

    @staticmethod
    def _place(question: Question) -> Place | None:
        place = read_as(Place, question.instructions)
        return place if place and place.kind in _KINDS[question.type] else None

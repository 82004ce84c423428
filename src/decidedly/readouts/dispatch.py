"""Answers a request by giving each question to the readout that its structure calls for."""

from functools import cached_property

from decidedly.lockstep import together
from decidedly.protocol.answers import Answer, ChoiceAnswer, NoulAnswer, ScoreAnswer
from decidedly.protocol.drafts import DraftState, Form, Option, Place, Quote, read_as
from decidedly.protocol.portable import restored, retold
from decidedly.protocol.questions import Choice, Content, Noul, Question, Request, Score
from decidedly.readouts.draft.readouts import DraftReadouts
from decidedly.readouts.plain.profiles import Profile
from decidedly.readouts.plain.readouts import PlainReadouts
from decidedly.readouts.plain.similarity import EncoderLoader
from decidedly.readouts.plain.thinking import ThinkingReadouts
from decidedly.readouts.probes import Probing
from decidedly.readouts.quote import QuoteReadouts
from decidedly.readouts.scorer import Scorer

# The kinds of draft question that each type of question can be.
_DRAFT_KINDS = {
    "choice": ("fill", "soon", "anywhere", "lean", "best", "status"),
    "noul": ("fits", "misfit", "complete"),
    "score": ("quality",),
}


def answer_request(
    scorer: Scorer,
    profile: Profile,
    load_encoder: EncoderLoader | None,
    request: Request,
    *,
    think: bool = False,
) -> Probing[dict[str, Answer]]:
    """Answer all of a request's questions side by side. With `think`, plain ones get a reason."""
    readouts = _Readouts(scorer, profile, load_encoder, request.state)

    def answer(asked: Question) -> Probing[Answer]:
        question = restored(asked)
        answering = readouts.reasoned_answer if think else readouts.answer
        return retold((yield from answering(question)), question, asked)

    answers = yield from together(map(answer, request.questions.values()))
    return dict(zip(request.questions, answers, strict=True))


def place_of(question: Question) -> Place | None:
    """Return the place in a draft that a question is about, or None if it is about none."""
    place = read_as(Place, question.instructions)
    return place if place and place.kind in _DRAFT_KINDS[question.type] else None


class _Readouts:
    """The readouts of every kind, over the state of one request."""

    def __init__(
        self, scorer: Scorer, profile: Profile, load_encoder: EncoderLoader | None, state: Content
    ) -> None:
        self._scorer = scorer
        self._state = state
        self._plain = PlainReadouts(scorer, profile, load_encoder, state)
        self._thinking = ThinkingReadouts(scorer, self._plain, state)

    @cached_property
    def _drafts(self) -> DraftReadouts | None:
        state = read_as(DraftState, self._state)
        return DraftReadouts(self._scorer, state) if state else None

    def reasoned_answer(self, question: Question) -> Probing[Answer]:
        """Answer after reasoning, unless the question is about a draft or a quote."""
        if place_of(question) or read_as(Quote, question.instructions):
            return (yield from self.answer(question))
        column, reason = yield from self._thinking.thought(question)
        shares = column.tolist()
        if isinstance(question, Noul):
            return NoulAnswer(noul=shares[1], reason=reason)
        if isinstance(question, Score):
            legend = dict(enumerate(question.criteria))
            return ScoreAnswer(probabilities=dict(enumerate(shares)), legend=legend, reason=reason)
        probabilities = dict(zip(question.criteria, shares, strict=True))
        return ChoiceAnswer(probabilities=probabilities, reason=reason)

    def answer(self, question: Question) -> Probing[Answer]:
        if isinstance(question, Noul):
            return NoulAnswer(noul=(yield from self._noul(question)))
        if isinstance(question, Score):
            levels = dict(enumerate((yield from self._score(question))))
            return ScoreAnswer(probabilities=levels, legend=dict(enumerate(question.criteria)))
        # Sorted, so that the caller's order cannot matter.
        ordered = question.model_copy(update={"criteria": dict(sorted(question.criteria.items()))})
        shares = dict(zip(ordered.criteria, (yield from self._choice(ordered)), strict=True))
        return ChoiceAnswer(probabilities={name: shares[name] for name in question.criteria})

    def _choice(self, question: Choice) -> Probing[list[float]]:
        if (place := place_of(question)) and self._drafts:
            plain = Option()
            options = {
                name: read_as(Option, text) or plain for name, text in question.criteria.items()
            }
            return self._drafts.choice(place, options)
        if field := self._quote_readouts(question):
            described = question.criteria.items()
            return field.quoted({name: read_as(Option, text) for name, text in described})
        return self._plain_probabilities(question)

    def _noul(self, question: Noul) -> Probing[float]:
        if (place := place_of(question)) and self._drafts:
            return (yield from self._drafts.noul(place))
        if field := self._quote_readouts(question):
            return (yield from field.stated())
        _, yes = yield from self._plain_probabilities(question)
        return yes

    def _score(self, question: Score) -> Probing[list[float]]:
        if (place := place_of(question)) and self._drafts:
            return self._drafts.score(place, len(question.criteria))
        return self._plain_probabilities(question)

    def _plain_probabilities(self, question: Question) -> Probing[list[float]]:
        return list(map(float, (yield from self._plain.probabilities(question))))

    def _quote_readouts(self, question: Choice | Noul) -> QuoteReadouts | None:
        quote = read_as(Quote, question.instructions)
        if quote is None or (quote.kind == "stated") != isinstance(question, Noul):
            return None
        form = read_as(Form, self._state)
        return QuoteReadouts(self._scorer, form, quote) if form else None

"""What teaching yields: a lesson for each question, and the models that the lessons rest on."""

from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from decidedly.protocol.fixed_prompts import FixedPrompt
from decidedly.protocol.portable import asked_by, restored
from decidedly.protocol.questions import Choice, Content, Noul, Question
from decidedly.tasks.ask.question_set import outcomes
from decidedly.teaching.heads import EMBEDDINGS, FROM_THE_JUDGE, Evidence, Head
from decidedly.teaching.text_features import BUCKETS

_Probability = Annotated[float, Field(ge=0, le=1)]


class Version(BaseModel, frozen=True):
    """A model as `--model` names it, and which weights those were."""

    name: str
    revision: str


class HeldOut(BaseModel, frozen=True):
    """The probability of each answer that was given to a label kept out of the fit."""

    right: tuple[_Probability, ...] = ()
    wrong: tuple[_Probability, ...] = ()


class Lesson(BaseModel, frozen=True):
    """With no head the model's plain answer stands, as the labels could not better it."""

    question: Question
    head: Head | None = None
    prompt: FixedPrompt | None = None  # by which a local judge is read
    unlabelled: tuple[int, ...] = ()  # outcomes that keep their plain probabilities
    shortlisted: bool = False  # a menu's field, of whose options `choose` offers only some
    held_out: HeldOut = HeldOut()

    @model_validator(mode="after")
    def _fits_its_question(self) -> Self:
        if self.head:
            weights = self.head.weights
            sizes = {len(self.head.bias), *map(len, weights.values())}
            if self.head.trust and self.prompt:
                sizes.add(len(self.prompt.answers))
            if sizes != {len(outcomes(self.question))}:
                raise ValueError("its head does not fit its question")
            if "wording" in weights and weights["wording"].shape[1] != BUCKETS:
                raise ValueError("its head does not fit its evidence")
            if "hidden state" in weights and not self.prompt:
                raise ValueError("its prompt is missing")
        return self

    @property
    def evidence(self) -> list[Evidence]:
        return self.head.evidence if self.head else []

    @property
    def needs_plain_answer(self) -> bool:
        """A hosted model's probabilities are those of its plain answer."""
        return not self.head or bool(self.unlabelled or (self.head.trust and not self.prompt))

    @property
    def needs_judge(self) -> bool:
        return self.needs_plain_answer or not FROM_THE_JUDGE.isdisjoint(self.evidence)

    def answers(self, question: Question) -> bool:
        """Whether it is the same question. Its name and the order of its options mean nothing."""
        if question == self.question:
            return True
        if not self._asks_the_same(question):
            return False
        own, given = _criteria(self.question), _criteria(question)
        return given.items() <= own.items() if self.shortlisted else given == own

    def resembles(self, question: Question) -> bool:
        """Whether `question` may be this one, changed."""
        if question.instructions and self._asks_the_same(question):
            return True
        both = isinstance(question, Choice) and isinstance(self.question, Choice)
        return both and _criteria(question).keys() == _criteria(self.question).keys()

    def _asks_the_same(self, question: Question) -> bool:
        asked = _trimmed(asked_by(question))
        return question.type == self.question.type and asked == _trimmed(asked_by(self.question))


class Lessons(BaseModel, frozen=True):
    judge: Version
    embedder: Version | None = None
    large_embedder: Version | None = None
    questions: dict[str, Lesson] = Field(min_length=1)
    labelled: frozenset[str] = frozenset()  # the digest of each labelled text

    @model_validator(mode="after")
    def _names_its_embedders(self) -> Self:
        used = {kind for lesson in self.questions.values() for kind in lesson.evidence}
        if not used.intersection(EMBEDDINGS) <= self.embedders.keys():
            raise ValueError("its embedder is missing")
        return self

    @property
    def embedders(self) -> dict[Evidence, Version]:
        named = zip(EMBEDDINGS, (self.embedder, self.large_embedder), strict=True)
        return {kind: version for kind, version in named if version}

    def lesson_for(self, name: str, question: Question) -> Lesson | None:
        namesake = [self.questions[name]] if name in self.questions else []
        every = (*namesake, *self.questions.values())
        forms = (question, restored(question))
        return next((lesson for lesson in every if any(map(lesson.answers, forms))), None)

    def changed_from(self, name: str, question: Question) -> str | None:
        """The name of the taught question that an untaught one seems to be a change of."""
        if name in self.questions:
            return name
        return next((own for own, it in self.questions.items() if it.resembles(question)), None)


def _trimmed(content: Content | None) -> Content | None:
    return (content.strip() if isinstance(content, str) else content) or None


def _criteria(question: Question) -> dict[object, Content | None]:
    if isinstance(question, Noul):
        return {side: _trimmed(it) for side, it in (question.criteria or {}).items() if it}
    named = question.criteria.items() if isinstance(question, Choice) else None
    return {key: _trimmed(it) for key, it in named or enumerate(question.criteria)}

"""A decider that gives the taught answer where a question has one, and else the model's own."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Protocol

from decidedly.errors import ModelError
from decidedly.models.opening import capped
from decidedly.protocol.answers import Answer, Response, Usage
from decidedly.protocol.limits import Limits
from decidedly.protocol.portable import restored, retold
from decidedly.protocol.questions import Choice, Content, Question, Request
from decidedly.tasks.task import send
from decidedly.teaching.answer_arrays import answer_to_array, array_to_answer
from decidedly.teaching.arrays import FloatArray, floored_log, keep_untaught_outcomes
from decidedly.teaching.features.extraction import FeatureExtractor
from decidedly.teaching.features.kinds import ENCODER_KINDS, JUDGE_KINDS, FeatureKind
from decidedly.teaching.features.texts import canonical_text
from decidedly.teaching.prediction.cheap_features import CheapFeatures
from decidedly.teaching.prediction.matching import find_match
from decidedly.teaching.taught_file import TaughtFile, TaughtQuestion

_NO_USAGE = Usage(input_tokens=0, output_tokens=0)
# These apply until the judge is opened and gives its own. Classifiers need no tighter ones.
_CLASSIFIER_LIMITS = Limits(request_tokens=256_000)

_log = logging.getLogger(__name__)


class KnownAnswers(Protocol):
    """A caller's own store of the model's untaught answers, which are then not paid for again."""

    def recall(self, state: Content, question: Question) -> Answer | None:
        """Return the model's answer to a question about a state, if that is known."""

    def keep(self, state: Content, question: Question, answer: Answer) -> None:
        """Keep an answer that the model has just given."""


class TaughtDecider:
    """Answers with a taught file's classifiers, and opens the judge only if an answer needs it.

    `find` is given a question's name and the question, and returns it as it was taught, if it was.
    """

    def __init__(
        self,
        file: TaughtFile,
        find: Callable[[str, Question], TaughtQuestion | None],
        extractor: FeatureExtractor,
        known: KnownAnswers | None = None,
    ) -> None:
        self._file = file
        self._known = known
        self._find = find
        self._extractor = extractor
        self._judge = extractor.judge
        self._cheap_features = CheapFeatures(extractor)
        self._warned_of_revision = False
        self.name = f"{self._judge.name} (taught)"
        self.billed = False
        self.limits = self._widened(capped(_CLASSIFIER_LIMITS, self._judge))

    async def open_judge(self) -> None:
        """Open the model that was taught, and take on its limits and its billing."""
        runner = await self._extractor.runner(self._judge)
        self.billed = runner.decider.billed
        self.limits = self._widened(runner.decider.limits)

    async def decide(self, request: Request) -> Response:
        """Answer each question in the form in which it came.

        A client may have rewritten a taught question in its portable form. It is restored to be
        answered, and the answer is then put back in the client's terms.
        """
        questions = {}
        for name, as_sent in request.questions.items():
            original = restored(as_sent)
            is_taught = find_match(self._file.questions, name, original) is not None
            questions[name] = original if is_taught else as_sent
        response = await self._answer(request.state, questions)
        answers = {}
        for name, as_sent in request.questions.items():
            answer = response.answers[name]
            told = retold(answer, questions[name], as_sent)
            answers[name] = told.model_copy(update={"familiar": answer.familiar})
        return response.model_copy(update={"answers": answers})

    async def _answer(self, state: Content, questions: Mapping[str, Question]) -> Response:
        """Get the untaught answers that are needed in one request, then run the classifiers."""
        for_model: dict[str, Question] = {}
        for_classifiers: dict[str, TaughtQuestion] = {}
        for name, question in questions.items():
            taught = self._find(name, question)
            if taught is None or taught.classifier is None:
                for_model[name] = question
                continue
            for_classifiers[name] = taught
            if taught.needs_untaught_answer:
                for_model[name] = taught.question

        recalled = self._recalled(state, for_model)
        for_model = {name: for_model[name] for name in for_model if name not in recalled}
        untaught = await self._ask_untaught(state, for_model)
        if for_model and any(taught.calibrates_hosted_model for taught in for_classifiers.values()):
            self._warn_of_new_revision(untaught.model)

        text = canonical_text(state)
        readings = await self._cheap_features.read(text, for_classifiers)
        answers = {**recalled, **untaught.answers}
        for name, taught in for_classifiers.items():
            features, is_familiar = readings[name]
            probabilities = await self._predict(taught, text, features, answers.get(name))
            answer = array_to_answer(probabilities, taught.question, questions[name])
            answers[name] = answer.model_copy(update={"familiar": is_familiar})
        kinds = {kind for taught in for_classifiers.values() for kind in taught.feature_kinds}
        names = [untaught.model] if for_model or kinds & JUDGE_KINDS else []
        names += [self._extractor.encoders[kind].name for kind in sorted(kinds & ENCODER_KINDS)]
        answered_by = ", ".join(dict.fromkeys(names)) or "taught n-grams"
        return Response(model=answered_by, answers=answers, usage=untaught.usage)

    def _recalled(self, state: Content, questions: Mapping[str, Question]) -> dict[str, Answer]:
        """Return those untaught answers that the caller has already."""
        if self._known is None:
            return {}
        found = {name: self._known.recall(state, question) for name, question in questions.items()}
        return {name: answer for name, answer in found.items() if answer is not None}

    async def _ask_untaught(self, state: Content, questions: dict[str, Question]) -> Response:
        if not questions:
            name = self._judge.source if self._judge.back_end.embedded else self._judge.name
            return Response(model=name, answers={}, usage=_NO_USAGE)
        if not self._extractor.has_opened(self._judge):
            _log.warning("Loading %s for a question that was not taught.", self._judge.name)
            await self.open_judge()
        runner = await self._extractor.runner(self._judge)
        account = runner.account()
        response = await account.run(send(Request(state=state, questions=questions)))
        if self._known:
            for name, question in questions.items():
                self._known.keep(state, question, response.answers[name])
        return response.model_copy(update={"usage": account.usage})

    async def _predict(
        self,
        taught: TaughtQuestion,
        text: str,
        cheap_features: Mapping[FeatureKind, FloatArray],
        untaught_answer: Answer | None,
    ) -> FloatArray:
        """Return the probability of each of a taught question's outcomes."""
        assert taught.classifier is not None
        features = dict(cheap_features)
        untaught = None
        if untaught_answer is not None:
            untaught = answer_to_array(untaught_answer, taught.question)
        for kind in taught.feature_kinds:
            if kind not in JUDGE_KINDS:
                continue
            if untaught is not None and taught.calibrates_hosted_model:
                features[kind] = floored_log(untaught)
            else:
                [features[kind]] = await self._extractor.extract(kind, [text], taught.prompt)
        try:
            probabilities = taught.classifier.predict_proba(features)
        except ValueError as error:  # the features are of another length than the weights
            raise ModelError("The taught file does not fit this model; teach again.") from error
        if untaught is not None and taught.untaught_outcomes:
            return keep_untaught_outcomes(taught.untaught_outcomes, probabilities, untaught)
        return probabilities

    def _widened(self, limits: Limits) -> Limits:
        """Return limits that let every taught Choice arrive whole, since a part would not match."""
        questions = [taught.question for taught in self._file.questions.values()]
        sizes = [len(question.criteria) for question in questions if isinstance(question, Choice)]
        return replace(limits, options=max([limits.options, *sizes]))

    def _warn_of_new_revision(self, revision: str) -> None:
        """Warn, once, if a hosted model is no longer the one that was calibrated."""
        if revision != self._file.judge.revision and not self._warned_of_revision:
            self._warned_of_revision = True
            _log.warning(
                "The taught file was fitted to %s, and %s answered. Teach again to refit it.",
                self._file.judge.revision,
                revision,
            )

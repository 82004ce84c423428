"""Fits a classifier for each question on a table's own texts, and tests it against the judge."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from decidedly.encoders.files import MULTILINGUAL_ENCODER
from decidedly.errors import InputError, ModelError
from decidedly.languages import mostly_english
from decidedly.models.resolving import ResolvedModel
from decidedly.models.versions import encoder_named, large_embedder
from decidedly.progress import Progress
from decidedly.protocol.questions import Content
from decidedly.running.store import WorkStore
from decidedly.tasks.ask.answering import Answered, in_users_terms
from decidedly.tasks.ask.question_set import Questions, outcomes
from decidedly.teaching.answer_arrays import array_to_answer
from decidedly.teaching.arrays import BoolArray, FloatArray
from decidedly.teaching.classifier import LinearClassifier
from decidedly.teaching.examples import outcome_descriptions
from decidedly.teaching.features.cache import FeatureCache
from decidedly.teaching.features.extraction import FeatureExtractor
from decidedly.teaching.features.judge_progress import JudgeProgress
from decidedly.teaching.features.kinds import FeatureKind
from decidedly.teaching.features.loading import FeatureLoader
from decidedly.teaching.features.texts import canonical_text
from decidedly.teaching.selection.agreement import Agreement, JudgedRows, agreement_with
from decidedly.teaching.selection.self_training import SelfTrainer
from decidedly.teaching.unlabelled.policy import JUDGED_ROWS, learnable
from decidedly.teaching.unlabelled.verdicts import Verdict

# It is given a count, and returns the judge's answers to so many of the first texts. A text that
# it could not answer has none.
Judge: TypeAlias = Callable[[int], Awaitable[Sequence[Mapping[str, Answered]]]]

# With fewer texts than this, even the judge's answers to half of them could show nothing.
_MIN_TEXTS = 40


class _Texts(NamedTuple):
    """The joined vectors of the texts that are fitted on, and which of them could be read."""

    vectors: FloatArray
    is_readable: BoolArray


class TableLearner:
    """Learns from the `states` of one table, which are in the order of a `fitting_sample`."""

    def __init__(
        self,
        questions: Questions,
        states: Sequence[Content],
        model: ResolvedModel,
        store: WorkStore,
        progress: Progress,
    ) -> None:
        self.classifiers: dict[str, LinearClassifier] = {}
        self._questions = questions
        self._texts = [canonical_text(state) for state in states]
        self.encoders = _encoders_for(self._texts, model)
        self._extractor = FeatureExtractor(model, self.encoders, progress)
        self._loader = FeatureLoader(
            self._extractor, FeatureCache(store), progress, JudgeProgress(progress, 0)
        )
        self._vectors: dict[FeatureKind, FloatArray] = {}

    async def learn(self, judge: Judge | None) -> dict[str, Verdict]:
        """Keep each classifier that passes its test, and return what was decided for each question.

        With no judge there is no test, and every classifier is kept.
        """
        tried = learnable(self._questions)
        verdicts = {name: Verdict("not tried") for name in self._questions}
        if not tried:
            return verdicts
        if len(self._texts) < _MIN_TEXTS:
            return verdicts | dict.fromkeys(tried, Verdict("too few texts"))
        try:
            texts = await self._embed_texts()
        except (InputError, ModelError) as error:
            return verdicts | dict.fromkeys(tried, Verdict("no encoder", detail=str(error)))
        readable = texts.vectors[texts.is_readable]
        trainer = await asyncio.to_thread(SelfTrainer, readable, len(self._vectors))
        names = {name: await self._embed_options(name) for name in tried}

        async def fit(name: str, judged: JudgedRows) -> tuple[FloatArray, FloatArray]:
            soft_labels = judged.soft_labels(len(names[name]))
            return await asyncio.to_thread(trainer.fit, names[name], judged.vectors, soft_labels)

        answers: Sequence[Mapping[str, Answered]] = []
        unaided = {name: await fit(name, self._judged_rows(name, texts, [])) for name in tried}
        agreements: dict[str, Agreement] = {}
        for count in _sample_sizes(len(self._texts)) if judge else []:
            assert judge is not None
            answers = await judge(count)
            if any(answer.from_jev for row in answers for answer in row.values()):
                return verdicts | dict.fromkeys(tried, Verdict("Jev"))
            for name in tried:
                judged = self._judged_rows(name, texts, answers)
                agreements[name] = agreement_with(judged, *unaided[name])
            results = {agreement.result for agreement in agreements.values()}
            # The first sample is enough to fail a classifier, but too small to pass one.
            if results == {"failed"} or ("open" not in results and count > JUDGED_ROWS[0]):
                break

        for name in tried:
            agreement = agreements.get(name)
            if agreement is not None and agreement.result != "passed":
                verdicts[name] = Verdict("failed", agreement)
                continue
            fitted = await fit(name, self._judged_rows(name, texts, answers))
            self.classifiers[name] = self._classifier(*fitted)
            verdicts[name] = Verdict("learned", agreement)
        return verdicts

    async def answers(self, states: Sequence[Content]) -> list[dict[str, Answered]]:
        """Return the classifiers' answers to each state, or none if an encoder cannot read it."""
        texts = list(map(canonical_text, states))
        row_of = {text: row for row, text in enumerate(self._texts)}
        new = [text for text in dict.fromkeys(texts) if text not in row_of]
        vectors: dict[FeatureKind, dict[str, FloatArray]] = {}
        for kind, fitted in self._vectors.items():
            vectors[kind] = {text: fitted[row_of[text]] for text in texts if text in row_of}
            if new:
                vectors[kind].update(
                    zip(new, await self._extractor.extract(kind, new), strict=True)
                )
        return [self._predict({kind: vectors[kind][text] for kind in vectors}) for text in texts]

    def _predict(self, features: Mapping[FeatureKind, FloatArray]) -> dict[str, Answered]:
        if not all(vector.any() for vector in features.values()):
            return {}
        answers = {}
        for name, classifier in self.classifiers.items():
            question = self._questions[name]
            answer = array_to_answer(classifier.predict_proba(features), question, question)
            answers[name] = in_users_terms(question, answer)
        return answers

    async def _embed_texts(self) -> _Texts:
        """Embed the texts with each encoder that can be had, or raise an error if that is none."""
        for kind in self.encoders:
            if (vectors := await self._loader.embeddings(kind, self._texts)) is not None:
                self._vectors[kind] = vectors
        if not self._vectors:
            raise ModelError("It could not be fetched.")
        blocks = list(self._vectors.values())
        is_readable = np.all([block.any(axis=1) for block in blocks], axis=0)
        if is_readable.sum() < _MIN_TEXTS:
            raise InputError("Most texts are in characters that it does not know.")
        return _Texts(np.hstack(blocks), is_readable)

    async def _embed_options(self, name: str) -> FloatArray:
        descriptions = list(outcome_descriptions(self._questions[name]).values())
        blocks = [await self._extractor.extract(kind, descriptions) for kind in self._vectors]
        return np.hstack(blocks)

    def _judged_rows(
        self, name: str, texts: _Texts, answers: Sequence[Mapping[str, Answered]]
    ) -> JudgedRows:
        index_of = {option: index for index, option in enumerate(outcomes(self._questions[name]))}
        rows = [
            row for row, given in enumerate(answers) if name in given and texts.is_readable[row]
        ]
        return JudgedRows(
            texts.vectors[rows],
            np.array([index_of[answers[row][name].outcome] for row in rows], np.intp),
            np.array([answers[row][name].probability for row in rows]),
        )

    def _classifier(self, weights: FloatArray, bias: FloatArray) -> LinearClassifier:
        ends = np.cumsum([vectors.shape[1] for vectors in self._vectors.values()])
        blocks = dict(zip(self._vectors, np.split(weights, ends[:-1], axis=1), strict=True))
        return LinearClassifier(bias=tuple(bias.round(4).tolist()), weights=blocks)


def _sample_sizes(n_texts: int) -> list[int]:
    """Return how many rows the judge has read after each stage. That is never over half of all."""
    return sorted({min(count, n_texts // 2) for count in JUDGED_ROWS})


def _encoders_for(texts: Sequence[str], model: ResolvedModel) -> dict[FeatureKind, ResolvedModel]:
    if model.kind == "embed" and model.target:
        return {FeatureKind.EMBEDDING: model}
    if not mostly_english(texts):
        return {FeatureKind.MULTILINGUAL_EMBEDDING: encoder_named(f"embed:{MULTILINGUAL_ENCODER}")}
    if model.kind == "embed":
        return {FeatureKind.EMBEDDING: model}
    return {FeatureKind.EMBEDDING: encoder_named(), FeatureKind.LARGE_EMBEDDING: large_embedder()}

"""Computes the features of a new text that need no judge, and finds whether it is a stranger."""

import asyncio
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from decidedly.errors import InputError, ModelError
from decidedly.teaching.arrays import FloatArray
from decidedly.teaching.familiarity import FamiliarRegion
from decidedly.teaching.features.extraction import FeatureExtractor
from decidedly.teaching.features.kinds import ENCODER_KINDS, FeatureKind
from decidedly.teaching.taught_file import TaughtQuestion

# These depend on the text alone, so all the questions about it share them.
_SHARED_KINDS = ENCODER_KINDS | {FeatureKind.NGRAMS}


class TextReading(NamedTuple):
    """A text's features for one question, and whether it is like that question's labelled texts."""

    features: dict[FeatureKind, FloatArray]
    is_familiar: bool


class CheapFeatures:
    """Reads one text at a time, while the encoders work on the texts of all callers together."""

    def __init__(self, extractor: FeatureExtractor) -> None:
        self._extractor = extractor
        self._batchers = {kind: _EmbeddingBatcher(extractor, kind) for kind in extractor.encoders}

    async def read(
        self, text: str, questions: Mapping[str, TaughtQuestion]
    ) -> dict[str, TextReading]:
        """Return each question's reading, or raise InputError if the text is unreadable."""
        needed = {kind for taught in questions.values() for kind in taught.needed_kinds}
        shared = await self._shared_features(text, needed)
        return {name: await self._reading(text, shared, each) for name, each in questions.items()}

    async def _reading(
        self, text: str, shared: Mapping[FeatureKind, FloatArray], taught: TaughtQuestion
    ) -> TextReading:
        for kind in ENCODER_KINDS.intersection(taught.feature_kinds):
            if not shared[kind].any():
                encoder = self._extractor.encoders[kind].source or "the encoder"
                raise InputError(f"Most of this text is in characters that {encoder} cannot read.")
        features = dict(shared)
        region = taught.region
        is_familiar = False
        if region is not None:
            if region.centres.shape[1] != len(shared[region.features]):
                raise ModelError("The taught file does not fit this model; teach again.")
            is_familiar = region.holds(text, shared[region.features])
            if region.is_far_longer(text) and region.features in ENCODER_KINDS:
                text = await self._most_familiar_sentences(text, region)
                features = await self._shared_features(text, taught.feature_kinds)
        if taught.vocabulary is not None:
            [features[FeatureKind.TFIDF]] = taught.vocabulary.vectors([text])
        return TextReading(features, is_familiar)

    async def _most_familiar_sentences(self, text: str, region: FamiliarRegion) -> str:
        """Return the sentences of a long text that are most like the labelled texts.

        In one vector for all of it, notices and quoted replies would drown the few that matter.
        """
        from decidedly.encoders.matching import distinct_sentences

        sentences = distinct_sentences(text)
        similarities = region.similarity(await self._extractor.extract(region.features, sentences))
        ranked = np.argsort(-similarities, kind="stable")
        lengths = np.cumsum([len(sentences[index]) for index in ranked])
        kept = ranked[: max(1, int((lengths <= region.longest_chars).sum()))]
        return " ".join(sentences[index] for index in sorted(kept))

    async def _shared_features(
        self, text: str, kinds: Iterable[FeatureKind]
    ) -> dict[FeatureKind, FloatArray]:
        features = {}
        for kind in sorted(_SHARED_KINDS.intersection(kinds)):
            if kind in self._batchers:
                features[kind] = await self._batchers[kind].embed(text)
            else:
                [features[kind]] = await self._extractor.extract(kind, [text])
        return features


class _EmbeddingBatcher:
    """Embeds single texts in batches: those that arrive while the encoder is busy go together."""

    def __init__(self, extractor: FeatureExtractor, kind: FeatureKind) -> None:
        self._extractor = extractor
        self._kind = kind
        self._waiting: list[str] = []
        self._next_batch: asyncio.Task[FloatArray] | None = None
        self._busy = asyncio.Lock()

    async def embed(self, text: str) -> FloatArray:
        if self._next_batch is None:
            self._next_batch = asyncio.create_task(self._embed_waiting())
        index = len(self._waiting)
        self._waiting.append(text)
        # A caller that gives up must not cancel the batch for the others.
        vector: FloatArray = (await asyncio.shield(self._next_batch))[index]
        return vector

    async def _embed_waiting(self) -> FloatArray:
        async with self._busy:
            texts = self._waiting
            self._waiting = []
            self._next_batch = None
            return await self._extractor.extract(self._kind, texts)

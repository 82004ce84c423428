"""Loads the features of training examples: from the cache where it can, and else from a model."""

import logging
from collections.abc import Sequence

import numpy as np

from decidedly.errors import InputError, ModelError
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import Progress
from decidedly.protocol.fixed_prompts import FixedPrompt
from decidedly.protocol.questions import Question
from decidedly.teaching.arrays import FloatArray
from decidedly.teaching.examples import Examples
from decidedly.teaching.features.cache import FeatureCache, cache_key
from decidedly.teaching.features.extraction import FeatureExtractor
from decidedly.teaching.features.kinds import JUDGE_KINDS, FeatureKind
from decidedly.teaching.features.versions import local_version, model_code_digest

# Each batch is cached and shown as progress once it is done, so slower models get smaller ones.
_BATCH_SIZES = {
    FeatureKind.EMBEDDING: 512,
    FeatureKind.LARGE_EMBEDDING: 32,
    FeatureKind.HIDDEN_STATE: 6,
    FeatureKind.PROBABILITIES: 6,
}
_CACHED_TYPE = "<f4"  # little-endian float32

_log = logging.getLogger(__name__)


class FeatureLoader:
    """Puts the cache in front of a `FeatureExtractor`, so that a cached model is never opened."""

    def __init__(
        self, extractor: FeatureExtractor, cache: FeatureCache, progress: Progress
    ) -> None:
        self._extractor = extractor
        self._cache = cache
        self._progress = progress
        self._large_encoder_failed = False

    async def load(
        self, kind: FeatureKind, examples: Examples, n_examples: int
    ) -> FloatArray | None:
        """Return a row of features for each of the first examples.

        Features that are not the judge's have further rows, one for each outcome's description.
        The large embedding is None if its model cannot be had, since teaching can do without it.
        """
        texts = examples.texts[:n_examples]
        if kind in JUDGE_KINDS:
            prompt = await self.prompt(examples.question)
            activity = f"{examples.name}: the judge's {kind}"
            return await self._through_cache(kind, self._extractor.judge, texts, prompt, activity)
        texts = [*texts, *examples.descriptions]
        if kind is FeatureKind.NGRAMS:  # these are quicker to compute than to look up
            return await self._extractor.extract(kind, texts)
        if kind is FeatureKind.LARGE_EMBEDDING:
            return await self._large_embeddings(texts)
        return await self._embeddings(kind, texts)

    async def prompt(self, question: Question) -> FixedPrompt:
        """Return the prompt through which the judge reads texts for this question."""
        key = cache_key(await self._model_key(self._extractor.judge), question.model_dump())
        if self._cache.missing([key]):
            prompt = await self._extractor.fixed_prompt(question)
            self._cache.store({key: prompt.model_dump_json().encode()})
        return FixedPrompt.model_validate_json(self._cache[key])

    async def _large_embeddings(self, texts: Sequence[str]) -> FloatArray | None:
        if self._large_encoder_failed:
            return None
        try:
            return await self._embeddings(FeatureKind.LARGE_EMBEDDING, texts)
        except (InputError, ModelError) as error:
            _log.warning("The large embedding is not tried: %s", error)
            self._large_encoder_failed = True
            return None

    async def _embeddings(self, kind: FeatureKind, texts: Sequence[str]) -> FloatArray:
        encoder = self._extractor.encoders[kind]
        return await self._through_cache(kind, encoder, texts, None, kind.capitalize())

    async def _through_cache(
        self,
        kind: FeatureKind,
        model: ResolvedModel,
        texts: Sequence[str],
        prompt: FixedPrompt | None,
        activity: str,
    ) -> FloatArray:
        """Extract and store the features of the texts that are not cached, and return them all."""
        source = await self._model_key(model)
        if prompt:  # an encoder has one output, but the judge has two for each prompt
            source = cache_key(source, kind.value, prompt.model_dump())
        keys = [cache_key(source, text) for text in texts]
        text_by_key = dict(zip(keys, texts, strict=True))
        missing = self._cache.missing(keys)
        if missing:
            await self._extractor.runner(model)  # loading shows its own progress, and goes first
        if not prompt:  # an encoder is quickest on a batch of texts of about one length
            missing.sort(key=lambda key: len(text_by_key[key]))
        for start in range(0, len(missing), _BATCH_SIZES[kind]):
            self._progress(activity, start, len(missing))
            batch = missing[start : start + _BATCH_SIZES[kind]]
            rows = await self._extractor.extract(kind, [text_by_key[key] for key in batch], prompt)
            values = [row.astype(_CACHED_TYPE).tobytes() for row in rows]
            self._cache.store(dict(zip(batch, values, strict=True)))
        return np.array([np.frombuffer(self._cache[key], _CACHED_TYPE) for key in keys])

    async def _model_key(self, model: ResolvedModel) -> bytes:
        version = await local_version(model, self._progress)
        return cache_key("features", version.model_dump(), model_code_digest())

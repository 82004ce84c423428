"""Loads the features of training examples: from the cache where it can, and else from a model."""

import logging
from collections.abc import Callable, Iterator, Sequence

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
from decidedly.teaching.features.judge_progress import JudgeProgress
from decidedly.teaching.features.kinds import JUDGE_KINDS, FeatureKind
from decidedly.teaching.features.versions import local_version, model_code_digest
from decidedly.teaching.selection import thresholds
from decidedly.teaching.selection.scope import prompt_tokens

# Each batch is cached and shown as progress once it is done, so slower models get smaller ones.
_BATCH_SIZES = {
    FeatureKind.EMBEDDING: 512,
    FeatureKind.MULTILINGUAL_EMBEDDING: 256,
    FeatureKind.LARGE_EMBEDDING: 32,
    FeatureKind.HIDDEN_STATE: 6,
    FeatureKind.PROBABILITIES: 6,
}
# A batch of long texts is cut short at this many characters for each text that it could hold.
_BATCH_CHARS_PER_TEXT = 400
_CACHED_TYPE = "<f4"  # little-endian float32

_log = logging.getLogger(__name__)


class FeatureLoader:
    """Puts the cache in front of a `FeatureExtractor`, so that a cached model is never opened."""

    def __init__(
        self,
        extractor: FeatureExtractor,
        cache: FeatureCache,
        progress: Progress,
        judge_progress: JudgeProgress,
    ) -> None:
        self._extractor = extractor
        self._cache = cache
        self._progress = progress
        self._judge_progress = judge_progress
        self._failed_encoders: set[FeatureKind] = set()

    async def load(
        self, kind: FeatureKind, examples: Examples, n_examples: int
    ) -> FloatArray | None:
        """Return a row of features for each of the first examples.

        Features that are not the judge's have further rows, one for each outcome's description.
        They are None if teaching must do without them: their encoder cannot be had or cannot read
        the texts, or the texts have no word in common.
        """
        texts = examples.texts[:n_examples]
        if kind in JUDGE_KINDS:
            prompt = await self.prompt(examples.question)
            overhead = prompt_tokens(kind, examples.targets.n_outcomes)

            def report(batch: Sequence[str], _: int) -> None:
                self._judge_progress.add(batch, overhead)

            return await self._through_cache(kind, self._extractor.judge, texts, prompt, report)
        texts = [*texts, *examples.descriptions]
        # These two are quicker to compute than to look up.
        if kind is FeatureKind.NGRAMS:
            return await self._extractor.extract(kind, texts)
        if kind is FeatureKind.TFIDF:
            return examples.vocabulary.vectors(texts) if examples.vocabulary.terms else None
        vectors = await self.embeddings(kind, texts)
        if vectors is None:
            return None
        is_unreadable = ~vectors[:n_examples].any(axis=1)
        return None if is_unreadable.mean() > thresholds.MAX_UNREADABLE_SHARE else vectors

    async def prompt(self, question: Question) -> FixedPrompt:
        """Return the prompt through which the judge reads texts for this question."""
        key = cache_key(await self._model_key(self._extractor.judge), question.model_dump())
        if self._cache.missing([key]):
            prompt = await self._extractor.fixed_prompt(question)
            self._cache.store({key: prompt.model_dump_json().encode()})
        return FixedPrompt.model_validate_json(self._cache[key])

    async def embeddings(self, kind: FeatureKind, texts: Sequence[str]) -> FloatArray | None:
        """Return the texts' vectors, or warn and return None if an optional encoder is missing."""
        if kind in self._failed_encoders:
            return None
        total = sum(map(len, texts))

        def report(_: Sequence[str], chars_left: int) -> None:
            self._progress(f"{kind.capitalize()}, in characters", total - chars_left, total)

        try:
            encoder = self._extractor.encoders[kind]
            return await self._through_cache(kind, encoder, texts, None, report)
        except (InputError, ModelError) as error:
            if kind is FeatureKind.EMBEDDING and self._extractor.judge.back_end.local:
                raise
            _log.warning("The %s is not tried: %s", kind, error)
            self._failed_encoders.add(kind)
            return None

    async def _through_cache(
        self,
        kind: FeatureKind,
        model: ResolvedModel,
        texts: Sequence[str],
        prompt: FixedPrompt | None,
        report: Callable[[Sequence[str], int], None],
    ) -> FloatArray:
        """Extract and store the features of the texts that are not cached, and return them all.

        After each batch, `report` is given its texts and the length of those that are left.
        """
        source = await self._model_key(model)
        if prompt:  # an encoder has one output, but the judge has two for each prompt
            source = cache_key(source, kind.value, prompt.model_dump())
        keys = [cache_key(source, text) for text in texts]
        text_by_key = dict(zip(keys, texts, strict=True))
        missing = [text_by_key[key] for key in self._cache.missing(keys)]
        if not prompt:  # an encoder is quickest on a batch of texts of about one length
            missing.sort(key=len)
        chars_left = sum(map(len, missing))
        for batch in _batches(missing, _BATCH_SIZES[kind]):
            rows = await self._extractor.extract(kind, batch, prompt)
            self._cache.store(
                {
                    cache_key(source, text): row.astype(_CACHED_TYPE).tobytes()
                    for text, row in zip(batch, rows, strict=True)
                }
            )
            chars_left -= sum(map(len, batch))
            report(batch, chars_left)
        return np.array([np.frombuffer(self._cache[key], _CACHED_TYPE) for key in keys])

    async def _model_key(self, model: ResolvedModel) -> bytes:
        version = await local_version(model, self._progress)
        return cache_key("features", version.model_dump(), model_code_digest())


def _batches(texts: Sequence[str], size: int) -> Iterator[list[str]]:
    batch: list[str] = []
    chars = 0
    for text in texts:
        batch.append(text)
        chars += len(text)
        if len(batch) == size or chars > size * _BATCH_CHARS_PER_TEXT:
            yield batch
            batch, chars = [], 0
    if batch:
        yield batch

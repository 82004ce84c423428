"""Finds the rows to label next.

Half are hard: a taught model is unsure of them, and they are unlike one another. They teach the
most, but say nothing of accuracy on the other rows. So the other half are drawn at random.
"""

import random
import warnings
from collections.abc import Iterable, Sequence
from contextlib import aclosing
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from decidedly.encoders.files import MULTILINGUAL_ENCODER
from decidedly.errors import DecidedlyError, InputError
from decidedly.languages import mostly_english
from decidedly.models.resolving import ResolvedModel
from decidedly.models.versions import encoder_named
from decidedly.progress import Progress
from decidedly.protocol.questions import Content
from decidedly.running.budget import Budget
from decidedly.running.resuming import fingerprint, model_settings
from decidedly.running.runner import Runner
from decidedly.running.store import WorkStore
from decidedly.running.stored_rows import StoredRows
from decidedly.tables.cases import DRAWN_AS_HARD, DRAWN_AT_RANDOM
from decidedly.tasks.ask.answering import Answered, ask
from decidedly.tasks.ask.question_set import Questions
from decidedly.tasks.task import Task
from decidedly.teaching.arrays import FloatArray
from decidedly.teaching.features.extraction import FeatureExtractor
from decidedly.teaching.features.kinds import FeatureKind
from decidedly.teaching.features.texts import canonical_text, text_digest
from decidedly.teaching.taught import Taught

# A larger table is sampled down to this many rows, or to far fewer if a judge must read them.
_MAX_POOL = 20_000
_MAX_POOL_FOR_JUDGE = 300
# For each row that is wanted, so many of the most uncertain are clustered.
_SHORTLIST_PER_ROW = 5
_EMBEDDING_BATCH = 512
_MIN_SAMPLE_WEIGHT = 1e-6  # k-means cannot take weights that are all zero
_SEED = 0


class Suggestion(NamedTuple):
    """A state that is worth labelling, and how it was drawn, in the words of `DRAWN_COLUMN`."""

    row: int  # its index among the states
    drawn: str


def unlabelled_indices(
    states: Sequence[Content], labelled: Iterable[Content], taught: Taught | None
) -> list[int]:
    """Return the index of each distinct state that is not known to have a label."""
    seen = {text_digest(canonical_text(state)) for state in labelled}
    was_taught = taught.among_labels(states) if taught else [False] * len(states)
    indices = []
    for index, state in enumerate(states):
        digest = text_digest(canonical_text(state))
        if digest not in seen and not was_taught[index]:
            seen.add(digest)
            indices.append(index)
    return indices


async def suggest(
    states: Sequence[Content],
    pool: Sequence[int],
    count: int,
    model: ResolvedModel,
    budget: Budget,
    progress: Progress,
) -> list[Suggestion]:
    """Return up to `count` of the states whose indices are in `pool`, hard and random in turn."""
    shuffled = random.Random(_SEED).sample(pool, len(pool))
    # The random ones are drawn first, or they would lack the hard ones and flatter the model. A
    # pool that is taken whole is a fair sample of itself.
    n_random = len(pool) if len(pool) <= count else count // 2
    at_random = [Suggestion(row, DRAWN_AT_RANDOM) for row in shuffled[:n_random]]
    rows = await _hardest(states, shuffled[n_random:], count - n_random, model, budget, progress)
    hard = [Suggestion(row, DRAWN_AS_HARD) for row in rows]
    return [each for each in chain.from_iterable(zip_longest(hard, at_random)) if each]


async def _hardest(
    states: Sequence[Content],
    shuffled: list[int],
    count: int,
    model: ResolvedModel,
    budget: Budget,
    progress: Progress,
) -> list[int]:
    """Return up to `count` of the shuffled indices, that of the most useful state first.

    A model that has not been taught is equally unsure of them all, so it gets typical, varied ones.
    """
    taught = model.overlay if isinstance(model.overlay, Taught) else None
    needs_judge = taught is not None and taught.rows_at_once is None
    max_pool = _MAX_POOL_FOR_JUDGE if needs_judge else _MAX_POOL
    pool = shuffled[: max(max_pool, count * _SHORTLIST_PER_ROW)]
    uncertainties: FloatArray = np.ones(len(pool))
    if taught and pool:
        pool_states = [states[index] for index in pool]
        questions = taught.asked or taught.questions
        uncertainties = await _uncertainties(pool_states, questions, model, budget, progress)
        shortlist = np.argsort(-uncertainties, kind="stable")[: count * _SHORTLIST_PER_ROW]
        pool = [pool[position] for position in shortlist]
        uncertainties = uncertainties[shortlist]
    if len(pool) <= count:
        return pool
    texts = [canonical_text(states[index]) for index in pool]
    embeddings = await _embeddings(texts, model, progress)
    return [pool[position] for position in _cluster_centres(embeddings, uncertainties, count)]


async def _uncertainties(
    states: Sequence[Content],
    questions: Questions,
    model: ResolvedModel,
    budget: Budget,
    progress: Progress,
) -> FloatArray:
    """Return, for each state, how unsure the model is of it, summed over the questions."""
    uncertainties: list[float] = []

    def measure(state: Content) -> Task[dict[str, float]]:
        answers = yield from ask(state, questions)
        return {"uncertainty": sum(1 - _margin(answer) for answer in answers.values())}

    def deliver(_: Content, measured: dict[str, float] | DecidedlyError) -> None:
        if isinstance(measured, InputError):  # such as a text that is too long
            uncertainties.append(0)
        elif isinstance(measured, DecidedlyError):
            raise measured
        else:
            uncertainties.append(measured["uncertainty"])
        progress("Rows", len(uncertainties), len(states))

    asked = fingerprint({name: question.model_dump() for name, question in questions.items()})
    settings = {**model_settings(model), "uncertainty of": asked}
    # Classifiers that were fitted just now are in no file, so nothing could find their work again.
    with WorkStore.open() if model.identity.taught else WorkStore.temporary() as store:
        stored = StoredRows[Content].of_run(store, settings, lambda state: state)
        async with Runner.open(model, budget, progress) as runner:
            await runner.map(measure, states, deliver, stored)
        stored.mark_finished()
    return np.array(uncertainties, dtype=float)


def _margin(answer: Answered) -> float:
    """Return how far the likeliest outcome is ahead of the next, if there is one."""
    *_, second, best = sorted([0, *answer.probabilities.values()])
    return best - second


async def _embeddings(texts: Sequence[str], model: ResolvedModel, progress: Progress) -> FloatArray:
    if model.kind == "embed" and model.target:
        encoder = encoder_named(model.name)
    else:
        encoder = encoder_named(
            "embed" if mostly_english(texts) else f"embed:{MULTILINGUAL_ENCODER}"
        )
    extractor = FeatureExtractor(encoder, {FeatureKind.EMBEDDING: encoder}, progress)
    batches = []
    async with aclosing(extractor):
        for start in range(0, len(texts), _EMBEDDING_BATCH):
            batch = texts[start : start + _EMBEDDING_BATCH]
            batches.append(await extractor.extract(FeatureKind.EMBEDDING, batch))
            progress("Embedding", start + len(batch), len(texts))
    return np.vstack(batches)


def _cluster_centres(embeddings: FloatArray, uncertainties: FloatArray, count: int) -> list[int]:
    """Return the row nearest the centre of each of `count` clusters, the most uncertain first."""
    weights = uncertainties + _MIN_SAMPLE_WEIGHT
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        k_means = KMeans(count, random_state=_SEED).fit(embeddings, sample_weight=weights)
    cluster_weights = np.bincount(k_means.labels_, weights, minlength=count)
    distances = k_means.transform(embeddings)
    rows = []
    for cluster in np.argsort(-cluster_weights, kind="stable"):
        nearest = int(distances[:, cluster].argmin())
        rows.append(nearest)
        distances[nearest] = np.inf  # so that no row stands for two clusters
    return rows

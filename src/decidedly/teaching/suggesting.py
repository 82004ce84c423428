"""Which rows to label next: ones that the lessons are unsure of, and unlike one another."""

import random
import warnings
from collections.abc import Sequence
from contextlib import aclosing

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from decidedly.errors import DecidedlyError, InputError
from decidedly.models.resolving import ResolvedModel
from decidedly.models.versions import encoder_named
from decidedly.progress import Progress
from decidedly.protocol.questions import Content
from decidedly.running.budget import DEFAULT_TABLE_COST_USD, Budget
from decidedly.running.row_map import Pace, RowMap
from decidedly.running.runner import Runner
from decidedly.tasks.ask.answering import Answered, ask
from decidedly.teaching.heads import Matrix
from decidedly.teaching.readers import Readers
from decidedly.teaching.taught import Taught
from decidedly.teaching.text_features import digest, text_of

# A larger pool is sampled: to this, or for a judge, which is far slower, to the second.
_MOST_ROWS, _MOST_JUDGED = 20_000, 300
# For each row that is wanted, so many of the most doubtful are clustered.
_CANDIDATES = 5
_TEXTS_AT_ONCE = 512


async def worth_labelling(
    states: Sequence[Content], count: int, model: ResolvedModel, budget: Budget, progress: Progress
) -> list[int]:
    """Places in `states`, the most useful first. An untaught `model` gets typical, varied rows."""
    taught = model.overlay if isinstance(model.overlay, Taught) else None
    seen = taught.among_labels(states) if taught else [False] * len(states)
    distinct = {digest(text_of(it)): n for n, it in enumerate(states) if not seen[n]}
    most = _MOST_JUDGED if taught and not taught.rows_at_once else _MOST_ROWS
    pool = list(distinct.values())
    pool = random.Random(0).sample(pool, min(len(pool), max(most, count * _CANDIDATES)))
    doubts: Matrix = np.ones(len(pool))
    if taught and pool:
        doubts = await _doubts([states[n] for n in pool], taught, model, budget, progress)
        kept = np.argsort(-doubts, kind="stable")[: count * _CANDIDATES]
        pool, doubts = [pool[n] for n in kept], doubts[kept]
    if len(pool) <= count:
        return pool
    vectors = await _vectors([text_of(states[n]) for n in pool], model, progress)
    return [pool[n] for n in _varied(vectors, doubts, count)]


async def _doubts(
    states: Sequence[Content],
    taught: Taught,
    model: ResolvedModel,
    budget: Budget,
    progress: Progress,
) -> Matrix:
    """For each text, how close the two best answers are, summed over the questions."""
    doubts: list[float] = []

    def deliver(_: Content, answers: dict[str, Answered] | DecidedlyError) -> None:
        if isinstance(answers, InputError):  # such as a text that is too long
            answers = {}
        if isinstance(answers, DecidedlyError):
            raise answers
        ranked = (sorted([0, *it.probabilities.values()]) for it in answers.values())
        doubts.append(sum(1 - (shares[-1] - shares[-2]) for shares in ranked))
        progress("Rows", len(doubts), len(states))

    async with Runner.open(model, budget, progress) as runner:
        account = runner.account(default_cost=DEFAULT_TABLE_COST_USD)
        questions, pace = taught.asked or taught.questions, Pace.of(model)
        await RowMap(lambda it: account.run(ask(it, questions)), deliver, pace).run(states)
    return np.array(doubts)


async def _vectors(texts: Sequence[str], model: ResolvedModel, progress: Progress) -> Matrix:
    embedder = encoder_named(model.name if model.kind == "embed" else "embed")
    rows = []
    async with aclosing(Readers(embedder, {"embedding": embedder}, progress)) as readers:
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            rows.append(await readers.read("embedding", texts[start : start + _TEXTS_AT_ONCE]))
            progress("Embedding", start + len(rows[-1]), len(texts))
    return np.vstack(rows)


def _varied(vectors: Matrix, doubts: Matrix, count: int) -> list[int]:
    """The row nearest to the middle of each cluster, from the cluster with the most doubt."""
    weights = doubts + 1e-6
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        clusters = KMeans(count, random_state=0).fit(vectors, sample_weight=weights)
    distances = clusters.transform(vectors)
    chosen: list[int] = []
    for cluster in np.argsort(-np.bincount(clusters.labels_, weights, count), kind="stable"):
        chosen.append(int(distances[:, cluster].argmin()))
        distances[chosen[-1]] = np.inf
    return chosen

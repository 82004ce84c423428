"""Turns the result of one question's search into its entry in a taught file."""

import asyncio

from decidedly.teaching.arrays import BoolArray
from decidedly.teaching.examples import Examples
from decidedly.teaching.familiarity import FamiliarRegion
from decidedly.teaching.features.kinds import JUDGE_KINDS, FeatureKind
from decidedly.teaching.features.loading import FeatureLoader
from decidedly.teaching.plan import Plan
from decidedly.teaching.selection.regions import fit_region
from decidedly.teaching.selection.search import SearchResult
from decidedly.teaching.taught_file import HeldOutAnswers, TaughtQuestion

# Answers are given to this many decimals, and a threshold must be comparable with them.
_PROBABILITY_DECIMALS = 4


async def file_entry(
    examples: Examples, result: SearchResult, plan: Plan, features: FeatureLoader
) -> TaughtQuestion:
    """Return all that is needed to answer the question, and to say which answers are sure."""
    kinds = result.classifier.feature_kinds if result.classifier else []
    prompt = None
    if plan.model.back_end.embedded and not JUDGE_KINDS.isdisjoint(kinds):
        prompt = await features.prompt(examples.question)

    region, held_out = None, HeldOutAnswers()
    # Where any outcome keeps its untaught probability, nothing is promised.
    if result.classifier and not result.untaught_outcomes:
        found = await _region(examples, kinds, plan, features)
        if found:
            region, is_familiar = found
            held_out = held_out_answers(examples, result, is_familiar)
    return TaughtQuestion(
        question=examples.question,
        classifier=result.classifier,
        prompt=prompt,
        untaught_outcomes=result.untaught_outcomes,
        shortlisted=examples.shortlisted,
        held_out=held_out,
        vocabulary=examples.vocabulary if FeatureKind.TFIDF in kinds else None,
        region=region,
        none_at_random=examples.targets.n_counted == 0,
    )


async def _region(
    examples: Examples, used: list[FeatureKind], plan: Plan, features: FeatureLoader
) -> tuple[FamiliarRegion, BoolArray] | None:
    """Return where the texts lie, and which of them were within that while they were held out.

    A small encoder that the classifier uses anyway is preferred. N-grams serve if none can be used.
    """
    encoders = [FeatureKind.MULTILINGUAL_EMBEDDING, FeatureKind.EMBEDDING]
    encoders.sort(key=lambda kind: kind not in used)
    for kind in (*(kind for kind in encoders if kind in plan.encoders), FeatureKind.NGRAMS):
        vectors = await features.load(kind, examples, len(examples))
        if vectors is not None:
            break
    assert vectors is not None
    fitted = await asyncio.to_thread(fit_region, vectors, examples.targets)
    if fitted is None:
        return None
    region = FamiliarRegion(
        features=kind,
        centres=fitted.centres,
        least_similarity=fitted.least_similarity,
        longest_chars=max(1, *map(len, examples.texts)),
    )
    return region, fitted.is_familiar


def held_out_answers(
    examples: Examples, result: SearchResult, is_familiar: BoolArray
) -> HeldOutAnswers:
    """Return the answers on which `--accuracy` rests: those to random texts, each counted once."""
    held_out = result.held_out[: examples.targets.n_counted]
    probabilities = held_out.max(axis=1).round(_PROBABILITY_DECIMALS)
    is_right = examples.targets.correct(held_out)
    is_familiar = is_familiar[: len(held_out)]
    return HeldOutAnswers(
        right=tuple(sorted(probabilities[is_familiar & is_right])),
        wrong=tuple(sorted(probabilities[is_familiar & ~is_right])),
        strangers=int((~is_familiar).sum()),
    )

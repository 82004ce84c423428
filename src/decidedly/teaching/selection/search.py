"""Selects one question's classifier, asking for slow features only while they look worth it.

With a judge, the search has five steps:

1. Cross-validate the cheap candidates, on embeddings and words, over all the examples. If there
   are unlabelled texts too, some candidates train themselves on those.
2. Give the judge's features a trial on the first examples. Fetch them for the rest only if they
   are clearly ahead there, and otherwise drop them.
3. Drop every candidate that is not shown to be as accurate as the judge's untaught answers.
4. Take the candidate with the lowest loss, after charging each for how slow its features are.
   If none is left, the untaught answer stays.
5. Refit that candidate on all the examples.

The judge reads only as many tokens as its allowance has, so its candidates may cover only the first
examples. With an encoder, steps 2 and 3 are left out. A hosted model's answers are calibrated and,
only if the user allows it, stacked with the best cheap candidate.

The search is a generator, like the tasks: it yields a request for an array and is sent that array.
It does no I/O, so its result depends on nothing but its arguments and those arrays.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from decidedly.teaching.arrays import FloatArray, floored_log, keep_untaught_outcomes
from decidedly.teaching.classifier import LinearClassifier
from decidedly.teaching.features.kinds import FeatureKind
from decidedly.teaching.selection import thresholds
from decidedly.teaching.selection.candidates import SMALL_ENCODERS, CandidateBuilder
from decidedly.teaching.selection.comparisons import (
    best_for_its_price,
    has_learned_something,
    is_ahead,
    is_clearly_ahead,
    is_clearly_worse,
    is_no_worse,
    seems_no_worse,
)
from decidedly.teaching.selection.requests import (
    FeatureRequest,
    Search,
    UnlabelledRequest,
    UntaughtRequest,
)
from decidedly.teaching.selection.scope import JudgeAllowance, SearchScope
from decidedly.teaching.selection.stacking import StackedEstimator
from decidedly.teaching.selection.targets import Targets


class SearchResult(NamedTuple):
    """The selected classifier, and probabilities for the first examples with and without it."""

    classifier: LinearClassifier | None  # None if the untaught answer stays
    untaught: FloatArray | None  # None if the model cannot answer untaught, or was not asked
    held_out: FloatArray  # cross-validated, or the untaught ones where those stay
    untaught_outcomes: tuple[int, ...] = ()  # these have no label, and stay untaught
    # How many examples the judge read, if it would have read more with a larger allowance.
    judge_stopped_at: int | None = None


def select_classifier(targets: Targets, scope: SearchScope) -> Search[SearchResult | None]:
    """Return the classifier for these labels, or None if the question cannot be answered at all."""
    if scope.model_kind == "judge":
        allowance = JudgeAllowance(scope)
        result = yield from _search_with_judge(targets, allowance)
        if not allowance.was_short:
            return result
        return result._replace(judge_stopped_at=max(allowance.examples_read.values(), default=0))
    if scope.model_kind != "encoder":
        return (yield from _search_with_hosted_model(targets, scope))

    untaught = None
    if scope.first_sample_size:
        untaught = yield from _fetch(UntaughtRequest(scope.first_sample_size))
    if targets.are_all_alike:
        return None if untaught is None else _keep_untaught(targets, untaught)
    candidates = yield from _try_cheap_features(CandidateBuilder(targets), scope)
    return _refit(best_for_its_price(candidates), untaught)


def _search_with_judge(targets: Targets, allowance: JudgeAllowance) -> Search[SearchResult]:
    """Take the five steps that this module's docstring lists."""
    scope = allowance.scope
    untaught = None
    if first_sample_size := allowance.first_sample_size():
        untaught = yield from _fetch(UntaughtRequest(first_sample_size))
    if targets.are_all_alike:
        return _keep_untaught(targets, untaught)

    builder = CandidateBuilder(targets)
    candidates = yield from _try_cheap_features(builder, scope)
    leader = builder.best_cheap = best_for_its_price(candidates)
    if untaught is None:  # the texts are too long for the judge to read even a few
        if has_learned_something(leader):
            return _refit(leader, None)
        return _keep_untaught(targets, None)

    if _deserves_trial(leader, untaught, scope):
        candidates += yield from _try_hidden_state(builder, leader, allowance)
        leader = best_for_its_price(candidates)
        untaught = yield from _grow_untaught_sample(untaught, leader, allowance)
        if _might_probabilities_help(builder, leader, untaught, scope):
            candidates += yield from _try_probabilities(builder, leader, allowance)

    untaught = yield from _grow_untaught_sample(untaught, best_for_its_price(candidates), allowance)
    safe = [candidate for candidate in candidates if is_no_worse(candidate, untaught)]
    if allowance.was_short and len(untaught) < scope.max_sample_size:
        safe += [candidate for candidate in candidates if seems_no_worse(candidate, untaught)]
    if not safe:
        return _keep_untaught(targets, untaught)
    return _refit(best_for_its_price(safe), untaught)


def _search_with_hosted_model(targets: Targets, scope: SearchScope) -> Search[SearchResult]:
    """Fit a temperature, and biases if they are shown to do no harm, to a hosted model's answers.

    Answers still come from that model. TypeSafe's terms forbid training another to imitate Jev, so
    features of our own are joined to them only where the model is learnable.
    """
    untaught = yield from _fetch(UntaughtRequest(targets.n_examples))
    calibrated = StackedEstimator(targets, targets.n_examples, logprobs=floored_log(untaught))
    if targets.are_all_alike or not is_no_worse(calibrated, untaught):
        calibrated = replace(calibrated, fit_bias=False)
    if scope.model_kind == "hosted" or targets.are_all_alike:
        return _refit(calibrated, untaught)

    cheap = yield from _try_cheap_features(CandidateBuilder(targets), scope)
    joined = replace(calibrated, estimators=best_for_its_price(cheap).estimators, fit_bias=True)
    if is_ahead(joined, calibrated) and is_no_worse(joined, untaught):
        return _refit(joined, untaught)
    return _refit(calibrated, untaught)


def _try_cheap_features(
    builder: CandidateBuilder, scope: SearchScope
) -> Search[list[StackedEstimator]]:
    """Return the candidates that need no judge, each on all the examples."""
    candidates = []
    for kind in SMALL_ENCODERS:
        if kind in scope.encoders:
            candidates += yield from _try(builder, kind, builder.targets.n_examples)
    if candidates:
        candidates = [best_for_its_price(candidates)]
        for loser in set(SMALL_ENCODERS) - candidates[0].feature_kinds:
            builder.discard(loser)

    kinds = []
    if not candidates or _might_words_help(candidates[0], scope):
        kinds += [FeatureKind.NGRAMS, FeatureKind.TFIDF]
    if FeatureKind.LARGE_EMBEDDING in scope.encoders:
        kinds.append(FeatureKind.LARGE_EMBEDDING)
    for kind in kinds:
        candidates += yield from _try(builder, kind, builder.targets.n_examples)
    if scope.has_unlabelled:
        unlabelled = {}
        for kind in builder.encoder_kinds:
            if (vectors := (yield UnlabelledRequest(kind))) is not None:
                unlabelled[kind] = vectors
        candidates += builder.self_trained(unlabelled, best_for_its_price(candidates))
    return candidates


def _might_words_help(on_embedding: StackedEstimator, scope: SearchScope) -> bool:
    """Return whether n-grams and TF-IDF are worth their time, which grows with the outcomes."""
    if on_embedding.accuracy < scope.baseline_accuracy + thresholds.SAFE_LEAD_OVER_BASELINE:
        return True
    if on_embedding.accuracy >= thresholds.ACCURATE:
        return scope.n_outcomes <= thresholds.MAX_OUTCOMES_FOR_NGRAMS_IF_ACCURATE
    return scope.n_outcomes <= thresholds.MAX_OUTCOMES_FOR_NGRAMS


def _deserves_trial(best_cheap: StackedEstimator, untaught: FloatArray, scope: SearchScope) -> bool:
    """Return whether the judge's features have any chance of winning a trial.

    They have none if the trial is too small to learn the outcomes while a cheap candidate is good.
    """
    if scope.trial_budget >= thresholds.MIN_TRIAL_PER_OUTCOME * scope.n_outcomes:
        return True
    return best_cheap.accuracy < thresholds.ACCURATE or not is_no_worse(best_cheap, untaught)


def _try_hidden_state(
    builder: CandidateBuilder, leader: StackedEstimator, allowance: JudgeAllowance
) -> Search[list[StackedEstimator]]:
    """Return the candidates on the judge's hidden state, or none if they lose their trial."""
    kind, n_examples = FeatureKind.HIDDEN_STATE, builder.targets.n_examples
    size = allowance.allow_sample(kind, allowance.scope.trial_budget, thresholds.SHARE_FOR_TRIAL)
    if not size:
        return []
    challengers = yield from _try(builder, kind, size)
    if size == n_examples:
        return challengers
    if not is_clearly_ahead(best_for_its_price(challengers), leader):
        return []
    size = allowance.allow_more(kind, n_examples, thresholds.SHARE_FOR_READING_ON)
    return (yield from _try(builder, kind, size))


def _might_probabilities_help(
    builder: CandidateBuilder, leader: StackedEstimator, untaught: FloatArray, scope: SearchScope
) -> bool:
    """Guess whether the judge's probabilities deserve a trial, from its untaught answers.

    Those are much the same and are at hand. But no classifier may be saved on them: they come from
    a prompt that a later release may reword, whereas the taught file keeps that of the features.
    """
    if scope.n_outcomes > thresholds.MAX_OUTCOMES_FOR_PROBABILITIES:
        return False
    if not is_no_worse(leader, untaught):
        return True
    stand_ins = builder.add(FeatureKind.PROBABILITIES, floored_log(untaught))
    return any(is_ahead(stand_in, leader) for stand_in in stand_ins)


def _try_probabilities(
    builder: CandidateBuilder, leader: StackedEstimator, allowance: JudgeAllowance
) -> Search[list[StackedEstimator]]:
    """Return the candidates on the judge's probabilities, or none if they lose their trial.

    This trial is the smaller, as it fits only a few weights and costs more for each example.
    """
    kind, n_examples = FeatureKind.PROBABILITIES, builder.targets.n_examples
    wanted = allowance.scope.trial_budget // thresholds.FIRST_SAMPLE_DIVISOR
    size = allowance.allow_sample(kind, wanted, thresholds.SHARE_FOR_FIRST_SAMPLE)
    if not size:
        return []
    challengers = yield from _try(builder, kind, size)
    if size == n_examples:
        return challengers
    best = best_for_its_price(challengers)
    if not is_clearly_ahead(best, leader):
        return []
    uses_hidden_state = FeatureKind.HIDDEN_STATE in best.feature_kinds
    size = allowance.allow_more(kind, n_examples, thresholds.SHARE_FOR_READING_ON)
    if uses_hidden_state:
        n_states = allowance.allow_more(FeatureKind.HIDDEN_STATE, size)
        yield from _try(builder, FeatureKind.HIDDEN_STATE, n_states)
    else:  # the probabilities won alone, so the rest of the hidden states are not worth reading
        builder.discard(FeatureKind.HIDDEN_STATE)
    return (yield from _try(builder, kind, size))


def _grow_untaught_sample(
    untaught: FloatArray, leader: StackedEstimator, allowance: JudgeAllowance
) -> Search[FloatArray]:
    """Double the sample of untaught answers until it shows whether the leader matches them."""
    scope = allowance.scope
    comparable = min(leader.n_examples, leader.targets.n_originals)
    while len(untaught) < min(scope.max_sample_size, comparable):
        more_are_cheap = len(untaught) < scope.trial_budget
        if is_no_worse(leader, untaught, cautious=more_are_cheap):
            break
        if is_clearly_worse(leader, untaught):
            break
        size = allowance.allow_more("untaught", min(2 * len(untaught), comparable))
        if size == len(untaught):
            break
        untaught = yield from _fetch(UntaughtRequest(size))
    return untaught


def _refit(winner: StackedEstimator, untaught: FloatArray | None) -> SearchResult:
    """Fit the winner on all the examples, and leave to the model what the labels have missed."""
    classifier = winner.refit()
    held_out = winner.held_out_probabilities
    if untaught is None or not winner.estimators or not _labels_miss_outcomes(winner.targets):
        return SearchResult(classifier, untaught, held_out)
    missed = winner.targets.unlabelled_outcomes
    held_out = keep_untaught_outcomes(missed, held_out[: len(untaught)], untaught[: len(held_out)])
    return SearchResult(classifier, untaught, held_out, missed)


def _labels_miss_outcomes(targets: Targets) -> bool:
    """Return whether outcomes that have no label are likely to turn up in new texts."""
    share = len(targets.unlabelled_outcomes) / targets.n_outcomes
    few_labels = targets.n_examples < thresholds.AMPLE_EXAMPLES
    return few_labels and share > thresholds.NEGLIGIBLE_SHARE_OF_OUTCOMES


def _keep_untaught(targets: Targets, untaught: FloatArray | None) -> SearchResult:
    held_out = np.zeros((0, targets.n_outcomes)) if untaught is None else untaught
    return SearchResult(classifier=None, untaught=untaught, held_out=held_out)


def _try(
    builder: CandidateBuilder, kind: FeatureKind, n_examples: int
) -> Search[list[StackedEstimator]]:
    """Fetch features of the first examples, and return the candidates that they allow."""
    features = yield FeatureRequest(kind, n_examples)
    return [] if features is None else builder.add(kind, features)


def _fetch(request: UntaughtRequest) -> Search[FloatArray]:
    array = yield request
    assert array is not None
    return array

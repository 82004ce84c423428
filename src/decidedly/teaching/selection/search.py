"""Selects one question's classifier, asking for slow features only while they look worth it.

With a judge, the search has five steps:

1. Cross-validate the cheap candidates, on embeddings and n-grams, over all the examples.
2. Give the judge's features a trial on the first examples. Fetch them for the rest only if they
   are clearly ahead there, and otherwise drop them.
3. Drop every candidate that is not shown to be as accurate as the judge's untaught answers.
4. Take the candidate with the lowest loss, after charging each for how slow its features are.
   If none is left, the untaught answer stays.
5. Refit that candidate on all the examples.

With an encoder, steps 2 and 3 are left out. A hosted model's answers are only calibrated.

The search is a generator, like the tasks: it yields a request for an array and is sent that array.
It does no I/O, so its result depends on nothing but its arguments and those arrays.
"""

from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias, TypeVar

from decidedly.teaching.arrays import FloatArray, floored_log, keep_untaught_outcomes
from decidedly.teaching.classifier import LinearClassifier
from decidedly.teaching.features.kinds import FeatureKind
from decidedly.teaching.selection import thresholds
from decidedly.teaching.selection.candidates import CandidateBuilder
from decidedly.teaching.selection.comparisons import (
    best_for_its_price,
    is_ahead,
    is_clearly_ahead,
    is_clearly_worse,
    is_no_worse,
)
from decidedly.teaching.selection.scope import SearchScope
from decidedly.teaching.selection.stacking import StackedEstimator
from decidedly.teaching.selection.targets import Targets


@dataclass(frozen=True)
class FeatureRequest:
    """Asks for features of the first examples. Only the large embedding may be refused, by None."""

    kind: FeatureKind
    n_examples: int


@dataclass(frozen=True)
class UntaughtRequest:
    """Asks for the probabilities that the untaught model gives for the first examples."""

    n_examples: int


T = TypeVar("T")
Search: TypeAlias = Generator[FeatureRequest | UntaughtRequest, FloatArray | None, T]


class SearchResult(NamedTuple):
    """The selected classifier, and probabilities for the first examples with and without it."""

    classifier: LinearClassifier | None  # None if the untaught answer stays
    untaught: FloatArray | None  # None if the model cannot answer the question untaught
    held_out: FloatArray  # cross-validated, or the untaught ones where those stay
    untaught_outcomes: tuple[int, ...] = ()  # these have no label, and stay untaught


def select_classifier(targets: Targets, scope: SearchScope) -> Search[SearchResult | None]:
    """Return the classifier for these labels, or None if the question cannot be answered at all."""
    if scope.model_kind == "hosted":
        return (yield from _calibrate_hosted_model(targets))

    untaught = None
    if scope.answers_untaught:
        untaught = yield from _fetch(UntaughtRequest(scope.first_sample_size))
    if targets.are_all_alike:
        return None if untaught is None else _keep_untaught(untaught)

    builder = CandidateBuilder(targets)
    candidates = yield from _try_cheap_features(builder, scope)
    if scope.model_kind == "encoder":
        return _refit(best_for_its_price(candidates), untaught)

    assert untaught is not None
    leader = builder.best_cheap = best_for_its_price(candidates)
    if _deserves_trial(leader, untaught, scope):
        candidates += yield from _try_hidden_state(builder, leader, scope)
        leader = best_for_its_price(candidates)
        untaught = yield from _grow_untaught_sample(untaught, leader, scope)
        if _might_probabilities_help(builder, leader, untaught, scope):
            candidates += yield from _try_probabilities(builder, leader, scope)

    untaught = yield from _grow_untaught_sample(untaught, best_for_its_price(candidates), scope)
    safe = [candidate for candidate in candidates if is_no_worse(candidate, untaught)]
    if not safe:
        return _keep_untaught(untaught)
    return _refit(best_for_its_price(safe), untaught)


def _calibrate_hosted_model(targets: Targets) -> Search[SearchResult]:
    """Fit a temperature, and biases if they are shown to do no harm, to a hosted model's answers.

    Answers still come from that model. TypeSafe's terms forbid training another to imitate Jev.
    """
    untaught = yield from _fetch(UntaughtRequest(targets.n_examples))
    calibrated = StackedEstimator(targets, targets.n_examples, logprobs=floored_log(untaught))
    if targets.are_all_alike or not is_no_worse(calibrated, untaught):
        calibrated = replace(calibrated, fit_bias=False)
    return _refit(calibrated, untaught)


def _try_cheap_features(
    builder: CandidateBuilder, scope: SearchScope
) -> Search[list[StackedEstimator]]:
    """Return the candidates that need no judge, each on all the examples."""
    targets = builder.targets
    candidates = yield from _try(builder, FeatureKind.EMBEDDING, targets.n_examples)

    max_outcomes = thresholds.MAX_OUTCOMES_FOR_NGRAMS
    if candidates[0].accuracy >= thresholds.ACCURATE:
        max_outcomes = thresholds.MAX_OUTCOMES_FOR_NGRAMS_IF_ACCURATE
    if targets.n_outcomes <= max_outcomes:
        candidates += yield from _try(builder, FeatureKind.NGRAMS, targets.n_examples)

    affordable = scope.encoder_chars <= thresholds.MAX_CHARS_FOR_LARGE_EMBEDDING
    if scope.model_kind == "judge" and affordable:
        embeddings = yield FeatureRequest(FeatureKind.LARGE_EMBEDDING, targets.n_examples)
        if embeddings is not None:
            candidates += builder.add(FeatureKind.LARGE_EMBEDDING, embeddings)
    return candidates


def _deserves_trial(best_cheap: StackedEstimator, untaught: FloatArray, scope: SearchScope) -> bool:
    """Return whether the judge's features have any chance of winning a trial.

    They have none if the trial is too small to learn the outcomes while a cheap candidate is good.
    """
    if scope.trial_budget >= thresholds.MIN_TRIAL_PER_OUTCOME * best_cheap.targets.n_outcomes:
        return True
    return best_cheap.accuracy < thresholds.ACCURATE or not is_no_worse(best_cheap, untaught)


def _try_hidden_state(
    builder: CandidateBuilder, leader: StackedEstimator, scope: SearchScope
) -> Search[list[StackedEstimator]]:
    """Return the candidates on the judge's hidden state, or none if they lose their trial."""
    n_examples = builder.targets.n_examples
    challengers = yield from _try(builder, FeatureKind.HIDDEN_STATE, scope.trial_size)
    if scope.trial_size == n_examples:
        return challengers
    if not is_clearly_ahead(best_for_its_price(challengers), leader):
        return []
    return (yield from _try(builder, FeatureKind.HIDDEN_STATE, n_examples))


def _might_probabilities_help(
    builder: CandidateBuilder, leader: StackedEstimator, untaught: FloatArray, scope: SearchScope
) -> bool:
    """Guess whether the judge's probabilities deserve a trial, from its untaught answers.

    Those are much the same and are at hand. But no classifier may be saved on them: they come from
    a prompt that a later release may reword, whereas the taught file keeps that of the features.
    """
    if builder.targets.n_outcomes > thresholds.MAX_OUTCOMES_FOR_PROBABILITIES:
        return False
    if not is_no_worse(leader, untaught):
        return True
    stand_ins = builder.add(FeatureKind.PROBABILITIES, floored_log(untaught[: scope.trial_size]))
    return any(is_ahead(stand_in, leader) for stand_in in stand_ins)


def _try_probabilities(
    builder: CandidateBuilder, leader: StackedEstimator, scope: SearchScope
) -> Search[list[StackedEstimator]]:
    """Return the candidates on the judge's probabilities, or none if they lose their trial.

    This trial is the smaller, as it fits only a few weights and costs more for each example.
    """
    n_examples = builder.targets.n_examples
    challengers = yield from _try(builder, FeatureKind.PROBABILITIES, scope.first_sample_size)
    if scope.first_sample_size == n_examples:
        return challengers
    best = best_for_its_price(challengers)
    if not is_clearly_ahead(best, leader):
        return []
    if FeatureKind.HIDDEN_STATE in best.feature_kinds:
        yield from _try(builder, FeatureKind.HIDDEN_STATE, n_examples)
    else:  # the probabilities won alone, so the rest of the hidden states are not worth reading
        builder.discard(FeatureKind.HIDDEN_STATE)
    return (yield from _try(builder, FeatureKind.PROBABILITIES, n_examples))


def _grow_untaught_sample(
    untaught: FloatArray, leader: StackedEstimator, scope: SearchScope
) -> Search[FloatArray]:
    """Double the sample of untaught answers until it shows whether the leader matches them."""
    while len(untaught) < scope.max_sample_size:
        more_are_cheap = len(untaught) < scope.trial_size
        if is_no_worse(leader, untaught, cautious=more_are_cheap):
            break
        if is_clearly_worse(leader, untaught):
            break
        doubled = min(2 * len(untaught), leader.targets.n_examples)
        untaught = yield from _fetch(UntaughtRequest(doubled))
    return untaught


def _refit(winner: StackedEstimator, untaught: FloatArray | None) -> SearchResult:
    """Fit the winner on all the examples, and leave to the model what the labels have missed."""
    classifier = winner.refit()
    held_out = winner.held_out_probabilities
    if untaught is None or not winner.estimators or not _labels_miss_outcomes(winner.targets):
        return SearchResult(classifier, untaught, held_out)
    missed = winner.targets.unlabelled_outcomes
    held_out = keep_untaught_outcomes(missed, held_out[: len(untaught)], untaught)
    return SearchResult(classifier, untaught, held_out, missed)


def _labels_miss_outcomes(targets: Targets) -> bool:
    """Return whether outcomes that have no label are likely to turn up in new texts."""
    share = len(targets.unlabelled_outcomes) / targets.n_outcomes
    few_labels = targets.n_examples < thresholds.AMPLE_EXAMPLES
    return few_labels and share > thresholds.NEGLIGIBLE_SHARE_OF_OUTCOMES


def _keep_untaught(untaught: FloatArray) -> SearchResult:
    return SearchResult(classifier=None, untaught=untaught, held_out=untaught)


def _try(
    builder: CandidateBuilder, kind: FeatureKind, n_examples: int
) -> Search[list[StackedEstimator]]:
    """Fetch features of the first examples, and return the candidates that they allow."""
    features = yield from _fetch(FeatureRequest(kind, n_examples))
    return builder.add(kind, features)


def _fetch(request: FeatureRequest | UntaughtRequest) -> Search[FloatArray]:
    array = yield request
    assert array is not None
    return array

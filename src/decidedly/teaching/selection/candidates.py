"""The table of candidate classifiers, and how a row of it becomes an estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from decidedly.teaching.arrays import FloatArray
from decidedly.teaching.features.kinds import ENCODER_KINDS, JUDGE_KINDS, FeatureKind
from decidedly.teaching.selection.linear import (
    LinearEstimator,
    linear_estimators,
    self_trained_estimator,
)
from decidedly.teaching.selection.stacking import StackedEstimator
from decidedly.teaching.selection.targets import Targets


@dataclass(frozen=True)
class Recipe:
    """The features that a candidate is made of.

    It is tried when the last of its `features` has been fetched, without any of the others that
    the search passed over. They are joined end to end for one linear estimator, except for the
    judge's probabilities, which are logits already and are stacked with that estimator's.
    """

    features: Sequence[FeatureKind]
    stacks_best_cheap: bool = False  # the best cheap candidate's logits are stacked with them too


SMALL_ENCODERS = (FeatureKind.EMBEDDING, FeatureKind.MULTILINGUAL_EMBEDDING)
CANDIDATES = (
    # The cheap candidates need no judge. The two small encoders compete, and only one goes on.
    Recipe([FeatureKind.EMBEDDING]),
    Recipe([FeatureKind.MULTILINGUAL_EMBEDDING]),
    Recipe([*SMALL_ENCODERS, FeatureKind.NGRAMS]),
    Recipe([*SMALL_ENCODERS, FeatureKind.TFIDF]),
    Recipe([FeatureKind.TFIDF]),
    Recipe([*SMALL_ENCODERS, FeatureKind.NGRAMS, FeatureKind.LARGE_EMBEDDING]),
    Recipe([FeatureKind.TFIDF, FeatureKind.LARGE_EMBEDDING]),
    # The judge's hidden state serves for questions that take reading, such as sentiment.
    Recipe([FeatureKind.HIDDEN_STATE]),
    Recipe([FeatureKind.HIDDEN_STATE], stacks_best_cheap=True),
    # The judge's probabilities serve where the labels are too few to learn much from.
    Recipe([FeatureKind.PROBABILITIES]),
    Recipe([FeatureKind.HIDDEN_STATE, FeatureKind.PROBABILITIES], stacks_best_cheap=True),
)


class CandidateBuilder:
    """Keeps the features that a search has fetched, and builds candidates from them.

    Building is free, as a candidate is cross-validated only when its scores are first read.
    """

    def __init__(self, targets: Targets) -> None:
        self.targets = targets
        self.best_cheap: StackedEstimator | None = None  # set before the judge's features come
        self._features: dict[FeatureKind, FloatArray] = {}
        # Candidates share their linear estimators, so that each is cross-validated only once.
        self._estimators: dict[tuple[FeatureKind, ...], list[LinearEstimator]] = {}

    def add(self, kind: FeatureKind, features: FloatArray) -> list[StackedEstimator]:
        """Take in features, in place of any of that kind, and return the candidates they allow.

        The judge's features may cover only the first examples, and so do those candidates.
        """
        self.discard(kind)
        self._features[kind] = features
        recipes = [recipe for recipe in CANDIDATES if recipe.features[-1] is kind]
        return [self._build(recipe) for recipe in recipes]

    @property
    def encoder_kinds(self) -> list[FeatureKind]:
        """The encoders whose features are at hand."""
        return [kind for kind in self._features if kind in ENCODER_KINDS]

    def self_trained(
        self, unlabelled: Mapping[FeatureKind, FloatArray], rival: StackedEstimator
    ) -> list[StackedEstimator]:
        """Return the candidate that also learns from unlabelled texts, alone and with a rival."""
        if not unlabelled:
            return []
        features = {kind: self._features[kind] for kind in unlabelled}
        estimator = self_trained_estimator(self.targets, features, unlabelled)
        stacks = ([estimator], [estimator, *rival.estimators])
        return [StackedEstimator(self.targets, self.targets.n_examples, each) for each in stacks]

    def discard(self, kind: FeatureKind) -> None:
        """Leave one kind of features out of the candidates that are built from now on."""
        self._features.pop(kind, None)
        self._estimators = {
            kinds: estimators for kinds, estimators in self._estimators.items() if kind not in kinds
        }

    def _build(self, recipe: Recipe) -> StackedEstimator:
        features = {
            kind: self._features[kind] for kind in recipe.features if kind in self._features
        }
        of_judge = [len(rows) for kind, rows in features.items() if kind in JUDGE_KINDS]
        n_examples = min(of_judge, default=self.targets.n_examples)
        logprobs = features.pop(FeatureKind.PROBABILITIES, None)
        estimators: list[LinearEstimator] = []
        if features:
            kinds = tuple(features)
            if kinds not in self._estimators:
                self._estimators[kinds] = linear_estimators(self.targets, features)
            estimators += self._estimators[kinds]
        if recipe.stacks_best_cheap:
            assert self.best_cheap is not None
            estimators += self.best_cheap.estimators
        return StackedEstimator(self.targets, n_examples, estimators, logprobs)

"""Decides, before any model is run, which encoders are tried and how much each model may read.

All work is counted in tokens and never by the clock, so the same labels give the same taught file
on any machine. The unit is a token that the judge reads, and an encoder's are converted to it.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean

from decidedly.encoders.files import MULTILINGUAL_ENCODER
from decidedly.languages import mostly_english
from decidedly.models.resolving import ResolvedModel
from decidedly.models.versions import encoder_named, large_embedder
from decidedly.protocol.questions import Choice
from decidedly.teaching.examples import Examples
from decidedly.teaching.features.kinds import FeatureKind
from decidedly.teaching.selection import thresholds
from decidedly.teaching.selection.scope import ModelKind, SearchScope


@dataclass(frozen=True)
class Plan:
    """The encoders of one run of `teach`, and each question's share of the judge's work."""

    model: ResolvedModel
    encoders: dict[FeatureKind, ResolvedModel]
    share_of_labels: float  # below 1 only if even the small encoders cannot read them all
    judge_cells: int
    judge_tokens: int
    n_questions: int

    def within_bound(self, examples: Examples) -> Examples:
        """Return as many of a question's examples as can be read."""
        return examples.first(math.ceil(self.share_of_labels * len(examples)))

    def scope(
        self, examples: Examples, *, learnable: bool = False, baseline_accuracy: float = 0
    ) -> SearchScope:
        """Return what the search for one question may ask for."""
        back_end = self.model.back_end
        model_kind: ModelKind = "learnable" if learnable else "hosted"
        if back_end.local:
            model_kind = "judge" if back_end.embedded else "encoder"
        return SearchScope(
            model_kind=model_kind,
            encoders=frozenset(self.encoders),
            example_tokens=examples.token_counts,
            n_outcomes=examples.targets.n_outcomes,
            judge_cells=self.judge_cells // self.n_questions,
            judge_tokens=self.judge_tokens // self.n_questions,
            baseline_accuracy=baseline_accuracy,
            answers_untaught=isinstance(examples.question, Choice) or not back_end.only_choices,
            has_unlabelled=bool(examples.unlabelled),
        )

    def cells_to_read_all(self, examples: Examples) -> int:
        """Return about how many cells would let the judge read all of one question's examples."""
        scope = self.scope(examples)
        tokens = sum(scope.tokens_to_read(FeatureKind.HIDDEN_STATE)) / thresholds.SHARE_FOR_TRIAL
        share_for_judge = self.judge_tokens / _bound(self.judge_cells)
        cells = self.n_questions * tokens / share_for_judge / thresholds.TOKENS_PER_CELL
        return 100 * math.ceil(max(cells, 2 * self.judge_cells) / 100)


def plan_for(questions: Collection[Examples], model: ResolvedModel, judge_cells: int) -> Plan:
    """Return the plan for teaching these questions to a model."""
    tokens_by_text = {
        text: tokens
        for examples in questions
        for text, tokens in zip(examples.texts, examples.token_counts, strict=True)
    }
    encoders = _encoders_worth_trying(model, tokens_by_text)

    def encoder_work() -> float:
        tokens = sum(tokens_by_text.values())
        return sum(tokens / thresholds.ENCODER_SPEEDS[kind] for kind in encoders)

    # Fewer cells than the default spare the judge, and take nothing from the encoders.
    whole = _bound(max(judge_cells, thresholds.DEFAULT_JUDGE_CELLS))
    for_encoders = thresholds.MAX_SHARE_FOR_ENCODERS * whole
    if encoder_work() > for_encoders:
        encoders.pop(FeatureKind.LARGE_EMBEDDING, None)
    share_of_labels = 1.0
    if model.back_end.local and encoder_work() > for_encoders:
        share_of_labels = for_encoders / encoder_work()
    judge_tokens = round(_bound(judge_cells) * (1 - min(encoder_work(), for_encoders) / whole))
    return Plan(model, encoders, share_of_labels, judge_cells, judge_tokens, len(questions))


def minutes_for(judge_cells: int) -> int:
    """Return how long so many cells take at most, with the default judge on two cores."""
    return math.ceil(_bound(judge_cells) / thresholds.JUDGE_TOKENS_PER_MINUTE)


def _bound(judge_cells: int) -> int:
    return max(judge_cells, thresholds.MIN_SAMPLE) * thresholds.TOKENS_PER_CELL


def _encoders_worth_trying(
    model: ResolvedModel, tokens_by_text: dict[str, int]
) -> dict[FeatureKind, ResolvedModel]:
    """Return the encoders that suit the texts, unless the user has named one."""
    if model.kind == "embed" and model.target:
        return {FeatureKind.EMBEDDING: model}
    encoders = {FeatureKind.EMBEDDING: model if model.kind == "embed" else encoder_named()}
    if not mostly_english(list(tokens_by_text)):
        multilingual = encoder_named(f"embed:{MULTILINGUAL_ENCODER}")
        encoders[FeatureKind.MULTILINGUAL_EMBEDDING] = multilingual
    elif model.kind != "embed" or fmean(tokens_by_text.values()) >= thresholds.LONG_TEXT_TOKENS:
        encoders[FeatureKind.LARGE_EMBEDDING] = large_embedder()
    return encoders

"""What a search may ask for: the kind of model behind it, and how much that model may read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from decidedly.teaching.features.kinds import FeatureKind
from decidedly.teaching.selection import thresholds

# A "judge" is a local language model, with which every kind of features is on offer. An "encoder"
# offers only those that need no judge. A "hosted" model offers nothing but its answers, and a
# "learnable" one is a hosted model whose answers may be joined with those features.
ModelKind: TypeAlias = Literal["judge", "encoder", "hosted", "learnable"]
# What the judge reads an example for: one kind of its features, or its untaught answer.
Reading: TypeAlias = FeatureKind | Literal["untaught"]


@dataclass(frozen=True)
class SearchScope:
    """All that a search knows of the model and of the texts, which is what reading them costs."""

    model_kind: ModelKind
    encoders: frozenset[FeatureKind]  # those that are on offer
    example_tokens: Sequence[int]  # the length of each example's text
    n_outcomes: int
    judge_cells: int  # this question's share of the examples of the judge's trial
    judge_tokens: int  # this question's share of all that the judge may read
    baseline_accuracy: float  # that of TF-IDF alone
    answers_untaught: bool = True  # an untaught encoder can answer only a Choice
    has_unlabelled: bool = False

    @property
    def trial_budget(self) -> int:
        """How many short texts the judge's trial may have. There may be fewer examples."""
        return max(thresholds.MIN_SAMPLE, self.judge_cells)

    @property
    def first_sample_size(self) -> int:
        """How many examples get an untaught answer at first: all, unless that takes too long."""
        if not self.answers_untaught:
            return 0
        if self.model_kind == "judge":
            return JudgeAllowance(self).first_sample_size()
        if self.model_kind == "encoder":
            is_within = np.cumsum(self.example_tokens) <= thresholds.MAX_TOKENS_FOR_UNTAUGHT_ENCODER
            return int(is_within.sum())
        return len(self.example_tokens)

    @property
    def max_sample_size(self) -> int:
        """How many untaught answers are enough, after which their sample grows no more."""
        enough = max(thresholds.MAX_UNTAUGHT_SAMPLE, self.trial_budget)
        return min(enough, len(self.example_tokens))

    def tokens_to_read(self, reading: Reading, start: int = 0) -> Sequence[int]:
        """Return how many tokens the judge reads for each example, from the one at `start` on."""
        overhead = prompt_tokens(reading, self.n_outcomes)
        return [tokens + overhead for tokens in self.example_tokens[start:]]


def prompt_tokens(reading: Reading, n_outcomes: int) -> int:
    """Return about how many tokens the judge reads for each text besides the text's own."""
    if reading is FeatureKind.HIDDEN_STATE:
        return thresholds.PROMPT_TOKENS
    of_options = min(thresholds.TOKENS_PER_OUTCOME * n_outcomes, thresholds.MAX_OUTCOME_TOKENS)
    return thresholds.PROMPT_TOKENS + of_options


class JudgeAllowance:
    """Counts the tokens that one search has had the judge read, and keeps them within its scope.

    What is cached counts like the rest, so that a search ends the same way however often it is run.
    """

    def __init__(self, scope: SearchScope) -> None:
        self.scope = scope
        self.was_short = False  # some request got fewer examples than it wanted
        self.examples_read: dict[Reading, int] = {}
        self._tokens_left = scope.judge_tokens

    def first_sample_size(self) -> int:
        """Allow the first untaught answers, and return for how many examples."""
        wanted = self.scope.trial_budget // thresholds.FIRST_SAMPLE_DIVISOR
        return self.allow_sample("untaught", wanted, thresholds.SHARE_FOR_FIRST_SAMPLE)

    def allow_sample(self, reading: Reading, wanted: int, share: float) -> int:
        """Allow a sample for a share of all tokens, and return its size, which is 0 if too small.

        A sample of the least useful size may take all the tokens that are left.
        """
        least = min(thresholds.MIN_SAMPLE, len(self.scope.example_tokens))
        if sum(self.scope.tokens_to_read(reading)[:least]) > self._tokens_left:
            self.was_short = True
            return 0
        tokens_before = self._tokens_left
        self._allow(reading, least, self._tokens_left)
        share_left = share * self.scope.judge_tokens - (tokens_before - self._tokens_left)
        return self._allow(reading, wanted, min(share_left, self._tokens_left))

    def allow_more(self, reading: Reading, wanted: int, share_of_rest: float = 1) -> int:
        """Allow reading on, up to `wanted` examples in all, and return how many that makes."""
        return self._allow(reading, wanted, share_of_rest * self._tokens_left)

    def _allow(self, reading: Reading, wanted: int, tokens: float) -> int:
        done = self.examples_read.get(reading, 0)
        costs = self.scope.tokens_to_read(reading, done)[: max(0, wanted - done)]
        added = int((np.cumsum(costs) <= tokens).sum())
        self.was_short |= added < len(costs)
        self._tokens_left -= sum(costs[:added])
        self.examples_read[reading] = done + added
        return done + added

"""What a search may ask for: the kind of model behind it, and the sizes of its samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal, TypeAlias

from decidedly.teaching.selection import thresholds

# A "judge" is a local language model, with which every kind of features is on offer. An "encoder"
# offers its own embedding and n-grams. A "hosted" model offers nothing but its answers.
ModelKind: TypeAlias = Literal["judge", "encoder", "hosted"]


@dataclass(frozen=True)
class SearchScope:
    """All that a search knows of the model and of the texts, which is what reading them costs."""

    model_kind: ModelKind
    judge_cells: int  # this question's share of the budget for the judge's trial
    example_chars: Sequence[int]  # the length of each example's text
    description_chars: Sequence[int] = ()
    answers_untaught: bool = True  # an untaught encoder can answer only a Choice

    @property
    def trial_budget(self) -> int:
        """How many texts of this length the judge's cells pay for. There may be fewer examples."""
        cells_per_text = max(1, fmean(self.example_chars) / thresholds.CHARS_PER_CELL)
        return max(thresholds.MIN_SAMPLE, round(self.judge_cells / cells_per_text))

    @property
    def trial_size(self) -> int:
        """How many examples the judge reads before it has to be winning."""
        return self._at_most(self.trial_budget)

    @property
    def first_sample_size(self) -> int:
        """How many examples get an untaught answer at first: all, unless a judge must read them."""
        if not self.answers_untaught:
            return 0
        if self.model_kind != "judge":
            return len(self.example_chars)
        share_of_trial = self.trial_budget // thresholds.FIRST_SAMPLE_DIVISOR
        return self._at_most(max(share_of_trial, thresholds.MIN_SAMPLE))

    @property
    def max_sample_size(self) -> int:
        """How many untaught answers are enough, after which their sample grows no more."""
        return self._at_most(max(thresholds.MAX_UNTAUGHT_SAMPLE, self.trial_budget))

    @property
    def encoder_chars(self) -> int:
        """How many characters an encoder would read in all."""
        lengths = [*self.example_chars, *self.description_chars]
        return sum(min(length, thresholds.CHARS_READ_BY_ENCODER) for length in lengths)

    def _at_most(self, size: int) -> int:
        return min(size, len(self.example_chars))

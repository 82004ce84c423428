"""Compares two arms case by case, to tell a real change from noise."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, Literal, NamedTuple, TypeAlias

from decidedly.errors import InputError
from decidedly.evals.arms import Arm, CaseResult
from decidedly.evals.statistics import SIGNIFICANCE, Share, sign_test

_Samples: TypeAlias = Sequence[CaseResult]

# The ways to find an arm's counterpart in another record, from the closest match to the loosest.
_COUNTERPARTS: tuple[Callable[[Arm, Arm], bool], ...] = (
    lambda a, b: a.label == b.label,
    lambda a, b: a.variant == b.variant,
    lambda a, b: a.model == b.model,
    lambda a, b: True,
)


class ChangedCase(NamedTuple):
    """A case whose pass rate moved, with a sample from each arm that shows the change."""

    before: CaseResult
    after: CaseResult


@dataclass(frozen=True)
class Changes:
    """The cases that were fixed and the cases that broke, out of `cases` that were compared."""

    cases: int
    fixed: list[ChangedCase]
    broke: list[ChangedCase]

    def to_json(self) -> dict[str, Any]:
        return {
            "shared": self.cases,
            "fixed": [change.after.id for change in self.fixed],
            "broke": [change.after.id for change in self.broke],
        }


@dataclass(frozen=True)
class Comparison:
    """What changed from arm `a` to arm `b`, over the cases that they share."""

    a: Arm
    b: Arm
    passed_in_a: Share
    passed_in_b: Share
    shared: Changes  # here a failed call is a miss
    answered: Changes  # here failed calls are left out, as they say nothing of a model's answers

    @property
    def has_failed_calls(self) -> bool:
        """Whether failed calls hide some of the shared cases, or account for some changes."""
        return self.shared.to_json() != self.answered.to_json()

    @cached_property
    def p_value(self) -> float:
        """The result of the sign test on the cases that both arms answered.

        A repeated case counts once, as its samples are alike.
        """
        return sign_test(len(self.answered.fixed), len(self.answered.broke))

    @property
    def verdict(self) -> Literal["better", "worse", "noise"]:
        """How `b` stands against `a`."""
        if self.p_value >= SIGNIFICANCE:
            return "noise"
        return "better" if len(self.answered.fixed) > len(self.answered.broke) else "worse"

    def to_json(self) -> dict[str, Any]:
        return {
            "a": {"label": self.a.label, **self.passed_in_a.to_json()},
            "b": {"label": self.b.label, **self.passed_in_b.to_json()},
            **self.shared.to_json(),
            "answered": self.answered.to_json(),
            "p_value": self.p_value,
            "verdict": self.verdict,
        }


def compare(a: Arm, b: Arm) -> Comparison:
    """Return what changed from one arm to another, over the cases that both recorded."""
    in_a, in_b = a.by_case(), b.by_case()
    shared = [case for case in in_a if case in in_b and _same_text(in_a[case], in_b[case])]
    before = {case: in_a[case] for case in shared}
    after = {case: in_b[case] for case in shared}
    return Comparison(
        a,
        b,
        passed_in_a=_passed(*before.values()),
        passed_in_b=_passed(*after.values()),
        shared=_changes(before, after),
        answered=_changes(_without_failed_calls(before), _without_failed_calls(after)),
    )


def compare_all(before: Sequence[Arm], after: Sequence[Arm]) -> list[Comparison]:
    """Compare each arm of one record with its closest counterpart in another."""
    pairs = [(a, b) for a, b in product(before, after) if a.suite == b.suite]
    for are_counterparts in _COUNTERPARTS:
        comparisons = [compare(a, b) for a, b in pairs if are_counterparts(a, b)]
        comparisons = [comparison for comparison in comparisons if comparison.shared.cases]
        if comparisons:
            return comparisons
    raise InputError("The two records share no case; they must come from the same suite and cases.")


def _same_text(one: _Samples, other: _Samples) -> bool:
    """Return whether two cases have the same text, as far as their records say.

    An id may be only a place in a file, and then unrelated cases of two files have the same one.
    """
    return one[0].text == other[0].text or not one[0].text or not other[0].text


def _without_failed_calls(cases: Mapping[str, _Samples]) -> dict[str, _Samples]:
    """Return the samples that got a reply, for each case that has any."""
    answered = {
        case: [sample for sample in samples if not sample.failed] for case, samples in cases.items()
    }
    return {case: samples for case, samples in answered.items() if samples}


def _changes(before: Mapping[str, _Samples], after: Mapping[str, _Samples]) -> Changes:
    """Return the cases whose pass rate rose or fell, among those that have samples in both."""
    cases = [case for case in before if case in after]
    fixed, broke = [], []
    for case in cases:
        old, new = _misses_first(before[case]), _misses_first(after[case])
        gain = _passed(new).rate - _passed(old).rate
        if gain > 0:
            fixed.append(ChangedCase(old[0], new[-1]))
        elif gain < 0:
            broke.append(ChangedCase(old[-1], new[0]))
    return Changes(len(cases), fixed, broke)


def _misses_first(samples: _Samples) -> list[CaseResult]:
    return sorted(samples, key=lambda sample: sample.passed)


def _passed(*cases: _Samples) -> Share:
    return Share.of(sample.passed for samples in cases for sample in samples)

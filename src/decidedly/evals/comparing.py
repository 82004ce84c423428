"""Did a change help? A paired comparison over the cases that two runs share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from decidedly.errors import InputError
from decidedly.evals.arms import Arm, Outcome
from decidedly.evals.statistics import SIGNIFICANCE, Share, sign_test


@dataclass(frozen=True)
class Change:
    """A case whose pass rate moved, with a sample from each side that shows it."""

    before: Outcome
    after: Outcome


@dataclass(frozen=True)
class Comparison:
    a: Arm
    b: Arm
    shared: int
    passed: tuple[Share, Share]
    fixed: list[Change]
    broke: list[Change]

    @cached_property
    def p_value(self) -> float:
        """A case counts once however often it was sampled, as its samples are not independent."""
        return sign_test(len(self.fixed), len(self.broke))

    @property
    def verdict(self) -> str:
        if self.p_value >= SIGNIFICANCE:
            return "noise"
        return "better" if len(self.fixed) > len(self.broke) else "worse"

    def to_json(self) -> dict[str, Any]:
        return {
            "a": {"label": self.a.label, **self.passed[0].to_json()},
            "b": {"label": self.b.label, **self.passed[1].to_json()},
            "shared": self.shared,
            "fixed": [change.after.id for change in self.fixed],
            "broke": [change.after.id for change in self.broke],
            "p_value": self.p_value,
            "verdict": self.verdict,
        }


def compare(a: Arm, b: Arm) -> Comparison:
    before, after = a.by_case(), b.by_case()
    shared = [case for case in before if case in after and _alike(before[case], after[case])]
    fixed, broke = [], []
    for case in shared:
        old, new = (sorted(side[case], key=lambda it: it.passed) for side in (before, after))
        gain = _passes(new).rate - _passes(old).rate
        if gain > 0:
            fixed.append(Change(old[0], new[-1]))
        elif gain < 0:
            broke.append(Change(old[-1], new[0]))
    in_a, in_b = (_passes([it for case in shared for it in side[case]]) for side in (before, after))
    return Comparison(a, b, len(shared), (in_a, in_b), fixed, broke)


def compare_all(before: Sequence[Arm], after: Sequence[Arm]) -> list[Comparison]:
    """Compare each arm with its counterpart: one of the same model and variant, or of either."""
    matchers: list[Callable[[Arm, Arm], bool]] = [
        lambda a, b: a.label == b.label,
        lambda a, b: a.variant == b.variant,
        lambda a, b: a.model == b.model,
        lambda a, b: True,
    ]
    for matches in matchers:
        pairs = [(a, b) for a in before for b in after if a.suite == b.suite and matches(a, b)]
        if comparisons := [each for pair in pairs if (each := compare(*pair)).shared]:
            return comparisons
    raise InputError("The two records share no case; they must come from the same suite and cases.")


def _alike(one: Sequence[Outcome], other: Sequence[Outcome]) -> bool:
    """Ids that are places in a file recur in other files, so the text must agree too."""
    return len({samples[0].asked for samples in (one, other)} - {""}) <= 1


def _passes(outcomes: Sequence[Outcome]) -> Share:
    return Share.of(outcome.passed for outcome in outcomes)

"""Says who won among runs on the same cases, by how much, and whether that is more than noise."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

from decidedly.evals.arms import Arm, Grade
from decidedly.evals.comparing import compare


@dataclass(frozen=True)
class Ranking:
    """Runs that are ranked against each other. Their figures are for the `shared` cases."""

    name: str  # what sets these apart from the section's other runs, if it has any
    arms: Sequence[Arm]
    shared: Set[str]

    @property
    def by_grade(self) -> bool:
        """Whether the grades decide, because there are no right answers to count."""
        return not any(arm.score.total for arm in self.arms)

    @cached_property
    def ranked(self) -> list[Arm]:
        """The runs with the best first, or in their own order if they share no case."""
        if not self.shared:
            return list(self.arms)
        return sorted(self.arms, key=self._merit, reverse=True)

    @cached_property
    def leaders(self) -> list[Arm]:
        """The runs that have the best figure. There are none if there is nothing to compare."""
        if not self.shared or len(self.arms) == 1:
            return []
        best = self._merit(self.ranked[0])
        return [arm for arm in self.ranked if self._merit(arm) == best]

    def figure(self, arm: Arm) -> str:
        """Return the figure that a run is ranked by, in words."""
        if not self.by_grade:
            return f"{arm.score.rate:.1%} ({arm.score})"
        if arm.grade is None:
            return "no grade"
        return f"a grade of {arm.grade.mean:.2f} ±{arm.grade.margin:.2f}"

    def place(self, arm: Arm) -> str:
        """Return where a run stands, such as "best" or "8.3 points behind"."""
        if not self.leaders:
            return ""
        if any(arm is leader for leader in self.leaders):
            return "best" if len(self.leaders) == 1 else "joint best"
        return f"{self._gap(arm)} behind"

    @cached_property
    def verdict(self) -> str:
        """The outcome in a sentence or two."""
        first, *others = self.ranked
        if not others:
            return f"{first.label} gets {self.figure(first)}."
        if not self.shared:
            return "These runs share no case, so there is no winner."
        if len(self.leaders) > 1:
            *some, last = (arm.label for arm in self.leaders)
            return f"No winner: {', '.join(some)} and {last} tie at {self.figure(first)}."
        second = others[0]
        test = _test_grades(first, second) if self.by_grade else self._test_cases(first, second)
        return (
            f"{first.label} is best, with {self.figure(first)}: "
            f"{self._gap(second)} ahead of {second.label}. {test}"
        )

    def _merit(self, arm: Arm) -> float:
        if not self.by_grade:
            return arm.score.rate
        return arm.grade.mean if arm.grade else 0

    def _gap(self, arm: Arm) -> str:
        """Return how far a run is behind the best one."""
        gap = self._merit(self.ranked[0]) - self._merit(arm)
        return f"{gap:.2f}" if self.by_grade else f"{gap * 100:.1f} points"

    def _test_cases(self, first: Arm, second: Arm) -> str:
        """Say whether the lead of one run over another is more than noise, case by case."""
        comparison = compare(self._on_shared_cases(second), self._on_shared_cases(first))
        changes = comparison.shared
        claim = "is more than" if comparison.verdict == "better" else "may be"
        return (
            f"That {claim} noise: case by case it won {len(changes.fixed)} and lost "
            f"{len(changes.broke)} of {changes.cases} (p-value {comparison.p_value:.2g})."
        )

    def _on_shared_cases(self, arm: Arm) -> Arm:
        # The ids are known to match. Texts that were looked up afterwards need not, so they go.
        results = [replace(result, text="") for result in arm.results if result.id in self.shared]
        return replace(arm, results=results)


def _test_grades(first: Arm, second: Arm) -> str:
    """Say whether the lead of one grade over another is more than noise."""
    higher, lower = first.grade or Grade(0, 0), second.grade or Grade(0, 0)
    have_intervals = higher.margin > 0 and lower.margin > 0
    if have_intervals and higher.mean - higher.margin > lower.mean + lower.margin:
        return "That is more than noise: their intervals do not overlap."
    return "That may be noise: their intervals do not rule it out."

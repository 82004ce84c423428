"""Who won among runs on the same cases, by how much, and whether that is more than noise."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

from decidedly.evals.arms import Arm
from decidedly.evals.comparing import compare


@dataclass(frozen=True)
class Standings:
    """Runs that a reader would set side by side. Their figures are for the `shared` cases."""

    name: str  # what sets these apart from the section's other runs, if it has any
    arms: Sequence[Arm]
    shared: Set[str]

    @property
    def graded(self) -> bool:
        """With no right answers to count, the grades decide."""
        return not any(arm.score.total for arm in self.arms)

    def value(self, arm: Arm) -> float:
        return (arm.grade[0] if arm.grade else 0) if self.graded else arm.score.rate

    @cached_property
    def ranked(self) -> list[Arm]:
        return sorted(self.arms, key=self.value, reverse=True) if self.shared else list(self.arms)

    @cached_property
    def leaders(self) -> list[Arm]:
        best = self.value(self.ranked[0])
        contested = self.shared and len(self.arms) > 1
        return [arm for arm in self.ranked if self.value(arm) == best] if contested else []

    def shown(self, arm: Arm) -> str:
        if self.graded:
            return "a grade of {:.2f} ±{:.2f}".format(*arm.grade) if arm.grade else "no grade"
        return f"{arm.score.rate:.1%} ({arm.score})"

    def place(self, arm: Arm) -> str:
        if not self.leaders:
            return ""
        if any(arm is leader for leader in self.leaders):
            return "best" if len(self.leaders) == 1 else "joint best"
        return f"{self._margin(arm)} behind"

    @cached_property
    def verdict(self) -> str:
        first, *others = self.ranked
        if not others:
            return f"{first.label} gets {self.shown(first)}."
        if not self.shared:
            return "These runs share no case, so there is no winner."
        if len(self.leaders) > 1:
            *some, last = (arm.label for arm in self.leaders)
            return f"No winner: {', '.join(some)} and {last} tie at {self.shown(first)}."
        second = others[0]
        return (
            f"{first.label} is best, with {self.shown(first)}: "
            f"{self._margin(second)} ahead of {second.label}. {self._test(first, second)}"
        )

    def _margin(self, arm: Arm) -> str:
        lead = self.value(self.ranked[0]) - self.value(arm)
        return f"{lead:.2f}" if self.graded else f"{lead * 100:.1f} points"

    def _test(self, first: Arm, second: Arm) -> str:
        if self.graded:
            (high, reach), (low, other_reach) = (it.grade or (0, 0) for it in (first, second))
            if reach and other_reach and high - reach > low + other_reach:
                return "That is more than noise: their intervals do not overlap."
            return "That may be noise: their intervals do not rule it out."
        it = compare(*map(self._on_shared_cases, (second, first)))
        return (
            f"That {'is more than' if it.verdict == 'better' else 'may be'} noise: case by case it "
            f"won {len(it.fixed)} and lost {len(it.broke)} of {it.shared} "
            f"(p-value {it.p_value:.2g})."
        )

    def _on_shared_cases(self, arm: Arm) -> Arm:
        """The ids are known to match, so the texts, which may be filled in, need not."""
        kept = [replace(it, asked="") for it in arm.outcomes if it.id in self.shared]
        return replace(arm, outcomes=kept)

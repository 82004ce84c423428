"""Says who won among runs on the same cases, by how much, and whether that is more than noise."""

from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

from decidedly.evals.arms import Arm, Grade
from decidedly.evals.comparing import compare
from decidedly.evals.statistics import Share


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
        changes = comparison.answered
        won, lost = len(changes.fixed), len(changes.broke)
        tally = f"won {won} and lost {lost} of {changes.cases} (p-value {comparison.p_value:.2g})"
        claim = "is more than" if comparison.verdict == "better" else "may be"
        if not comparison.has_failed_calls:
            return f"That {claim} noise: case by case it {tally}."
        if won <= lost and len(comparison.shared.fixed) > won:
            return (
                f"That lead comes from calls to {second.label} that failed: on the cases that "
                f"both answered, {first.label} {tally}."
            )
        return f"That {claim} noise: with failed calls left out, case by case it {tally}."

    def _on_shared_cases(self, arm: Arm) -> Arm:
        # The ids are known to match. Texts that were looked up afterwards need not, so they go.
        results = [replace(result, text="") for result in arm.results if result.id in self.shared]
        return replace(arm, results=results)


def overall_ranking(rankings: Sequence[Ranking]) -> Ranking | None:
    """Rank the runs that are in every one of several rankings, on all their shared cases together.

    A case's results become samples of that one case. The sign test then counts it once, as it
    should, since answers about one text are not independent. Return None if there is no contest.
    """
    if len(rankings) < 2:
        return None
    arms_by_label = defaultdict(list)
    for ranking in rankings:
        for arm in ranking.arms:
            shared_results = [result for result in arm.results if result.id in ranking.shared]
            arms_by_label[arm.label].append(replace(arm, results=shared_results))
    pooled = [_pool(arms) for arms in arms_by_label.values() if len(arms) == len(rankings)]
    if len(pooled) < 2 or not all(ranking.shared for ranking in rankings):
        return None
    shared = {case for ranking in rankings for case in ranking.shared}
    return Ranking(f"all {len(rankings)} questions", pooled, shared)


def _pool(arms: Sequence[Arm]) -> Arm:
    """Return one arm with all the results of several."""
    results = [result for arm in arms for result in arm.results]
    score = Share.of(result.passed for result in results)
    return Arm(arms[0].suite, arms[0].model, "", results, score, figures={})


def _test_grades(first: Arm, second: Arm) -> str:
    """Say whether the lead of one grade over another is more than noise."""
    higher, lower = first.grade or Grade(0, 0), second.grade or Grade(0, 0)
    have_intervals = higher.margin > 0 and lower.margin > 0
    if have_intervals and higher.mean - higher.margin > lower.mean + lower.margin:
        return "That is more than noise: their intervals do not overlap."
    return "That may be noise: their intervals do not rule it out."

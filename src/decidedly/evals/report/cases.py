"""The cases of rival runs, each once, with what every run gave."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from decidedly.evals.arms import Arm, Outcome


class Given(NamedTuple):
    run: str
    outcome: Outcome
    times: int


@dataclass(frozen=True)
class Case:
    id: str
    text: str
    given: list[Given]

    @property
    def misses(self) -> int:
        return sum(it.times for it in self.given if not it.outcome.passed)

    @property
    def expected(self) -> list[str]:
        """A miss of some fields of a menu names just those."""
        missed = [it for it in self.given if not it.outcome.passed]
        each = dict.fromkeys(it.outcome.expected for it in missed or self.given)
        fields = {text: set(text.split(", ")) for text in each}
        return [text for text in each if not any(fields[text] < it for it in fields.values())]


def cases_of(arms: Sequence[Arm]) -> list[Case]:
    """The most missed first, as a case that every run misses may have the wrong label."""
    given = defaultdict(list)
    for arm in arms:
        for outcome, times in Counter(arm.outcomes).items():
            given[outcome.id, outcome.asked].append(Given(arm.label, outcome, times))
    cases = [Case(id_, text, each) for (id_, text), each in given.items()]
    return sorted(cases, key=lambda case: -case.misses)

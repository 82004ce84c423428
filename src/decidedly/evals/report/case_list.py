"""Lists the cases of some ranked runs, each once, with the answer of every run."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from decidedly.evals.arms import Arm, CaseResult

# Each value costs a rule of style, which the browser tries on every case.
_MAX_FILTER_VALUES = 500


class RunAnswer(NamedTuple):
    """An answer that a run gave, and how many samples of a repeated case gave it."""

    run: str
    result: CaseResult
    times: int


@dataclass(frozen=True)
class ListedCase:
    """A case, with the answers of all the runs."""

    id: str
    text: str
    answers: list[RunAnswer]

    @cached_property
    def misses(self) -> list[RunAnswer]:
        return [answer for answer in self.answers if not answer.result.passed]

    @cached_property
    def expected(self) -> list[str]:
        """What was expected, less any text that another one covers.

        Runs can differ here, since a miss of some fields of a menu names only those fields.
        """
        texts = dict.fromkeys(answer.result.expected for answer in self.misses or self.answers)
        fields = {text: set(text.split(", ")) for text in texts}
        return [
            text for text in texts if not any(fields[text] < others for others in fields.values())
        ]


@dataclass(frozen=True)
class MissFilter:
    """A menu that narrows the misses down to one run, or to one label."""

    name: str
    title: str
    everything: str  # the menu's first entry, which hides nothing
    counts: dict[str, int]  # how many missed cases have each value, the commonest first
    value_of: Callable[[RunAnswer], str]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {value: number for number, value in enumerate(self.counts)}

    def numbers_of(self, case: ListedCase) -> list[int]:
        """Return the places in the menu, from 0, of the entries under which a case is shown."""
        return sorted({self._numbers[self.value_of(miss)] for miss in case.misses})


@dataclass(frozen=True)
class CaseList:
    """The cases that some run missed, and those that none did."""

    missed: list[ListedCase]
    passed: list[ListedCase]

    @classmethod
    def of(cls, arms: Sequence[Arm]) -> "CaseList":
        """List the most missed cases first, as one that every run misses may be mislabelled."""
        answers = defaultdict(list)
        for arm in arms:
            for result, times in Counter(arm.results).items():
                answers[result.id, result.text].append(RunAnswer(arm.label, result, times))
        cases = [ListedCase(case_id, text, given) for (case_id, text), given in answers.items()]
        cases.sort(key=lambda case: sum(miss.times for miss in case.misses), reverse=True)
        return cls(
            missed=[case for case in cases if case.misses],
            passed=[case for case in cases if not case.misses],
        )

    @cached_property
    def filters(self) -> list[MissFilter]:
        """The ways to narrow down the misses, less any with one value or with too many."""
        filters = [
            self._filter("run", "Missed by", "any run", lambda miss: miss.run),
            self._filter("label", "Expected", "anything", lambda miss: miss.result.expected),
        ]
        return [menu for menu in filters if 1 < len(menu.counts) <= _MAX_FILTER_VALUES]

    def _filter(
        self, name: str, title: str, everything: str, value_of: Callable[[RunAnswer], str]
    ) -> MissFilter:
        values_by_case = [{value_of(miss) for miss in case.misses} for case in self.missed]
        counts = Counter(value for values in values_by_case for value in sorted(values))
        return MissFilter(name, title, everything, dict(counts.most_common()), value_of)

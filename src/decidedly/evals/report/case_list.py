"""Lists the cases of some ranked runs, each once, with the answer of every run."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from decidedly.evals.arms import Arm, CaseResult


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

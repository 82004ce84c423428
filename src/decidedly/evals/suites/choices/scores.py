"""Scores a record of choices by the rules of SyberLabs/RISE, which `docs/evaluating.md` states."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, get_args

from decidedly.evals.arms import Arm, CaseResult
from decidedly.evals.gates import BASELINE, Gate
from decidedly.evals.records import Record
from decidedly.evals.statistics import Share, mean_of_known
from decidedly.evals.suites.choices.cases import ChoiceCase, ChoiceCases
from decidedly.evals.suites.choices.rows import ChoiceRow, InvalidCause, ScoredDecision
from decidedly.evals.suites.suite import Suite


class ChoiceScores:
    """The figures of a record of choices.

    A case with no row counts as an invalid decision, unless `only_recorded` leaves it out.
    """

    def __init__(
        self, record: Record[ChoiceRow], case_set: ChoiceCases, *, only_recorded: bool = False
    ) -> None:
        rows_by_case: dict[str, list[ChoiceRow | None]] = defaultdict(list)
        for row in sorted(record.rows, key=lambda row: row.sample):
            rows_by_case[row.id].append(row)
        self.record = record
        self.case_set = case_set.only(rows_by_case.keys()) if only_recorded else case_set
        self.by_case = {
            case.id: [
                ScoredDecision.of(case, row, case_set.menu)
                for row in rows_by_case.get(case.id, [None])
            ]
            for case in self.case_set.cases
        }
        self.decisions = [decision for samples in self.by_case.values() for decision in samples]
        self._valid_decisions = [decision for decision in self.decisions if decision.valid]
        self.invalid_causes = Counter(
            decision.invalid_because for decision in self.decisions if decision.invalid_because
        )
        self.valid = Share(len(self._valid_decisions), len(self.decisions))
        self.explicit = _points_won(self.decisions)
        pairs = list(self._score_pairs())
        self.contrast = Share.of(passed for _, passed in pairs)
        self.missed_groups = list(dict.fromkeys(group for group, passed in pairs if not passed))

    def _score_pairs(self) -> Iterator[tuple[str, bool]]:
        """Yield the group of each pair and whether its decisions contrast, sample by sample."""
        groups = defaultdict(list)
        for case in self.case_set.cases:
            if case.group is not None:
                groups[case.group].append(case)
        for group, cases in groups.items():
            if len(cases) != 2:
                continue
            first, second = cases
            fields = _opposite_fields(first, second)
            for one, other in zip_longest(self.by_case[first.id], self.by_case[second.id]):
                yield group, _contrast(one, other, fields)

    @property
    def wrong(self) -> int:
        """How many points valid decisions lost."""
        points = _points_won(self._valid_decisions)
        return points.total - points.passed

    def misses(self) -> list[CaseResult]:
        return [decision.result() for decision in self.decisions if not decision.passed]

    def distinct(self) -> dict[str, int]:
        """Return how many different values each field took in valid decisions."""
        return {
            field: len({decision.values[field] for decision in self._valid_decisions})
            for field in self.case_set.menu.fields
        }

    def usage(self) -> dict[str, int]:
        """Return the sums of the reported tokens, and how many decisions reported none."""
        usages = [decision.row.reported_usage for decision in self.decisions]
        return {
            "prompt_tokens": sum(usage.input_tokens or 0 for usage in usages),
            "completion_tokens": sum(usage.output_tokens or 0 for usage in usages),
            "unreported": sum(usage.input_tokens is None for usage in usages),
        }

    def stability(self) -> dict[str, Share]:
        """Return each case's pass rate, or nothing if no case was repeated."""
        if len(self.decisions) == len(self.by_case):
            return {}
        return {
            case_id: Share.of(decision.passed for decision in samples)
            for case_id, samples in self.by_case.items()
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "model": self.record.model,
            "cases": len(self.by_case),
            "invalid": self.invalid_causes.total(),
            "invalid_because": {
                cause: self.invalid_causes[cause] for cause in get_args(InvalidCause)
            },
            "wrong": self.wrong,
            "explicit": self.explicit.to_json(),
            "contrast": self.contrast.to_json(),
            "distinct": self.distinct(),
            "usage": self.usage(),
            "misses": [
                {"id": miss.id, "expected": miss.expected, "given": miss.given}
                for miss in self.misses()
            ],
            "missed_groups": self.missed_groups,
            "stability": {case_id: share.to_json() for case_id, share in self.stability().items()},
        }

    def arm(self) -> Arm:
        rows = [decision.row for decision in self.decisions]
        shares = {"valid": self.valid, "explicit": self.explicit, "contrast": self.contrast}
        return Arm(
            suite=CHOICES.name,
            model=self.record.model,
            variant="",
            results=[decision.result() for decision in self.decisions],
            score=self.explicit,
            figures={name: f"{share}, {share.percent()}" for name, share in shares.items()},
            forecasts=[
                (decision.row.probabilities[field], won)
                for decision in self.decisions
                for field, won in decision.points.items()
                if field in decision.row.probabilities
            ],
            input_tokens=mean_of_known(
                row.modelled_tokens or row.reported_usage.input_tokens for row in rows
            ),
        )

    def check_baseline(self, baseline: Record[ChoiceRow]) -> list[Gate]:
        """Check that neither explicit matches nor contrast fell, on the cases in both records."""
        shared_ids = {row.id for row in baseline.rows} & {row.id for row in self.record.rows}
        shared = self.case_set.only(shared_ids)
        before, after = ChoiceScores(baseline, shared), ChoiceScores(self.record, shared)
        return [
            _check_not_fallen("explicit", before.explicit, after.explicit),
            _check_not_fallen("contrast", before.contrast, after.contrast),
        ]


def _check_not_fallen(figure: str, before: Share, after: Share) -> Gate:
    return Gate(BASELINE, after.rate >= before.rate, f"{figure} went from {before} to {after}")


def _points_won(decisions: Sequence[ScoredDecision]) -> Share:
    return Share.of(won for decision in decisions for won in decision.points.values())


def _opposite_fields(one: ChoiceCase, other: ChoiceCase) -> list[str]:
    """Return the fields that both cases ask for, and in which no value would satisfy both."""
    return [
        field
        for field, accepted in one.expect.items()
        if field in other.expect and set(accepted).isdisjoint(other.expect[field])
    ]


def _contrast(
    one: ScoredDecision | None, other: ScoredDecision | None, fields: Sequence[str]
) -> bool:
    """Return whether there are two valid decisions that differ in all of some opposite fields."""
    if not fields or one is None or other is None or not one.valid or not other.valid:
        return False
    return all(one.values.get(field) != other.values.get(field) for field in fields)


class _ChoicesSuite(Suite[ChoiceRow]):
    """The suite that `eval choices` runs."""

    name = "choices"
    title = "Choices from a menu"
    variant_name = ""  # a record has one arm
    score_name = "explicit matches"
    row_type = ChoiceRow

    def arms(
        self, record: Record[ChoiceRow], cases: Path | None, options: Path | None
    ) -> list[Arm]:
        case_set = ChoiceCases.for_record(record, cases, options)
        arm = ChoiceScores(record, case_set, only_recorded=True).arm()
        return [replace(arm, planned_cases=len(case_set.cases))]

    def texts(self, record: Record[ChoiceRow]) -> Mapping[str, str]:
        case_set = ChoiceCases.from_files_of(record)
        return {case.id: case.intent for case in case_set.cases} if case_set else {}


CHOICES = _ChoicesSuite()

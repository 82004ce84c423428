"""Scores recorded decisions, by the rules of SyberLabs/RISE. `docs/evaluating.md` states them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

from pydantic import Field

from decidedly.evals.arms import Arm, Outcome
from decidedly.evals.gates import Gate
from decidedly.evals.records import Record, RecordRow
from decidedly.evals.statistics import Share, mean
from decidedly.evals.suites.choices.cases import Case, ChoiceCases
from decidedly.evals.suites.suite import Suite
from decidedly.models.endpoints import usage_in
from decidedly.names import name_of
from decidedly.protocol.answers import Probability, Usage
from decidedly.tasks.choose.menu import Menu

Fault: TypeAlias = Literal["missing", "failed", "format", "not_offered"]


class ChoiceRow(RecordRow, frozen=True):
    telling_keys = (*RecordRow.telling_keys, "decision", "usage")

    decision: Any = None
    probabilities: dict[str, Probability] = Field(default_factory=dict)  # of each field's pick
    usage: Any = None
    modelled_tokens: int | None = None

    @property
    def reported(self) -> Usage:
        return usage_in({"usage": self.usage})


@dataclass(frozen=True)
class Sample:
    case: Case
    row: ChoiceRow
    picks: dict[str, str]  # empty unless the decision is valid
    fault: Fault | None = None
    reason: str = ""

    @classmethod
    def of(cls, case: Case, row: ChoiceRow | None, menu: Menu) -> "Sample":
        if row is None:
            return cls(case, ChoiceRow(id=case.id), {}, "missing", "not recorded")
        if row.error is not None:
            return cls(case, row, {}, "format" if row.unreadable else "failed", row.error)
        decision = menu.respelled(row.decision)
        if reason := menu.validation_error(decision):
            return cls(case, row, {}, "not_offered", reason)
        return cls(case, row, {field: name_of(value) for field, value in decision.items()})

    @cached_property
    def points(self) -> dict[str, bool]:
        return {field: self.picks.get(field) in ok for field, ok in self.case.expect.items()}

    @property
    def passed(self) -> bool:
        return self.fault is None and all(self.points.values())

    def outcome(self) -> Outcome:
        """A miss shows only the fields that were missed."""
        fields = [field for field, won in self.points.items() if self.passed or not won]
        return Outcome(
            self.case.id,
            self.passed,
            expected=", ".join(f"{f} {' or '.join(self.case.expect[f])}" for f in fields),
            given=f"invalid: {self.reason}"
            if self.fault
            else ", ".join(f"{f} {self.picks.get(f, '(no such field)')}" for f in fields),
            asked=self.case.intent,
            recorded=self.fault != "missing",
        )


class Scorecard:
    def __init__(
        self, record: Record[ChoiceRow], exam: ChoiceCases, *, only_recorded: bool = False
    ) -> None:
        rows: dict[str, list[ChoiceRow | None]] = defaultdict(list)
        for row in sorted(record.rows, key=lambda row: row.sample):
            rows[row.id].append(row)
        self.record = record
        self.exam = exam.only(set(rows)) if only_recorded else exam
        self.by_case = {
            case.id: [Sample.of(case, row, exam.menu) for row in rows.get(case.id, [None])]
            for case in self.exam.cases
        }
        self.samples = [sample for samples in self.by_case.values() for sample in samples]
        self.faults = Counter(sample.fault for sample in self.samples if sample.fault)
        self.valid = Share.of(sample.fault is None for sample in self.samples)
        self.explicit = Share.of(won for sample in self.samples for won in sample.points.values())
        pairs = list(self._pairs())
        self.contrast = Share.of(passed for _, passed in pairs)
        self.missed_groups = list(dict.fromkeys(group for group, passed in pairs if not passed))

    def _pairs(self) -> Iterator[tuple[str, bool]]:
        groups = defaultdict(list)
        for case in self.exam.cases:
            groups[case.group].append(case)
        for group, cases in groups.items():
            if group is None or len(cases) != 2:
                continue
            opposite = _opposite_fields(*cases)
            for a, b in zip_longest(*(self.by_case[case.id] for case in cases)):
                valid = a and b and not a.fault and not b.fault
                differ = valid and all(a.picks.get(f) != b.picks.get(f) for f in opposite)
                yield group, bool(opposite and differ)

    @property
    def wrong(self) -> int:
        """Points that valid decisions lost."""
        return sum(not won for it in self.samples if not it.fault for won in it.points.values())

    def distinct(self) -> dict[str, int]:
        valid = [sample.picks for sample in self.samples if not sample.fault]
        return {field: len({picks[field] for picks in valid}) for field in self.exam.menu.fields}

    def usage(self) -> dict[str, int]:
        counts = [sample.row.reported for sample in self.samples]
        return {
            "prompt_tokens": sum(each.input_tokens or 0 for each in counts),
            "completion_tokens": sum(each.output_tokens or 0 for each in counts),
            "unreported": sum(each.input_tokens is None for each in counts),
        }

    def stability(self) -> dict[str, Share]:
        """Each case's pass rate, if any was sampled more than once."""
        if len(self.samples) == len(self.by_case):
            return {}
        return {id_: Share.of(it.passed for it in each) for id_, each in self.by_case.items()}

    def to_json(self) -> dict[str, Any]:
        misses = [sample.outcome() for sample in self.samples if not sample.passed]
        return {
            "model": self.record.model,
            "cases": len(self.by_case),
            "invalid": self.faults.total(),
            "invalid_because": {fault: self.faults[fault] for fault in get_args(Fault)},
            "wrong": self.wrong,
            "explicit": self.explicit.to_json(),
            "contrast": self.contrast.to_json(),
            "distinct": self.distinct(),
            "usage": self.usage(),
            "misses": [{"id": it.id, "expected": it.expected, "given": it.given} for it in misses],
            "missed_groups": self.missed_groups,
            "stability": {id_: share.to_json() for id_, share in self.stability().items()},
        }

    def arm(self) -> Arm:
        rows = [sample.row for sample in self.samples]
        shares = {"valid": self.valid, "explicit": self.explicit, "contrast": self.contrast}
        return Arm(
            "choices",
            self.record.model,
            "",
            [sample.outcome() for sample in self.samples],
            self.explicit,
            {name: f"{share}, {share.percent()}" for name, share in shares.items()},
            forecasts=[
                (sample.row.probabilities[field], won)
                for sample in self.samples
                for field, won in sample.points.items()
                if field in sample.row.probabilities
            ],
            input_tokens=mean(row.modelled_tokens or row.reported.input_tokens for row in rows),
        )

    def against(self, baseline: Record[ChoiceRow]) -> Sequence[Gate]:
        """Neither explicit matches nor contrast pairs may fall, over the cases both recorded."""
        old, new = ({row.id for row in each.rows} for each in (baseline, self.record))
        before, after = (Scorecard(it, self.exam.only(old & new)) for it in (baseline, self.record))
        return [
            Gate("--baseline", now.rate >= then.rate, f"{name} went from {then} to {now}")
            for name, then, now in (
                ("explicit", before.explicit, after.explicit),
                ("contrast", before.contrast, after.contrast),
            )
        ]


def _opposite_fields(one: Case, other: Case) -> list[str]:
    return [
        field
        for field, accepted in one.expect.items()
        if field in other.expect and set(accepted).isdisjoint(other.expect[field])
    ]


class _Choices(Suite[ChoiceRow]):
    name, title, variant, measure = "choices", "Choices from a menu", "", "explicit matches"
    row = ChoiceRow

    def arms(
        self, record: Record[ChoiceRow], cases: Path | None, options: Path | None
    ) -> list[Arm]:
        exam = ChoiceCases.for_record(record, cases, options)
        arm = Scorecard(record, exam, only_recorded=True).arm()
        return [replace(arm, planned=len(exam.cases))]

    def texts(self, record: Record[ChoiceRow]) -> Mapping[str, str]:
        exam = ChoiceCases.behind(record)
        return {case.id: case.intent for case in exam.cases} if exam else {}


CHOICES = _Choices()

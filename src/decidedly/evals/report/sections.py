"""Works out what a report says, with a section for each suite, before it is given a format."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from decidedly.errors import Naming, Setting, as_keyword, worded
from decidedly.evals.arms import Arm, ResultTable
from decidedly.evals.records import StoredRecord, read_record
from decidedly.evals.report.ranking import Ranking, overall_ranking
from decidedly.evals.report.terms import P_VALUE, terms_in
from decidedly.evals.suites.catalogue import SUITES, arms_of
from decidedly.evals.suites.choices.scores import CHOICES
from decidedly.evals.suites.suite import Suite

_NO_TEXT = (
    "Some cases show only an id. A record of choices holds no text, and the files that this one "
    "was made from have moved or changed; name them with ",
    Setting("cases"),
    " and ",
    Setting("options"),
    ".",
)


@dataclass(frozen=True)
class Section:
    """What a report says about the runs of one suite."""

    suite: Suite[Any]
    arms: Sequence[Arm]  # with all their results, but with figures for the cases that they share
    rankings: Sequence[Ranking]
    case_counts: ResultTable | None  # None if every run has every case
    notes: Sequence[str]

    @cached_property
    def headlines(self) -> list[Ranking]:
        """The rankings that open the section: first the overall one, if there is one."""
        overall = overall_ranking(self.rankings)
        return [overall, *self.rankings] if overall else list(self.rankings)

    @cached_property
    def tables(self) -> list[ResultTable]:
        """Every table of the section."""
        figures = self.suite.tables(self.arms)
        return [self.case_counts, *figures] if self.case_counts else figures

    def terms(self) -> dict[str, str]:
        """Return the meaning of each term that the section uses."""
        terms = {}
        if any(len(ranking.leaders) == 1 and not ranking.by_grade for ranking in self.headlines):
            terms["p-value"] = P_VALUE
        for table in self.tables:
            if table.kind == "figures":
                terms |= terms_in(table.header)
        return terms


@dataclass(frozen=True)
class _Run:
    """An arm, with the record that it was scored from and the files that it was scored against."""

    arm: Arm
    record: StoredRecord
    cases: Path | None
    options: Path | None
    file_name: str = ""  # set only where it is needed to tell two runs of one model apart

    def named(self, arm: Arm) -> Arm:
        """Return an arm of this run under the name that the report shows."""
        return replace(arm, model=f"{arm.model} ({self.file_name})") if self.file_name else arm

    def on_cases(self, shared: Set[str]) -> Arm:
        """Return the arm with figures for the shared cases alone, but with all of its results."""
        arm = self.arm
        unshared = arm.by_case().keys() - shared
        if shared and unshared:
            rescored = arms_of(self.record, self.cases, self.options, without=unshared)
            same_arm = next(other for other in rescored if other.label == arm.label)
            arm = replace(same_arm, results=arm.results)
        return self.named(self._with_texts(arm))

    def _with_texts(self, arm: Arm) -> Arm:
        """Look up the texts of the cases, where the record does not hold them."""
        if all(result.text for result in arm.results):
            return arm
        suite = SUITES[arm.suite]
        texts = suite.texts(suite.parse(self.record))
        results = [
            replace(result, text=result.text or texts.get(result.id, "")) for result in arm.results
        ]
        return replace(arm, results=results)


def read_sections(
    paths: Sequence[Path], cases: Path | None, options: Path | None, naming: Naming = as_keyword
) -> list[Section]:
    """Score some records, and return a section for each suite that they belong to."""
    runs_by_suite = defaultdict(list)
    for run in _read_runs(paths, cases, options):
        runs_by_suite[run.arm.suite].append(run)
    return [
        _section(suite, runs_by_suite[name], naming)
        for name, suite in SUITES.items()
        if name in runs_by_suite
    ]


def _read_runs(paths: Sequence[Path], cases: Path | None, options: Path | None) -> list[_Run]:
    records = {path: read_record(path) for path in dict.fromkeys(paths)}
    arms = [(path, arm) for path in records for arm in arms_of(records[path], cases, options)]
    label_counts = Counter((arm.suite, arm.label) for _, arm in arms)
    stem_counts = Counter(path.stem for path in records)
    runs = []
    for path, arm in arms:
        file_name = ""
        if label_counts[arm.suite, arm.label] > 1:
            file_name = path.stem if stem_counts[path.stem] == 1 else str(path)
        runs.append(_Run(arm, records[path], cases, options, file_name))
    return runs


def _section(suite: Suite[Any], runs: Sequence[_Run], naming: Naming) -> Section:
    # The runs of a group are ranked against each other.
    groups = [run.arm.variant if suite.ranks_variants_apart else "" for run in runs]
    shared_by_group = {
        group: _shared_cases(run.arm for run, its in zip(runs, groups, strict=True) if its == group)
        for group in dict.fromkeys(groups)
    }
    shared = [shared_by_group[group] for group in groups]
    arms = [run.on_cases(ids) for run, ids in zip(runs, shared, strict=True)]

    rankings = []
    for group, ids in shared_by_group.items():
        rivals = [arm for arm, its in zip(arms, groups, strict=True) if its == group]
        if len(shared_by_group) == 1:
            rankings.append(Ranking("", rivals, ids))
        else:
            rankings.append(Ranking(group, [replace(arm, variant="") for arm in rivals], ids))

    notes = list(dict.fromkeys(arm.note for arm in arms if arm.note))
    if suite is CHOICES and not all(result.text for arm in arms for result in arm.results):
        notes.append(worded(_NO_TEXT, naming))
    case_counts = _case_counts(suite, [run.named(run.arm) for run in runs], shared)
    return Section(suite, arms, rankings, case_counts, notes)


def _shared_cases(arms: Iterable[Arm]) -> set[str]:
    """Return the ids of the cases that all the arms recorded.

    The texts must agree too, since an id that is only a place in a file recurs in other files.
    """
    recorded = [
        {(result.id, result.text) for result in arm.results if result.recorded} for arm in arms
    ]
    return {case_id for case_id, _ in set.intersection(*recorded)}


def _case_counts(
    suite: Suite[Any], arms: Sequence[Arm], shared: Sequence[Set[str]]
) -> ResultTable | None:
    """Return how many cases each run has, or None if they all have all of them."""
    rows = []
    some_are_unshared = some_are_missing = False
    for arm, ids in zip(arms, shared, strict=True):
        count = len(arm.by_case())
        some_are_unshared |= count != len(ids)
        some_are_missing |= arm.planned_cases not in (None, count)
        recorded = f"{count} of {arm.planned_cases}" if arm.planned_cases else str(count)
        rows.append([arm.label, recorded, str(len(ids)), str(arm.score)])
    if not all(shared):
        caption = "No case is shared by all these runs, so their figures cannot be compared."
    elif some_are_unshared:
        caption = (
            "These runs cover different cases. The figures below are for the shared cases only."
        )
    elif some_are_missing:
        caption = "Some cases were not recorded, and the figures leave them out."
    else:
        return None
    header = ["run", "cases recorded", "shared", f"{suite.score_name} on its own cases"]
    return ResultTable(header, rows, caption)

"""What a report says, before it has a format."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from decidedly.evals.arms import Arm
from decidedly.evals.records import read_record
from decidedly.evals.suites.catalogue import SUITES, arms_of
from decidedly.evals.suites.suite import Suite, Table


@dataclass(frozen=True)
class Section:
    suite: Suite[Any]
    arms: Sequence[Arm]  # with all their outcomes, but with figures for the cases that they share
    coverage: Table | None = None

    def tables(self) -> list[Table]:
        return [*filter(None, [self.coverage]), *self.suite.tables(self.arms)]

    def notes(self) -> list[str]:
        return list(dict.fromkeys(arm.note for arm in self.arms if arm.note))


def read_sections(paths: Sequence[Path], cases: Path | None, options: Path | None) -> list[Section]:
    records = {path: read_record(path) for path in dict.fromkeys(paths)}
    found = [(path, arm) for path, it in records.items() for arm in arms_of(it, cases, options)]
    # Two runs of one model are told apart by their files.
    runs = Counter((arm.suite, arm.label) for _, arm in found)
    names = Counter(path.stem for path in records)

    def named(path: Path, arm: Arm) -> Arm:
        file = path.stem if names[path.stem] == 1 else path
        return (
            replace(arm, model=f"{arm.model} ({file})") if runs[arm.suite, arm.label] > 1 else arm
        )

    def rescored(path: Path, arm: Arm, shared: set[str]) -> Arm:
        if not shared or not (others := arm.by_case().keys() - shared):
            return arm
        again = {it.label: it for it in arms_of(records[path], cases, options, without=others)}
        return replace(again[arm.label], outcomes=arm.outcomes)

    sections = []
    for name, suite in SUITES.items():
        if own := [(path, arm) for path, arm in found if arm.suite == name]:
            whole = [named(path, arm) for path, arm in own]
            shared = [_shared_cases(suite.rivals(arm, whole)) for arm in whole]
            arms = [
                named(path, rescored(path, arm, ids))
                for (path, arm), ids in zip(own, shared, strict=True)
            ]
            sections.append(Section(suite, arms, _coverage(suite, whole, shared)))
    return sections


def _shared_cases(arms: Sequence[Arm]) -> set[str]:
    """Ids that are places in a file recur in other files, so the text must agree too."""
    asked = [{(it.id, it.asked) for it in arm.outcomes if it.recorded} for arm in arms]
    return {id_ for id_, _ in set.intersection(*asked)}


def _coverage(suite: Suite[Any], arms: Sequence[Arm], shared: Sequence[set[str]]) -> Table | None:
    """How many cases each run has, unless they all have all of them."""
    counts = [len(arm.by_case()) for arm in arms]
    differ = counts != list(map(len, shared))
    if not differ and all(arm.planned in (None, n) for arm, n in zip(arms, counts, strict=True)):
        return None
    rows = [
        [
            arm.label,
            f"{n} of {arm.planned}" if arm.planned else str(n),
            str(len(ids)),
            str(arm.score),
        ]
        for arm, n, ids in zip(arms, counts, shared, strict=True)
    ]
    if not differ:
        caption = "Some cases were not recorded, and the figures leave them out."
    elif all(shared):
        caption = (
            "These runs cover different cases. The figures below are for the shared cases only."
        )
    else:
        caption = "No case is shared by all these runs, so their figures cannot be compared."
    return Table(
        ["run", "cases recorded", "shared", f"{suite.measure} on its own cases"], rows, caption
    )

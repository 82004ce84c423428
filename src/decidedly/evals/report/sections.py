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
    arms: Sequence[Arm]

    def tables(self) -> list[Table]:
        return self.suite.tables(self.arms)

    def notes(self) -> list[str]:
        return list(dict.fromkeys(arm.note for arm in self.arms if arm.note))


def read_sections(paths: Sequence[Path], cases: Path | None, options: Path | None) -> list[Section]:
    found = [
        (path, arm)
        for path in dict.fromkeys(paths)
        for arm in arms_of(read_record(path), cases, options)
    ]
    # Two runs of one model are told apart by their files.
    runs = Counter((arm.suite, arm.label) for _, arm in found)
    names = Counter(path.stem for path in set(paths))
    arms = [
        replace(arm, model=f"{arm.model} ({path.stem if names[path.stem] == 1 else path})")
        if runs[arm.suite, arm.label] > 1
        else arm
        for path, arm in found
    ]
    return [
        Section(suite, own)
        for name, suite in SUITES.items()
        if (own := [arm for arm in arms if arm.suite == name])
    ]

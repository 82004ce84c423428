"""What a report says, before it has a format."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from decidedly.evals.arms import Arm
from decidedly.evals.records import read_record
from decidedly.evals.report.standings import Standings
from decidedly.evals.report.terms import P_VALUE, terms_in
from decidedly.evals.suites.catalogue import SUITES, arms_of
from decidedly.evals.suites.choices.scorecard import CHOICES
from decidedly.evals.suites.suite import Suite, Table

_NO_TEXT = (
    "Some cases show only an id. A record of choices holds no text, and the files that this one "
    "was made from have moved or changed; name them with --cases and --options."
)


@dataclass(frozen=True)
class Section:
    suite: Suite[Any]
    arms: Sequence[Arm]  # with all their outcomes, but with figures for the cases that they share
    standings: Sequence[Standings]
    coverage: Table | None = None

    @cached_property
    def tables(self) -> list[Table]:
        return [*filter(None, [self.coverage]), *self.suite.tables(self.arms)]

    def notes(self) -> list[str]:
        notes = list(dict.fromkeys(arm.note for arm in self.arms if arm.note))
        textless = any(not it.asked for arm in self.arms for it in arm.outcomes)
        return [*notes, _NO_TEXT] if textless and self.suite is CHOICES else notes

    def terms(self) -> dict[str, str]:
        columns = (
            name for table in self.tables if table.kind == "figures" for name in table.header
        )
        tested = any(len(it.leaders) == 1 and not it.graded for it in self.standings)
        return ({"p-value": P_VALUE} if tested else {}) | terms_in(columns)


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

    def worded(path: Path, arm: Arm) -> Arm:
        """Done last, since runs whose cases were reworded are still to be compared."""
        suite = SUITES[arm.suite]
        if all(it.asked for it in arm.outcomes):
            return arm
        texts = suite.texts(suite.typed(records[path]))
        outcomes = [replace(it, asked=it.asked or texts.get(it.id, "")) for it in arm.outcomes]
        return replace(arm, outcomes=outcomes)

    sections = []
    for name, suite in SUITES.items():
        if own := [(path, arm) for path, arm in found if arm.suite == name]:
            whole = [named(path, arm) for path, arm in own]
            shared = [_shared_cases(suite.rivals(arm, whole)) for arm in whole]
            arms = [
                worded(path, named(path, rescored(path, arm, ids)))
                for (path, arm), ids in zip(own, shared, strict=True)
            ]
            standings = _standings(suite, arms, shared)
            sections.append(Section(suite, arms, standings, _coverage(suite, whole, shared)))
    return sections


def _standings(
    suite: Suite[Any], arms: Sequence[Arm], shared: Sequence[set[str]]
) -> list[Standings]:
    standings = []
    for arm, ids in zip(arms, shared, strict=True):
        rivals = suite.rivals(arm, arms)
        if rivals[0] is arm:
            name = arm.variant if len(rivals) < len(arms) else ""
            runs = [replace(it, variant="") for it in rivals] if name else rivals
            standings.append(Standings(name, runs, ids))
    return standings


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

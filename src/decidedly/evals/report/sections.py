"""What a report says, before it has a format."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from decidedly.evals.answers.scoring import MODELLED_NOTE
from decidedly.evals.arms import Arm, figures_table
from decidedly.evals.records import Suite, read_record
from decidedly.evals.suites import arms_of
from decidedly.evals.wic.study import PUBLISHED_NOTE, published_table

# For each suite: its title, what its variants are, and what its score counts.
_SUITES: dict[Suite, tuple[str, str, str]] = {
    "choices": ("Choices from a menu", "", "explicit matches"),
    "wic": ("Word-in-Context", "format", "accuracy"),
    "answers": ("Composed answers", "composer", "correct answers"),
}


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]
    caption: str = ""


@dataclass(frozen=True)
class Section:
    """The arms of one suite."""

    suite: Suite
    title: str
    variant: str
    measure: str
    arms: Sequence[Arm]

    def tables(self) -> list[Table]:
        caption = MODELLED_NOTE if self.suite == "answers" else ""
        figures = Table(*figures_table(self.arms, self.variant), caption)
        if self.suite != "wic":
            return [figures]
        return [self._grid(), figures, Table(*published_table(), PUBLISHED_NOTE)]

    def notes(self) -> list[str]:
        return list(dict.fromkeys(arm.note for arm in self.arms if arm.note))

    def _grid(self) -> Table:
        cells = {(arm.model, arm.variant): arm.score.percent() for arm in self.arms}
        models, variants = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
        rows = [[model, *(cells.get((model, it), "") for it in variants)] for model in models]
        return Table(["model", *variants], rows, "Accuracy, with its 95% interval.")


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
        Section(suite, *words, own)
        for suite, words in _SUITES.items()
        if (own := [arm for arm in arms if arm.suite == suite])
    ]

"""`--taught` and `--accuracy`, for the commands that answer."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias

from decidedly.cli.flags.groups import option
from decidedly.cli.output import terminal
from decidedly.protocol.questions import Content

if TYPE_CHECKING:
    from decidedly.teaching.taught import Taught

TaughtFlag: TypeAlias = Annotated[
    Path | None, option("--taught", "FILE", "Answer with what `teach` learned.", "Model")
]
AccuracyFlag: TypeAlias = Annotated[
    str | None,
    option("--accuracy", "95%", "Mark the taught answers that are this often right.", "Model"),
]


def warn_of_seen(taught: "Taught | None", states: Iterable[Content | None]) -> None:
    if taught and any(seen := taught.among_labels(states)):
        terminal.warn(
            f"warning: {sum(seen):,} of these {len(seen):,} cases were among the labels that "
            f"{taught.source} was taught on, so the figures flatter it."
        )

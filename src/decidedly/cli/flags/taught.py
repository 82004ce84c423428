"""`--taught` and `--accuracy`, for the commands that answer."""

from pathlib import Path
from typing import Annotated, TypeAlias

from decidedly.cli.flags.groups import option

TaughtFlag: TypeAlias = Annotated[
    Path | None, option("--taught", "FILE", "Answer with what `teach` learned.", "Model")
]
AccuracyFlag: TypeAlias = Annotated[
    str | None,
    option("--accuracy", "95%", "Mark the taught answers that are this often right.", "Model"),
]

"""`--taught` and `--accuracy`, for the commands that answer."""

from pathlib import Path
from typing import Annotated, TypeAlias

import typer

from decidedly.cli.flags.groups import option

TaughtFlag: TypeAlias = Annotated[
    Path | None, option("--taught", "FILE", "Answer with what `teach` learned.", "Model")
]
LearnFlag: TypeAlias = Annotated[
    bool | None,
    typer.Option(
        "--learn/--no-learn",
        help="Let a classifier learn from the table, or not. A large one is tried by default.",
        rich_help_panel="Table",
        show_default=False,
    ),
]
AccuracyFlag: TypeAlias = Annotated[
    str | None,
    option("--accuracy", "95%", "Mark the taught answers that are this often right.", "Model"),
]

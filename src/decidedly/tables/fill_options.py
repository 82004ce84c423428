"""Says where a filled table goes, and what is to be made of earlier work on it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from decidedly.errors import InputError, Naming, Setting, as_keyword
from decidedly.files.outputs import is_stream
from decidedly.models.model import Model
from decidedly.running.row_map import check_concurrency
from decidedly.running.store import WorkStore
from decidedly.tables.journal import Journal
from decidedly.tables.output_file import OutputFile

_SERVER_SETTINGS = ("base_url", "key_env", "usd_per_million_tokens")


@dataclass(frozen=True)
class FillOptions:
    """These are the options of a run over a table, apart from its model and its budget.

    With no `output`, the table's bytes go to `show`. `sources` are the files that the output must
    be no more open than, and `naming` words the settings in the errors of rows.
    """

    output: Path | None
    show: Callable[[bytes], None]
    sources: tuple[Path | None, ...] = ()
    resume: bool = False
    fresh: bool = False
    overwrite: bool = False
    concurrency: int | None = None
    naming: Naming = as_keyword

    def __post_init__(self) -> None:
        check_concurrency(self.concurrency)
        if self.resume and self.fresh:
            raise InputError("Give ", Setting("resume"), " or ", Setting("fresh"), ", not both.")
        if self.resume and self.file is None:
            raise InputError(
                Setting("resume"), " needs ", Setting("output"), ", the file to continue."
            )

    @property
    def file(self) -> Path | None:
        """The output, if it is something that a run can come back to."""
        return None if self.output is None or is_stream(self.output) else self.output

    def output_file(self, store: WorkStore) -> OutputFile | None:
        """Return the output under the store's protection, if it is a file."""
        if self.file is None:
            return None
        return OutputFile(store, self.file, self.sources, overwrite=self.overwrite)

    def resumed_model(self, store: WorkStore, given: Model) -> Model:
        """Return the given model or, if it has no name, that of the run which is resumed."""
        output = self.output_file(store)
        if output is None or not self.resume:
            return given
        earlier = _earlier_connection(output)
        if given.name is not None:
            return given
        taken = {"name": earlier["name"], "like_jev": given.like_jev or bool(earlier["like_jev"])}
        # The earlier run's key must go to no other server than the one that it was meant for.
        if given.base_url in (None, earlier["base_url"]):
            left_open = [name for name in _SERVER_SETTINGS if getattr(given, name) is None]
            taken |= {name: earlier.get(name) for name in left_open}
        return replace(given, **taken)


def connection_of(model: Model) -> dict[str, Any]:
    """Return what a resumed run needs to reach this model. It names a key, but holds none."""
    return {name: getattr(model, name) for name in ("name", "like_jev", *_SERVER_SETTINGS)}


def _earlier_connection(output: OutputFile) -> dict[str, Any]:
    if last_run := output.last_run:
        return last_run.connection
    if journal := Journal.beside(output.path):
        settings = journal.settings
        return {"name": str(settings["model"]), "like_jev": settings["like_jev"], "base_url": None}
    raise InputError(
        f"{output.path} cannot be resumed, as no run on it is known. Leave out ",
        Setting("resume"),
        " to start one.",
    )

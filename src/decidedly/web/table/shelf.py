"""The tables that have been opened, a folder each.

A folder is named by a hash of its table, which never changes. So a row's place in it names the row
for good, and opening the same file again finds its labels.
"""

import hashlib
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import HTTPException
from filelock import FileLock
from pydantic import ValidationError

from decidedly.checks import check_version
from decidedly.errors import InputError, first_problem
from decidedly.files.documents import read_json
from decidedly.files.folders import data_folder
from decidedly.files.outputs import beside, write_text, writing
from decidedly.tables.table import Table, open_table
from decidedly.web.table.work import VERSION, Work

MAX_ROWS = 100_000

_ID = re.compile("[0-9a-f]{16}")
_WORK = "work.json"


@dataclass(frozen=True)
class Folder:
    path: Path

    @classmethod
    def of(cls, table_id: str) -> "Folder":
        if not (_ID.fullmatch(table_id) and (_shelf() / table_id / _WORK).exists()):
            raise HTTPException(404, "That table has been deleted.")
        return cls(_shelf() / table_id)

    @property
    def id(self) -> str:
        return self.path.name

    def work(self) -> Work:
        document = read_json(path := self.path / _WORK)
        if isinstance(document, dict):
            check_version(document, VERSION, f"{path} is a stored table")
        try:
            return Work.model_validate(document)
        except ValidationError as error:
            raise InputError(f"{path} is damaged ({first_problem(error)}).") from error

    def table(self, name: str) -> Table:
        return _in_memory(self.path / _source(name), name)

    def change(self, changed: Callable[[Work], Work]) -> Work:
        """The lock holds off other threads, and other servers too."""
        with writing(self.path), FileLock(beside(self.path / _WORK, "lock")):
            work = changed(self.work())
            write_text(self.path / _WORK, work.model_dump_json())
        return work

    def delete(self) -> None:
        with writing(self.path):
            shutil.rmtree(self.path)


def folders() -> list[Folder]:
    """The last to be changed comes first."""
    works = [it for it in _shelf().glob(f"*/{_WORK}") if _ID.fullmatch(it.parent.name)]
    return [Folder(it.parent) for it in sorted(works, key=lambda it: -it.stat().st_mtime)]


def shelve(name: str, content: bytes, begin: Callable[[Table], Work]) -> Folder:
    """A folder appears whole or not at all. One that is there already is left as it is."""
    folder = Folder(_shelf() / hashlib.sha256(content).hexdigest()[:16])
    with writing(_shelf()):
        _shelf().mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(_shelf() / ".lock"), TemporaryDirectory(dir=_shelf()) as scratch:
            if not folder.path.exists():
                (draft := Path(scratch, "draft")).mkdir()
                (source := draft / _source(name)).write_bytes(content)
                write_text(draft / _WORK, begin(_in_memory(source, name)).model_dump_json())
                draft.rename(folder.path)
    return folder


def _shelf() -> Path:
    return data_folder() / "tables"


def _source(name: str) -> str:
    """The suffix tells the format. No other part of a name reaches the disk."""
    suffix = re.search(r"\.[a-z0-9]{1,10}\Z", name.lower())
    return f"source{suffix[0] if suffix else ''}"


@lru_cache(2)
def _in_memory(path: Path, name: str) -> Table:
    with open_table(path, name=name) as table:
        if not table.size:
            raise InputError(f"{name} has no rows under its header.")
        if table.size > MAX_ROWS:
            raise InputError(
                f"{name} has {table.size:,} rows, and the page takes {MAX_ROWS:,}. "
                "Teach on a part of it, and answer the whole with `decidedly ask`."
            )
        rows = list(table.rows())
    return replace(table, rows=lambda: iter(rows))

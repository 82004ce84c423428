"""Stores each table that has been opened in a folder of its own.

A folder is named by a hash of the table's bytes, which never change, and neither does the way in
which they are read. A row's position therefore identifies it for good, and opening the same file
again finds its labels. Another *reading* of the file, such as another sheet, gets a folder too.

Only the owner may read a table. Its files and folders are made so, and the folder above them all
is closed again whenever a table is stored or changed, in case a copy or a restore has opened it.
"""

import hashlib
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, count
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
from decidedly.files.permissions import OWNER_ONLY_FILE, OWNER_ONLY_FOLDER
from decidedly.running.store import WorkStore
from decidedly.tables.layout import Layout
from decidedly.tables.reading import read_table
from decidedly.tables.table import Table, TableFile
from decidedly.web.table.document import VERSION, TableDocument
from decidedly.web.table.migration import migrated

MAX_ROWS = 100_000

_ID_CHARS = 16
_ID = re.compile(f"[0-9a-f]{{{_ID_CHARS}}}(-[0-9]+)?")
_DOCUMENT_NAME = "work.json"
# Every request reads its table's rows. This is enough for two tabs with a table each.
_CACHED_TABLES = 2


@dataclass(frozen=True)
class TableFolder:
    """The folder that holds one table, its document and its taught files."""

    path: Path

    @classmethod
    def find(cls, table_id: str) -> "TableFolder":
        """Return the folder with this id, or refuse the request with a 404."""
        path = _root() / table_id
        if not (_ID.fullmatch(table_id) and (path / _DOCUMENT_NAME).exists()):
            raise HTTPException(404, "That table has been deleted.")
        return cls(path)

    @property
    def id(self) -> str:
        return self.path.name

    @property
    def store_path(self) -> tuple[str, str]:
        """The path of the namespaces in the store that hold the table's answers."""
        return "page answers", self.id

    def read_document(self) -> TableDocument:
        """Read the table's document, and refuse one that is damaged or of a later version."""
        path = self.path / _DOCUMENT_NAME
        content = read_json(path)
        if isinstance(content, dict):
            check_version(content, VERSION, f"{path} is a stored table")
        try:
            document = TableDocument.model_validate(content)
        except ValidationError as error:
            raise InputError(f"{path} is damaged ({first_problem(error)}).") from error
        if document.version < VERSION:
            return migrated(document, self.source(document))
        return document

    def read_table(self, document: TableDocument) -> Table:
        """Read the user's file in the way that it was read when it was stored."""
        return _read_whole_table(self.source(document), document.layout)

    def source(self, document: TableDocument) -> TableFile:
        """Return the user's file, under the name that it was opened with."""
        return TableFile(document.name, self.path / _source_name(document.name))

    def update(self, change: Callable[[TableDocument], TableDocument]) -> TableDocument:
        """Replace the document, under a lock that holds off other threads and other servers."""
        path = self.path / _DOCUMENT_NAME
        with writing(self.path), FileLock(beside(path, "lock")):
            _root().chmod(OWNER_ONLY_FOLDER)
            document = change(self.read_document())
            write_text(path, document.model_dump_json())
        return document

    def delete(self) -> None:
        """Delete the folder and the table's answers."""
        with WorkStore.open() as store:
            store.remove(*self.store_path)
        with writing(self.path):
            shutil.rmtree(self.path)


def stored_tables() -> list[TableFolder]:
    """Return the folder of every stored table, the most recently changed first."""
    documents = [
        path for path in _root().glob(f"*/{_DOCUMENT_NAME}") if _ID.fullmatch(path.parent.name)
    ]
    documents.sort(key=lambda path: path.stat().st_mtime, reverse=True)
    return [TableFolder(path.parent) for path in documents]


def readings_of(file: TableFile) -> list[TableFolder]:
    """Return the stored tables that were read from this file, the most recently changed first."""
    digest = _digest(file)
    return [folder for folder in stored_tables() if folder.id.startswith(digest)]


def store_table(
    file: TableFile, layout: Layout | None, make_document: Callable[[Table], TableDocument]
) -> tuple[TableFolder, bool]:
    """Store a file and its first document, and return its folder and whether that is new.

    A file that is stored already is found again: as read with `layout`, or with none as last used.
    """
    root = _root()
    with writing(root):
        root.mkdir(parents=True, exist_ok=True)
        root.chmod(OWNER_ONLY_FOLDER)
        with FileLock(root / ".lock"):
            readings = readings_of(file)
            if readings and layout is None:
                return readings[0], False
            table = _read_whole_table(file, layout)
            for folder in readings:
                if folder.read_document().layout == table.layout:
                    return folder, False
            digest = _digest(file)
            names = chain([digest], (f"{digest}-{number}" for number in count(2)))
            path = next(root / name for name in names if not (root / name).exists())
            _write_folder(path, file, make_document(table))
    return TableFolder(path), True


def _write_folder(path: Path, file: TableFile, document: TableDocument) -> None:
    """Fill a folder under another name and then rename it, so that it is whole or not there."""
    with TemporaryDirectory(dir=path.parent) as scratch, file.open() as content:
        draft = Path(scratch, "draft")
        draft.mkdir(OWNER_ONLY_FOLDER)
        (draft / _source_name(file.name)).write_bytes(content.read())
        write_text(draft / _DOCUMENT_NAME, document.model_dump_json())
        for written in draft.iterdir():
            written.chmod(OWNER_ONLY_FILE)
        draft.rename(path)


def _digest(file: TableFile) -> str:
    with file.open() as content:
        return hashlib.sha256(content.read()).hexdigest()[:_ID_CHARS]


def _root() -> Path:
    return data_folder() / "tables"


def _source_name(name: str) -> str:
    """Return the name to store a file under. Only its suffix, which tells the format, is kept."""
    suffix = re.search(r"\.[a-z0-9]{1,10}\Z", name.lower())
    return f"source{suffix[0]}" if suffix else "source"


@lru_cache(_CACHED_TABLES)
def _read_whole_table(file: TableFile, layout: Layout | None) -> Table:
    """Read a table into memory, and refuse one that is empty or too long for the page."""
    table = read_table(file, layout=layout)
    if not table.size:
        raise InputError(f"{file.name} has no rows under its header.")
    if table.size > MAX_ROWS:
        raise InputError(
            f"{file.name} has {table.size:,} rows, and the page takes {MAX_ROWS:,}. "
            "Teach on a part of it, and answer the whole with `decidedly ask`."
        )
    rows = list(table.rows())
    return replace(table, rows=lambda: iter(rows))

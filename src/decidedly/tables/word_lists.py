"""Reads the word lists and phrase lists that a composer's settings name."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from decidedly.errors import InputError
from decidedly.files.text import read_text
from decidedly.tables.reading import open_table
from decidedly.tasks.compose.phrases import phrase_lines, whole_phrases
from decidedly.tasks.compose.vocabulary import closed_vocabulary, listed_lines, word_column


def with_vocabulary(settings: Mapping[str, object]) -> Mapping[str, object]:
    """Return the settings, with a `vocab` or `phrases` that names a file replaced by its list."""
    read = dict(settings)
    for name, reader in (("vocab", _words_of), ("phrases", _phrases_of)):
        if isinstance(path := settings.get(name), str | PathLike):
            try:
                read[name] = reader(Path(path))
            except ValueError as error:
                raise InputError(f"{path}: ", error, ".") from error
    return read


def _words_of(path: Path) -> tuple[str, ...]:
    text = read_text(path)
    if column := word_column(text):
        with open_table(path, [column]) as table:
            text = "\n".join(row.values[table.require(column)] for row in table.rows())
    return closed_vocabulary(listed_lines(text))


def _phrases_of(path: Path) -> tuple[str, ...]:
    return whole_phrases(phrase_lines(read_text(path)))

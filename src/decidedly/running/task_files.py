"""Reads the questions or the menu of a task, from a file or from a mapping."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from decidedly.files.documents import read_document
from decidedly.tasks.ask.question_set import Questions, parse_questions
from decidedly.tasks.choose.menu import Menu

QuestionsGiven: TypeAlias = str | Path | Mapping[str, Any]


def read_questions(questions: QuestionsGiven) -> Questions:
    """Return the checked questions of a file or a mapping."""
    if isinstance(questions, str | PathLike):
        return parse_questions(read_document(questions), str(questions))
    return parse_questions(questions)


def read_menu(options: str | Path | Mapping[str, Any]) -> Menu:
    """Return the checked menu of a file or a mapping."""
    if isinstance(options, str | PathLike):
        return Menu.of(read_document(options), str(options))
    return Menu.of(options)

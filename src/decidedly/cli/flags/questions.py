"""The questions of a command: a file of them, or a few given in place."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from decidedly.cli.flags.groups import Group, option
from decidedly.errors import InputError
from decidedly.running.task_files import read_questions
from decidedly.tasks.ask.question_set import Questions, parse_questions

_PANEL = "Questions"


@dataclass(frozen=True)
class GivenQuestions:
    file: Annotated[
        Path | None, option("--questions", "FILE", "Questions by name, in JSON or YAML.", _PANEL)
    ] = None
    nouls: Annotated[
        list[str] | None, option("--yes-no", "[NAME=]QUESTION", "Repeat it for more.", _PANEL)
    ] = None
    choice: Annotated[
        list[str] | None, option("--choice", "[NAME=]QUESTION", "With its --option list.", _PANEL)
    ] = None
    options: Annotated[
        list[str] | None, option("--option", "NAME[=DESCRIPTION]", "Repeated, or as a,b,c.", _PANEL)
    ] = None
    scale: Annotated[
        list[str] | None, option("--scale", "[NAME=]QUESTION", "With its --level list.", _PANEL)
    ] = None
    levels: Annotated[
        list[str] | None, option("--level", "TEXT", "Lowest first; repeated, or as a,b,c.", _PANEL)
    ] = None

    def read(self) -> Questions | None:
        """None if there are none, as a table's rows may bring their own."""
        questions = dict(read_questions(self.file)) if self.file else {}
        given: list[tuple[str, str, dict[str, Any]]] = [
            (f"yes_no_{number}" if number > 1 else "yes_no", asked, {"type": "noul"})
            for number, asked in enumerate(self.nouls or [], 1)
        ]
        if options := _items("--choice", self.choice, "--option", self.options):
            pairs = [[part.strip() for part in it.partition("=")[::2]] for it in options]
            # A list is checked for a name that is given twice, which a mapping would hide.
            criteria = dict(pairs) if len(dict(pairs)) == len(pairs) else [it[0] for it in pairs]
            given += [
                ("choice", it, {"type": "choice", "criteria": criteria}) for it in self.choice or []
            ]
        if levels := _items("--scale", self.scale, "--level", self.levels):
            given += [
                ("scale", it, {"type": "score", "criteria": levels}) for it in self.scale or []
            ]
        for usual_name, asked, question in given:
            named = re.fullmatch(r"([^\W\d][\w-]+)=(.*)", asked, re.DOTALL)
            name, asked = named.groups() if named else (usual_name, asked)
            if name in questions:
                raise InputError(f"Two questions are named {name!r}; rename one with NAME=.")
            question = question | {"instructions": asked.strip()}
            questions |= parse_questions({name: question}, "The command line")
        return questions or None


QuestionFlags: TypeAlias = Annotated[GivenQuestions, Group(GivenQuestions)]


def _items(
    flag: str, asked: list[str] | None, item_flag: str, items: list[str] | None
) -> list[str]:
    if not asked and not items:
        return []
    listed = [it.strip() for it in items[0].split(",")] if items and len(items) == 1 else items
    if not asked or not listed or len(listed) < 2:
        raise InputError(f"{flag} QUESTION goes with two or more of {item_flag}.")
    if len(asked) > 1:
        raise InputError(f"Give {flag} once; for more such questions use --questions FILE.")
    return listed

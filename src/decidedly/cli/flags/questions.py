"""The flags that give a command its questions, in a file or on the command line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from decidedly.cli.flags.groups import Group, option
from decidedly.errors import InputError
from decidedly.running.task_files import read_questions
from decidedly.tasks.ask.question_set import Questions, parse_questions

_PANEL = "Questions"
# A name has two characters or more, so that a question may begin as in "x=3, or not?".
_NAME_AND_QUESTION = re.compile(r"([^\W\d][\w-]+)=(.*)", re.DOTALL)
_DESCRIPTION_SIGN = re.compile(r"(?<=[^<>!=])=(?!=)")


@dataclass(frozen=True)
class GivenQuestions:
    """The values of the question flags, as they were typed."""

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
        """Return the questions, or None if there are none, as a table may bring its own."""
        questions = dict(read_questions(self.file)) if self.file else {}
        for default_name, typed, question in self._typed_questions():
            named = _NAME_AND_QUESTION.fullmatch(typed)
            name, instructions = named.groups() if named else (default_name, typed)
            if name in questions:
                raise InputError(f"Two questions are named {name!r}; rename one with NAME=.")
            document = {name: question | {"instructions": instructions.strip()}}
            questions |= parse_questions(document, "The command line")
        return questions or None

    def _typed_questions(self) -> Iterator[tuple[str, str, dict[str, Any]]]:
        """Yield each question's default name, its flag's value, and its type and criteria."""
        for number, typed in enumerate(self.nouls or [], 1):
            yield "yes_no" if number == 1 else f"yes_no_{number}", typed, {"type": "noul"}
        if self.choice or self.options:
            typed, options = _with_criteria("--choice", self.choice, "--option", self.options)
            yield "choice", typed, {"type": "choice", "criteria": _described(options)}
        if self.scale or self.levels:
            typed, levels = _with_criteria("--scale", self.scale, "--level", self.levels)
            yield "scale", typed, {"type": "score", "criteria": levels}


QuestionFlags: TypeAlias = Annotated[GivenQuestions, Group(GivenQuestions)]


def _with_criteria(
    flag: str, questions: list[str] | None, criteria_flag: str, criteria: list[str] | None
) -> tuple[str, list[str]]:
    """Return a flag's one question with its options or levels, which one value may list."""
    if criteria and len(criteria) == 1:
        criteria = [criterion.strip() for criterion in criteria[0].split(",")]
    if not questions or not criteria or len(criteria) < 2:
        raise InputError(f"{flag} QUESTION goes with two or more of {criteria_flag}.")
    if len(questions) > 1:
        raise InputError(f"Give {flag} once; for more such questions use --questions FILE.")
    return questions[0], criteria


def _described(options: list[str]) -> dict[str, str] | list[str]:
    """Split each NAME=DESCRIPTION. If a name repeats, return the names, for parsing to refuse."""
    names, descriptions = [], {}
    for typed in options:
        name, description = _name_and_description(typed)
        names.append(name)
        descriptions[name] = description
    return descriptions if len(descriptions) == len(names) else names


def _name_and_description(typed: str) -> tuple[str, str]:
    """Split an option at its first `=`, unless that is part of a comparison such as `<=100`."""
    name, *description = _DESCRIPTION_SIGN.split(typed, maxsplit=1)
    return name.strip(), "".join(description).strip()

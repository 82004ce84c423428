"""Cases: what a user says, and which values would grant it."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError

from decidedly.checks import check_text, quoted, spelling_checked
from decidedly.errors import InputError, Setting, first_problem
from decidedly.evals.records import FILES, Record, check_case_count
from decidedly.files.documents import read_document
from decidedly.names import Name, Names
from decidedly.running.resuming import fingerprint
from decidedly.running.task_files import read_menu
from decidedly.tasks.choose.decision import MAX_INTENT_CHARS
from decidedly.tasks.choose.menu import Menu

BUNDLED_CASES = Path(__file__).with_name("reading-cases.yaml")
BUNDLED_MENU = Path(__file__).with_name("reading-menu.yaml")


class Case(BaseModel, frozen=True):
    id: Name
    group: Annotated[Name | None, BeforeValidator(lambda it: None if it == "" else it)] = None
    intent: str = ""  # a record keeps its cases without
    expect: dict[Name, Names]

    _spelling = spelling_checked("id", "group", "intent", "expect")


@dataclass(frozen=True)
class ChoiceCases:
    """Cases, and the menu that they are about."""

    cases: Sequence[Case]
    menu: Menu
    files: tuple[Path | None, Path | None] = (None, None)  # as given to `read`

    @classmethod
    def of(cls, cases: Sequence[Case], menu: Menu) -> "ChoiceCases":
        return cls(
            [it.model_copy(update={"expect": menu.respelled(it.expect)}) for it in cases], menu
        )

    @classmethod
    def read(cls, cases: Path | None, options: Path | None) -> "ChoiceCases":
        if cases is not None and options is None:
            raise InputError(
                Setting("cases"),
                " needs ",
                Setting("options"),
                ", the menu that the cases are about.",
            )
        path = cases or BUNDLED_CASES
        exam = cls.of(
            _parse_cases(read_document(path), str(path)), read_menu(options or BUNDLED_MENU)
        )
        for number, case in enumerate(exam.cases, 1):
            check_text(case.intent, f"intent of case {number} in {path}", MAX_INTENT_CHARS)
        return replace(exam, files=(cases, options))

    @classmethod
    def for_record(
        cls, record: Record[Any], cases: Path | None, options: Path | None
    ) -> "ChoiceCases":
        """The files if any are named, and otherwise what the record was made with."""
        if cases or options:
            return cls.read(cases, options)
        stored = record.settings
        if not isinstance(stored.get("options"), dict):
            raise InputError(
                f"{record.source} holds no cases; name them with ",
                Setting("cases"),
                " and ",
                Setting("options"),
                ".",
            )
        return cls.of(
            _parse_cases(stored.get("cases"), record.source),
            Menu.of({"fields": stored["options"]}, record.source),
        )

    @classmethod
    def behind(cls, record: Record[Any]) -> "ChoiceCases | None":
        """The files that a record was made from, if they are still there and worded as then."""
        names = record.settings.get(FILES, [None, None])
        with suppress(OSError, TypeError, ValueError):
            cases, options = (name and Path(record.source).parent / name for name in names)
            if all(path.is_file() for path in (cases, options) if path):
                exam = cls.read(cases, options)
                return exam if exam.wording == record.settings.get("wording") else None
        return None

    @property
    def wording(self) -> str:
        return fingerprint([self.menu.model_dump(), [case.intent for case in self.cases]])

    def settings(self, record: Path | None) -> dict[str, Any]:
        """Enough for a record to be scored on its own, and no intent, only where to find them."""
        folder = record.parent if record else None
        return {
            FILES: [path and _seen_from(folder, path) for path in self.files],
            "options": self.menu.offered(),
            "cases": [
                case.model_dump(mode="json", exclude={"intent"}, exclude_none=True)
                for case in self.cases
            ],
            "wording": self.wording,
        }

    def only(self, ids: set[str]) -> "ChoiceCases":
        return ChoiceCases([case for case in self.cases if case.id in ids], self.menu)

    def warnings(self) -> Iterator[str]:
        """What is probably a slip, though the rules can score it."""
        yield from self.unoffered()
        for group, size in Counter(case.group for case in self.cases if case.group).items():
            if size != 2:
                name = quoted(group)
                yield f"Group {name} is not a pair (it has {size}); contrast leaves it out."

    def unoffered(self) -> Iterator[str]:
        for case in self.cases:
            expects = f"Case {quoted(case.id)} expects"
            for field, accepted in case.expect.items():
                if field not in self.menu.fields:
                    yield f"{expects} {quoted(field)}, which is not a field of the menu."
                    continue
                for name in accepted:
                    if name not in self.menu.fields[field].options:
                        yield f"{expects} {field} {quoted(name)}, which is not offered."


def _seen_from(folder: Path | None, path: Path) -> str | None:
    with suppress(ValueError):  # on Windows, no way leads to another drive
        return Path(os.path.relpath(path, folder)).as_posix()
    return None


def _parse_cases(document: object, source: str) -> list[Case]:
    if not isinstance(document, list):
        raise InputError(f"{source}: expected a list of cases, each with id, intent and expect.")
    check_case_count(len(document), source, "cases")
    cases = []
    places: dict[str, int] = {}
    for number, given in enumerate(document, 1):
        try:
            case = Case.model_validate(given)
        except ValidationError as error:
            raise InputError(f"{source}, case {number}: {first_problem(error)}.") from error
        if (first := places.setdefault(case.id, number)) != number:
            raise InputError(
                f"{source}, case {number}: duplicate id {quoted(case.id)}, "
                f"which case {first} has too."
            )
        cases.append(case)
    return cases

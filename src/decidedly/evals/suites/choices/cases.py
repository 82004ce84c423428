"""Reads the cases of choices: what a user says, and which values of a menu would grant it."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError

from decidedly.checks import check_text, quoted, spelling_checked
from decidedly.errors import InputError, Setting, first_problem
from decidedly.evals.records import FILES_SETTING, Record, check_case_count
from decidedly.files.documents import read_document
from decidedly.names import Name, Names
from decidedly.running.resuming import fingerprint
from decidedly.running.task_files import read_menu
from decidedly.tasks.choose.decision import MAX_INTENT_CHARS
from decidedly.tasks.choose.menu import Menu

BUNDLED_CASES = Path(__file__).with_name("reading-cases.yaml")
BUNDLED_MENU = Path(__file__).with_name("reading-menu.yaml")


def _none_if_empty(group: object) -> object:
    return None if group == "" else group


class ChoiceCase(BaseModel, frozen=True):
    """An intent, and the values that are accepted for each field that it asks for.

    Two cases with the same `group` are a pair of opposite wishes.
    """

    id: Name
    group: Annotated[Name | None, BeforeValidator(_none_if_empty)] = None
    intent: str = ""  # a record stores its cases without their intents
    expect: dict[Name, Names]

    _spelling = spelling_checked("id", "group", "intent", "expect")


@dataclass(frozen=True)
class ChoiceCases:
    """Cases, and the menu that they are about."""

    cases: Sequence[ChoiceCase]
    menu: Menu
    # The files that they were read from. None stands for the bundled file.
    cases_file: Path | None = None
    menu_file: Path | None = None

    @classmethod
    def of(cls, cases: Sequence[ChoiceCase], menu: Menu) -> "ChoiceCases":
        """Join cases to a menu, with what they expect spelled as the menu spells it."""
        respelled = [
            case.model_copy(update={"expect": menu.respelled(case.expect)}) for case in cases
        ]
        return cls(respelled, menu)

    @classmethod
    def read(cls, cases: Path | None, options: Path | None) -> "ChoiceCases":
        """Read a file of cases and an options file. The bundled ones are the defaults."""
        if cases is not None and options is None:
            raise InputError(
                Setting("cases"),
                " needs ",
                Setting("options"),
                ", the menu that the cases are about.",
            )
        path = cases or BUNDLED_CASES
        parsed = _parse_cases(read_document(path), str(path))
        case_set = cls.of(parsed, read_menu(options or BUNDLED_MENU))
        for number, case in enumerate(case_set.cases, 1):
            check_text(case.intent, f"intent of case {number} in {path}", MAX_INTENT_CHARS)
        return replace(case_set, cases_file=cases, menu_file=options)

    @classmethod
    def for_record(
        cls, record: Record[Any], cases: Path | None, options: Path | None
    ) -> "ChoiceCases":
        """Return what to score a record against: the files if any are named, or else its own."""
        if cases or options:
            return cls.read(cases, options)
        settings = record.settings
        if not isinstance(settings.get("options"), dict):
            raise InputError(
                f"{record.source} holds no cases; name them with ",
                Setting("cases"),
                " and ",
                Setting("options"),
                ".",
            )
        return cls.of(
            _parse_cases(settings.get("cases"), record.source),
            Menu.of({"fields": settings["options"]}, record.source),
        )

    @classmethod
    def from_files_of(cls, record: Record[Any]) -> "ChoiceCases | None":
        """Read the files that a record was made from, if they are still there and unchanged."""
        folder = Path(record.source).parent
        names = record.settings.get(FILES_SETTING, [None, None])
        try:
            cases, options = (folder / name if name else None for name in names)
            if any(path and not path.is_file() for path in (cases, options)):
                return None
            case_set = cls.read(cases, options)
        except (OSError, TypeError, ValueError):  # the setting or the files may hold anything
            return None
        if case_set.wording_fingerprint != record.settings.get("wording"):
            return None
        return case_set

    @property
    def wording_fingerprint(self) -> str:
        """A fingerprint of all that a model is shown: the menu and the intents."""
        return fingerprint([self.menu.model_dump(), [case.intent for case in self.cases]])

    def record_settings(self, record_file: Path | None) -> dict[str, Any]:
        """Return what a record needs in order to be scored on its own.

        Intents may be private, so the record says only where to find them.
        """
        folder = record_file.parent if record_file else None
        return {
            FILES_SETTING: [
                _relative_name(self.cases_file, folder),
                _relative_name(self.menu_file, folder),
            ],
            "options": self.menu.offered(),
            "cases": [
                case.model_dump(mode="json", exclude={"intent"}, exclude_none=True)
                for case in self.cases
            ],
            "wording": self.wording_fingerprint,
        }

    def only(self, ids: Set[str]) -> "ChoiceCases":
        """Return the cases that have one of these ids."""
        return ChoiceCases([case for case in self.cases if case.id in ids], self.menu)

    def warnings(self) -> Iterator[str]:
        """Yield a warning for each thing that is probably a mistake, though it can be scored."""
        yield from self.unoffered()
        for group, size in Counter(case.group for case in self.cases if case.group).items():
            if size != 2:
                name = quoted(group)
                yield f"Group {name} is not a pair (it has {size}); contrast leaves it out."

    def unoffered(self) -> Iterator[str]:
        """Yield a warning for each expected field or value that the menu does not offer."""
        for case in self.cases:
            expects = f"Case {quoted(case.id)} expects"
            for field, accepted in case.expect.items():
                if field not in self.menu.fields:
                    yield f"{expects} {quoted(field)}, which is not a field of the menu."
                    continue
                for name in accepted:
                    if name not in self.menu.fields[field].options:
                        yield f"{expects} {field} {quoted(name)}, which is not offered."


def _relative_name(path: Path | None, folder: Path | None) -> str | None:
    """Return the way from a folder to a file, or None if there is no file or no such way."""
    if path is None:
        return None
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on Windows, the two are on different drives
        return None


def _parse_cases(document: object, source: str) -> list[ChoiceCase]:
    if not isinstance(document, list):
        raise InputError(f"{source}: expected a list of cases, each with id, intent and expect.")
    check_case_count(len(document), source, "cases")
    cases = []
    number_by_id: dict[str, int] = {}
    for number, given in enumerate(document, 1):
        try:
            case = ChoiceCase.model_validate(given)
        except ValidationError as error:
            raise InputError(f"{source}, case {number}: {first_problem(error)}.") from error
        if case.id in number_by_id:
            raise InputError(
                f"{source}, case {number}: duplicate id {quoted(case.id)}, "
                f"which case {number_by_id[case.id]} has too."
            )
        number_by_id[case.id] = number
        cases.append(case)
    return cases

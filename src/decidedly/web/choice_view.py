"""A choice as the page shows it: every option's probability, and a passage dressed to match."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from decidedly.evals.contrast import ENHANCED_RATIO, contrast_ratio
from decidedly.evals.suites.choices.cases import BUNDLED_MENU
from decidedly.files.documents import parse_document
from decidedly.files.text import decode_text
from decidedly.names import name_of
from decidedly.running.runner import Runner
from decidedly.running.task_files import read_menu
from decidedly.tasks.choose.constraints import check_satisfiable
from decidedly.tasks.choose.decision import choice_request, settle
from decidedly.tasks.choose.menu import Menu
from decidedly.tasks.task import send
from decidedly.web.bodies import OptionsFile

# What the reading menu's values look like.
_INK_AND_GROUND = {
    "light": ("#16181D", "#FFFFFF"),
    "dark": ("#F2F2F0", "#0B0C0F"),
    "sepia": ("#4A3421", "#F3E7CF"),
    "forest": ("#DDEFD5", "#16301F"),
    "ocean": ("#DBEEFA", "#0E2C47"),
}
_SIZE_PX = {"tiny": 13, "normal": 18, "big": 25, "giant": 34}


@cache
def reading_menu() -> Menu:
    return read_menu(BUNDLED_MENU)


def uploaded_menu(file: OptionsFile) -> Menu:
    text = decode_text(file.text.encode(errors="replace"), file.name)
    menu = Menu.of(parse_document(text, file.name), file.name)
    check_satisfiable(menu)
    return menu


def outline(menu: Menu) -> list[dict[str, Any]]:
    """The fields before anything is chosen. Lists, as a browser would reorder numeric keys."""
    return [
        {"name": field, "options": [{"text": name} for name in setting.options]}
        for field, setting in menu.fields.items()
    ]


async def choose(intent: str, menu: Menu, runner: Runner) -> dict[str, Any]:
    response, spent = await runner.run(send(choice_request(intent, menu)))
    decision = {field: name_of(each.value) for field, each in settle(response, menu).items()}
    fields = [
        {
            "name": field,
            "chosen": chosen,
            "options": [{"text": t, "probability": p} for t, p in response.choice(field).ranked()],
        }
        for field, chosen in decision.items()
    ]
    look = look_of(decision) if menu is reading_menu() else None
    return {"fields": fields, "look": look, "spent": spent.model_dump()}


def look_of(decision: Mapping[str, str]) -> dict[str, Any]:
    ink, ground = _INK_AND_GROUND[decision["theme"]]
    ratio = contrast_ratio(ink, ground)
    return {
        "ink": ink,
        "ground": ground,
        "contrast": ratio,
        "enhanced": ratio >= ENHANCED_RATIO,
        "typeface": decision["typeface"],
        "size_px": _SIZE_PX[decision["textSize"]],
        "words_per_minute": int(decision["wordsPerMinute"]),
    }

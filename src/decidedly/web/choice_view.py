"""Runs `choose` for the page, which shows every option's probability and a styled passage."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from decidedly.evals.contrast import ENHANCED_RATIO, contrast_ratio
from decidedly.evals.suites.choices.cases import BUNDLED_MENU
from decidedly.names import name_of
from decidedly.running.runner import Runner
from decidedly.running.task_files import read_menu
from decidedly.tasks.choose.constraints import check_satisfiable
from decidedly.tasks.choose.decision import choice_request, settle
from decidedly.tasks.choose.menu import Constraint, Menu
from decidedly.tasks.task import send
from decidedly.web.bodies import UploadedDocument

# The colours of the text and of the background, for each theme of the reading menu.
_THEME_COLOURS = {
    "light": ("#16181D", "#FFFFFF"),
    "dark": ("#F2F2F0", "#0B0C0F"),
    "sepia": ("#4A3421", "#F3E7CF"),
    "forest": ("#DDEFD5", "#16301F"),
    "ocean": ("#DBEEFA", "#0E2C47"),
}
_TEXT_SIZES_PX = {"tiny": 13, "normal": 18, "big": 25, "giant": 34}


@cache
def reading_menu() -> Menu:
    """Return the bundled menu, which holds the settings of a reading app."""
    return read_menu(BUNDLED_MENU)


def parse_menu(file: UploadedDocument) -> Menu:
    """Return the menu in an uploaded file, and refuse one whose constraints cannot be met."""
    menu = Menu.of(file.parse(), file.name)
    check_satisfiable(menu)
    return menu


def describe_menu(menu: Menu) -> list[dict[str, Any]]:
    """Return a menu's fields and options, as lists, since JavaScript reorders numeric keys."""
    return [
        {"name": name, "options": [{"text": option} for option in field.options]}
        for name, field in menu.fields.items()
    ]


async def choose(intent: str, menu: Menu, runner: Runner) -> dict[str, Any]:
    """Set a menu from an intent, and return each field's value with all its probabilities."""
    response, spent = await runner.run(send(choice_request(intent, menu)))
    decision = {name: name_of(chosen.value) for name, chosen in settle(response, menu).items()}
    fields = [
        _describe_field(name, response.choice(name).ranked(), decision, menu)
        for name in menu.fields
    ]
    style = passage_style(decision) if menu is reading_menu() else None
    return {"fields": fields, "passage_style": style, "spent": spent.model_dump()}


def _describe_field(
    name: str, ranked: Sequence[tuple[str, float]], decision: Mapping[str, str], menu: Menu
) -> dict[str, Any]:
    """Describe a field's options, and the constraint that ruled out its favourite, if one did."""
    # A constraint can force a value that was left off the model's shortlist.
    probabilities = dict(ranked)
    probabilities.setdefault(decision[name], 0.0)
    options = [{"text": text, "probability": share} for text, share in probabilities.items()]
    with_favourite = {**decision, name: ranked[0][0]}
    broken = (rule for rule in menu.constraints if not rule.allows(with_favourite))
    rule = next(map(_in_words, broken), None)
    return {"name": name, "chosen": decision[name], "options": options, "rule": rule}


def _in_words(constraint: Constraint) -> str:
    def clause(allowed: Mapping[str, Sequence[str]]) -> str:
        return " and ".join(f"{field} is {' or '.join(names)}" for field, names in allowed.items())

    return f"if {clause(constraint.when)}, then {clause(constraint.then)}"


def passage_style(decision: Mapping[str, str]) -> dict[str, Any]:
    """Return how the sample passage looks under a decision on the reading menu."""
    colour, background = _THEME_COLOURS[decision["theme"]]
    ratio = contrast_ratio(colour, background)
    return {
        "colour": colour,
        "background": background,
        "contrast": ratio,
        "enhanced": ratio >= ENHANCED_RATIO,
        "typeface": decision["typeface"],
        "size_px": _TEXT_SIZES_PX[decision["textSize"]],
        "words_per_minute": int(decision["wordsPerMinute"]),
    }

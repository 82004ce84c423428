"""How legible a palette's inks are on its grounds, by the contrast ratio of WCAG 2."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from decidedly.checks import check_spelling, quoted
from decidedly.errors import InputError, first_problem
from decidedly.files.documents import read_document
from decidedly.names import Name

MAX_COLOURS = 256
ENHANCED_RATIO = 7.0  # WCAG's level AAA for body text

_LUMINANCE_OF = (0.2126, 0.7152, 0.0722)  # red, green and blue


def _colour(given: object) -> str:
    """A colour as #RRGGBB."""
    text = str(given).strip() if isinstance(given, str | int) else ""
    match = re.fullmatch(r"#?([0-9a-f]{3}|[0-9a-f]{6})", text, re.IGNORECASE)
    if not match:
        raise ValueError(
            f'{quoted(given)} is not a colour such as "#F4EEE4" (YAML needs the quotes)'
        )
    digits = match[1] if len(match[1]) == 6 else "".join(2 * digit for digit in match[1])
    return f"#{digits.upper()}"


def _by_name(colours: object) -> object:
    return {_colour(each): each for each in colours} if isinstance(colours, list) else colours


Colours: TypeAlias = Annotated[
    dict[Name, Annotated[str, BeforeValidator(_colour)]],
    Field(min_length=1, max_length=MAX_COLOURS),
    BeforeValidator(_by_name),
]


class Palette(BaseModel, frozen=True, extra="forbid"):
    version: Literal[1] = 1
    inks: Colours
    grounds: Colours

    @model_validator(mode="before")
    @classmethod
    def _from_themes(cls, given: Any) -> Any:
        """A palette may also be written theme by theme, as {name: {ink, ground}}."""
        themes = given if isinstance(given, dict) else {}
        for theme in themes.values() if "inks" not in themes else ():
            check_spelling(theme if isinstance(theme, dict) else (), ("ink", "ground"))
        if themes and all(isinstance(each, dict) and "ink" in each for each in themes.values()):
            return {
                f"{part}s": {name: theme.get(part) for name, theme in themes.items()}
                for part in ("ink", "ground")
            }
        check_spelling(themes, ("version", "inks", "grounds"))
        return given

    def ratios(self) -> dict[tuple[str, str], float]:
        return {
            (ink, ground): contrast_ratio(self.inks[ink], self.grounds[ground])
            for ink in self.inks
            for ground in self.grounds
        }


def read_palette(path: Path) -> Palette:
    try:
        return Palette.model_validate(read_document(path))
    except ValidationError as error:
        raise InputError(
            f"{path} is not a palette of inks and grounds ({first_problem(error)})."
        ) from error


def contrast_ratio(one: str, other: str) -> float:
    darker, lighter = sorted([_luminance(one), _luminance(other)])
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: str) -> float:
    channels = (byte / 255 for byte in bytes.fromhex(colour[1:]))
    linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return sum(weight * light for weight, light in zip(_LUMINANCE_OF, linear, strict=True))

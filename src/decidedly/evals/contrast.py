"""Measures how legible a palette's inks are on its grounds, by the contrast ratio of WCAG 2."""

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
HIGHEST_RATIO = 21  # black on white

_LUMINANCE_WEIGHTS = (0.2126, 0.7152, 0.0722)  # of red, green and blue
_FLARE = 0.05  # the ambient light that WCAG adds to both colours


def _parse_colour(given: object) -> str:
    """Return a colour of three or six hexadecimal digits as #RRGGBB."""
    text = str(given).strip() if isinstance(given, str | int) else ""
    match = re.fullmatch(r"#?([0-9a-f]{3}|[0-9a-f]{6})", text, re.IGNORECASE)
    if not match:
        raise ValueError(
            f'{quoted(given)} is not a colour such as "#F4EEE4" (YAML needs the quotes)'
        )
    digits = match[1].upper()
    if len(digits) == 3:
        digits = "".join(digit + digit for digit in digits)
    return f"#{digits}"


def _name_listed_colours(colours: object) -> object:
    """Name each colour of a plain list by its own value."""
    if isinstance(colours, list):
        return {_parse_colour(colour): colour for colour in colours}
    return colours


Colours: TypeAlias = Annotated[
    dict[Name, Annotated[str, BeforeValidator(_parse_colour)]],
    Field(min_length=1, max_length=MAX_COLOURS),
    BeforeValidator(_name_listed_colours),
]


class Palette(BaseModel, frozen=True, extra="forbid"):
    """The colours of text (inks) and of backgrounds (grounds), each by its name."""

    version: Literal[1] = 1
    inks: Colours
    grounds: Colours

    @model_validator(mode="before")
    @classmethod
    def _from_themes(cls, given: Any) -> Any:
        """Accept a palette that is written theme by theme, as {name: {ink, ground}}."""
        if not isinstance(given, dict):
            return given
        themes = {name: theme for name, theme in given.items() if isinstance(theme, dict)}
        if "inks" not in given:
            for theme in themes.values():
                check_spelling(theme, ("ink", "ground"))
        if themes and themes == given and all("ink" in theme for theme in themes.values()):
            return {
                "inks": {name: theme["ink"] for name, theme in themes.items()},
                "grounds": {name: theme.get("ground") for name, theme in themes.items()},
            }
        check_spelling(given, ("version", "inks", "grounds"))
        return given

    def ratios(self) -> dict[tuple[str, str], float]:
        """Return the contrast ratio of every ink on every ground, by their names."""
        return {
            (ink, ground): contrast_ratio(self.inks[ink], self.grounds[ground])
            for ink in self.inks
            for ground in self.grounds
        }


def read_palette(path: Path) -> Palette:
    """Read a palette from a JSON or YAML file."""
    try:
        return Palette.model_validate(read_document(path))
    except ValidationError as error:
        raise InputError(
            f"{path} is not a palette of inks and grounds ({first_problem(error)})."
        ) from error


def contrast_ratio(one: str, other: str) -> float:
    """Return the contrast ratio, from 1 to 21, of two colours that are written as #RRGGBB."""
    darker, lighter = sorted([_luminance(one), _luminance(other)])
    return (lighter + _FLARE) / (darker + _FLARE)


def _luminance(colour: str) -> float:
    channels = [_linear(byte / 255) for byte in bytes.fromhex(colour[1:])]
    return sum(weight * light for weight, light in zip(_LUMINANCE_WEIGHTS, channels, strict=True))


def _linear(channel: float) -> float:
    """Undo the gamma curve of sRGB. The constants are the standard's."""
    if channel <= 0.04045:
        return channel / 12.92
    return float(((channel + 0.055) / 1.055) ** 2.4)

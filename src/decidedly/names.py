"""Names as users write them in files: text, or a number or boolean that stands for its text."""

import json
import math
import unicodedata
from collections.abc import Iterable
from typing import Annotated, TypeAlias

from pydantic import BeforeValidator, PlainValidator

Scalar: TypeAlias = str | bool | int | float


def name_of(value: Scalar) -> str:
    """Return a value as the model sees it. 100.0 and 100 are one number, and have one name."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(value)


def in_nfc(name: str) -> str:
    """Return a name with composed accents. Editors save "é" either as one character or as two."""
    return unicodedata.normalize("NFC", name)


def repeated_name(names: Iterable[str]) -> str | None:
    """Return the first name that is given twice, however its accents were saved, or None."""
    seen = set()
    for name in map(in_nfc, names):
        if name in seen:
            return name
        seen.add(name)
    return None


def _checked_scalar(value: object) -> Scalar:
    if not isinstance(value, Scalar) or not name_of(value).strip():
        raise ValueError("a value must be text or a number, and not blank")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{value} cannot be a value")
    name_of(value).encode()  # a lone surrogate could not be sent; the error is a ValueError
    return value


def _as_list(names: object) -> object:
    """Let one name stand for a list of one."""
    return names if isinstance(names, list | tuple) else [names]


Value: TypeAlias = Annotated[Scalar, PlainValidator(_checked_scalar)]
Name: TypeAlias = Annotated[str, BeforeValidator(lambda value: name_of(_checked_scalar(value)))]
Names: TypeAlias = Annotated[tuple[Name, ...], BeforeValidator(_as_list)]

"""Names as users write them in files: text, or a number or boolean that stands for its text."""

import json
import math
from typing import Annotated, TypeAlias

from pydantic import BeforeValidator, PlainValidator

Scalar: TypeAlias = str | bool | int | float


def name_of(value: Scalar) -> str:
    """A value as the model sees it. 100.0 and 100 are one number."""
    if isinstance(value, str):
        return value
    return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value)


def _scalar(value: object) -> Scalar:
    if not isinstance(value, Scalar) or not name_of(value).strip():
        raise ValueError("a value must be text or a number, and not blank")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{value} cannot be a value")
    name_of(value).encode()  # a lone surrogate could not be sent; the error is a ValueError
    return value


Value: TypeAlias = Annotated[Scalar, PlainValidator(_scalar)]
Name: TypeAlias = Annotated[str, BeforeValidator(lambda value: name_of(_scalar(value)))]
# One name may stand for a list of one.
Names: TypeAlias = Annotated[
    tuple[Name, ...],
    BeforeValidator(lambda names: names if isinstance(names, list | tuple) else [names]),
]

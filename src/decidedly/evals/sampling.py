"""A repeatable sample of cases."""

import random
from collections.abc import Mapping
from typing import TypeVar

from decidedly.errors import InputError, Setting

T = TypeVar("T")


def seeded_sample(cases: Mapping[str, T], limit: int | None, seed: int) -> dict[str, T]:
    """At most `limit` cases, in their own order. A larger sample holds every smaller one."""
    if limit is not None and limit < 1:
        raise InputError(Setting("limit"), f" must be at least 1, not {limit}.")
    drawn = set(random.Random(seed).sample(list(cases), len(cases))[:limit])
    return {id_: case for id_, case in cases.items() if id_ in drawn}

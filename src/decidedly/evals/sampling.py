"""Draws a repeatable sample of cases."""

import random
from collections.abc import Mapping
from typing import TypeVar

from decidedly.errors import InputError, Setting

T = TypeVar("T")


def seeded_sample(cases: Mapping[str, T], limit: int | None, seed: int) -> dict[str, T]:
    """Return at most `limit` of the cases, in their own order.

    With the same seed, a larger sample holds every smaller one.
    """
    if limit is not None and limit < 1:
        raise InputError(Setting("limit"), f" must be at least 1, not {limit}.")
    shuffled = random.Random(seed).sample(list(cases), len(cases))
    drawn = set(shuffled[:limit])
    return {case_id: case for case_id, case in cases.items() if case_id in drawn}

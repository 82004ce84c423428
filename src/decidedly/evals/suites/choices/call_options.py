"""The options that say which calls a run of choices makes, and how it calls a route."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from decidedly.checks import quoted
from decidedly.errors import InputError, Setting
from decidedly.evals.records import MAX_CASES
from decidedly.evals.suites.choices.cases import ChoiceCases
from decidedly.evals.suites.choices.rows import ChoiceRow
from decidedly.models.back_ends import DEFAULT_MAX_CALLS
from decidedly.models.resolving import ResolvedModel


@dataclass(frozen=True)
class CallOptions:
    """Which calls a run makes and, for an application's route, how it makes and reads them."""

    repeat: int = 1
    max_calls: int | None = None
    batch: int | None = None  # make only this lot of `max_calls` calls, counting from 1
    headers: Mapping[str, str] = field(default_factory=dict)
    paths: Mapping[str, str] = field(default_factory=dict)  # where each field is in a reply

    def check(self, case_set: ChoiceCases, model: ResolvedModel) -> None:
        """Refuse options that are out of range, or that do not suit the cases or the model."""
        counts = {"repeat": self.repeat, "max_calls": self.max_calls, "batch": self.batch}
        for name, count in counts.items():
            if count is not None and count < 1:
                raise InputError(Setting(name), f" must be at least 1, not {count}.")
        if self.repeat * len(case_set.cases) > MAX_CASES:
            raise InputError(
                Setting("repeat", str(self.repeat)),
                f" would pass the limit of {MAX_CASES:,} calls.",
            )
        if (self.headers or self.paths) and model.back_end.role != "route":
            raise InputError(
                Setting("header"),
                " and ",
                Setting("map"),
                " go with ",
                Setting("model", "route:URL"),
                ".",
            )
        for name in self.paths:
            if name not in case_set.menu.fields:
                raise InputError(
                    Setting("map"), f" names {quoted(name)}, which is not a field of the menu."
                )

    def select_batch(self, planned: list[ChoiceRow]) -> list[ChoiceRow]:
        """Return the planned rows of the chosen batch, or all of them if none was chosen."""
        if self.batch is None:
            return planned
        size = self.max_calls or DEFAULT_MAX_CALLS
        last = math.ceil(len(planned) / size)
        if self.batch > last:
            raise InputError(
                "There is no ", Setting("batch", str(self.batch)), f"; the last is {last}."
            )
        return planned[(self.batch - 1) * size : self.batch * size]

    def check_call_count(self, needed: int, model: ResolvedModel) -> None:
        """Refuse a run that needs more calls than the user, or the kind of model, allows."""
        most = self.max_calls
        if most is None and model.back_end.bounded:
            most = DEFAULT_MAX_CALLS
        if most is not None and needed > most:
            raise InputError(
                f"This run needs {needed} calls and ",
                Setting("max_calls"),
                f" is {most}, so nothing was sent. Raise it, or take {most} at a time with ",
                Setting("batch", "1"),
                ", ",
                Setting("batch", "2"),
                " and so on.",
            )

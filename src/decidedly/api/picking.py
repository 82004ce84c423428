"""Picking values out of a text, from Python."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from decidedly.compose import pick as recipe
from decidedly.compose.pick import Picked
from decidedly.errors import InputError
from decidedly.models.deciders import open_decider
from decidedly.models.interfaces import Decider
from decidedly.models.spec import Model, as_model
from decidedly.runs.blocking import blocking
from decidedly.runs.composing import check_text
from decidedly.runs.driver import Budget, Driver
from decidedly.runs.events import Spending

MAX_TEXT_CHARS = 20_000
MAX_FIELDS = 50
MAX_FIELD_CHARS = 500


class Picks(Spending, frozen=True):
    """Each field's value, and what it took to find them."""

    fields: dict[str, Picked]


@dataclass(frozen=True)
class PickJob:
    """What to pick. Making one checks it, so that bad input fails before any model loads."""

    text: str
    meanings: Mapping[str, str]

    @classmethod
    def of(cls, text: str, fields: Iterable[str] | Mapping[str, str | None]) -> "PickJob":
        check_text(text, "text", MAX_TEXT_CHARS)
        if not isinstance(fields, Mapping):
            fields = dict.fromkeys([fields] if isinstance(fields, str) else fields)
        if not 1 <= len(fields) <= MAX_FIELDS:
            raise InputError(
                f"Name from 1 to {MAX_FIELDS} fields (--field NAME), not {len(fields)}."
            )
        for name, meaning in fields.items():
            check_text(name, "field name", MAX_FIELD_CHARS)
            check_text(name + (meaning or ""), f"description of {name!r}", MAX_FIELD_CHARS)
        return cls(text, {name: (meaning or "").strip() for name, meaning in fields.items()})

    async def run(self, decider: Decider, model: Model, budget: Budget | None = None) -> Picks:
        driver = Driver(decider, budget, usd_per_million_tokens=model.usd_per_million_tokens)
        fields = await driver.run(recipe.pick(self.text, self.meanings))
        return Picks(fields=fields, **vars(driver.spent))


async def pick_async(
    text: str,
    fields: Iterable[str] | Mapping[str, str | None],
    *,
    model: str | Model | None = None,
    budget: Budget | None = None,
) -> Picks:
    """Find each field's value in `text`. `fields` holds names, or names with descriptions."""
    job, chosen = PickJob.of(text, fields), as_model(model).or_default("large").for_any_question()
    async with open_decider(chosen) as decider:
        return await job.run(decider, chosen, budget)


pick = blocking(pick_async)

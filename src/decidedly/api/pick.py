"""Picks values out of one text or many, from Python."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from decidedly.models.model import Model
from decidedly.models.resolving import resolve
from decidedly.running.blocking import blocking
from decidedly.running.budget import Budget
from decidedly.running.progress_bars import progress_bars
from decidedly.running.results import Picks
from decidedly.running.row_map import check_concurrency
from decidedly.running.runner import Runner
from decidedly.running.single import run_pick
from decidedly.tables.cases import TextColumns
from decidedly.tables.in_memory import fill_in_memory, table_of
from decidedly.tables.pick_job import pick_job
from decidedly.tasks.pick.job import FieldsLike, PickJob, PickSpec


async def pick_async(
    text: str,
    fields: FieldsLike,
    *,
    model: str | Model | None = None,
    budget: Budget | None = None,
    locale: str | None = None,
    today: date | str | None = None,
    share_spans: bool = False,
) -> Picks:
    """Find each field's value in `text`.

    `fields` holds names, or names with descriptions. For typed values it is a Pydantic class or a
    JSON Schema, and `locale` and `today` settle numbers and dates that could be read in two ways.
    """
    job = PickJob(text, PickSpec.of(fields).with_settings(locale, today, share_spans=share_spans))
    with progress_bars() as progress:
        async with Runner.open(resolve(model), budget, progress) as runner:
            return await run_pick(job, runner)


async def pick_many_async(
    rows: Iterable[Any],
    fields: FieldsLike,
    *,
    text_column: str | Sequence[str] = (),
    model: str | Model | None = None,
    budget: Budget | None = None,
    concurrency: int | None = None,
    locale: str | None = None,
    today: date | str | None = None,
    share_spans: bool = False,
    truncate: bool = False,
    fresh: bool = False,
) -> Any:
    """Return each row with the columns that `decidedly pick --input` adds.

    Those are `NAME_answer`, `NAME_probability`, `NAME_text` and `NAME_reason` for each field. With
    a class for `fields`, `decidedly_reason` says why it refused a row's values as a whole.

    Strings or mappings give a list of dicts. A DataFrame or a Series, of pandas or Polars, gives a
    new DataFrame of the same library, with the same index.

    With `truncate`, the start and the end of a text that is too long are read, and the column
    `decidedly_truncated` says so. Without it, such a row gets an error.

    Picks are stored as they come, so a call that is repeated asks only what is left. With `fresh`,
    every row is asked anew. One budget covers all rows. If the run stops early, it warns and still
    returns every row; those without picks give the reason in `decidedly_error`.
    """
    check_concurrency(concurrency)
    spec = PickSpec.of(fields).with_settings(locale, today, share_spans=share_spans)
    table = table_of(rows)
    texts = TextColumns(table, [text_column] if isinstance(text_column, str) else text_column)
    job = pick_job(texts, spec)
    return await fill_in_memory(
        table, job, resolve(model), budget, concurrency, fresh=fresh, truncate=truncate
    )


pick = blocking(pick_async)
pick_many = blocking(pick_many_async)

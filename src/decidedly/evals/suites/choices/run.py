"""Asks a model for a decision on each case, and records it."""

from pathlib import Path

from decidedly.evals.recording import RunOptions, open_record
from decidedly.evals.records import Record
from decidedly.evals.suites.choices.call_options import CallOptions
from decidedly.evals.suites.choices.cases import ChoiceCases
from decidedly.evals.suites.choices.choosers import open_chooser
from decidedly.evals.suites.choices.rows import ChoiceRow
from decidedly.evals.suites.choices.scores import CHOICES
from decidedly.models.resolving import ResolvedModel
from decidedly.running.budget import Budget
from decidedly.running.ledger import Ledger
from decidedly.tasks.choose.constraints import check_satisfiable


async def run_choices(
    case_set: ChoiceCases,
    model: ResolvedModel,
    calls: CallOptions,
    budget: Budget,
    options: RunOptions,
) -> Record[ChoiceRow]:
    """Record a model's decision on each case. Every row is a call, as no cache is used."""
    calls.check(case_set, model)
    check_satisfiable(case_set.menu)
    ledger = Ledger.for_command(budget, [model])
    intents = {case.id: case.intent for case in case_set.cases}
    planned = [
        ChoiceRow(id=case_id, sample=sample)
        for case_id in intents
        for sample in range(calls.repeat)
    ]
    empty = _empty_record(case_set, model, calls, options.output)
    with open_record(CHOICES, empty, [model], options) as record:
        pending = record.pending(calls.select_batch(planned))
        calls.check_call_count(len(pending), model)
        if pending:
            async with open_chooser(
                case_set.menu, model, calls, ledger, options.progress
            ) as chooser:

                async def answer(row: ChoiceRow) -> ChoiceRow:
                    return row.model_copy(update=await chooser(intents[row.id]))

                await record.fill(pending, answer, model, "Choosing")
        return record.finish()


def _empty_record(
    case_set: ChoiceCases, model: ResolvedModel, calls: CallOptions, output: Path | None
) -> Record[ChoiceRow]:
    settings = case_set.record_settings(output) | {"paths": dict(calls.paths)}
    return Record(CHOICES.name, str(model.identity), settings)

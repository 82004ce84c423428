"""Has each model pick the fields of each case, and records the results beside the labels."""

from collections.abc import Mapping, Sequence
from functools import partial

from decidedly.evals.recording import RunOptions, open_record
from decidedly.evals.records import Record
from decidedly.evals.suites.pick.cases import PickCase
from decidedly.evals.suites.pick.rows import LabelledPick, PickRow
from decidedly.evals.suites.pick.scores import PICK
from decidedly.models.resolving import ResolvedModel
from decidedly.running.account import Account
from decidedly.running.budget import Budget
from decidedly.running.ledger import Ledger
from decidedly.running.resuming import fingerprint
from decidedly.running.runner import Runner
from decidedly.tables.pick_job import pick_settings
from decidedly.tasks.pick.job import PickSpec

# A record keeps enough of each text for a reader of its misses. The model is sent all of it.
_RECORDED_CHARS = 2_000


async def run_picks(
    cases: Mapping[str, PickCase],
    spec: PickSpec,
    models: Sequence[ResolvedModel],
    budget: Budget,
    options: RunOptions,
) -> Record[PickRow]:
    """Record every model's picks. The budget covers all of the models together."""
    labelled = [(case_id, case.job.text, case.labels) for case_id, case in cases.items()]
    settings = {"cases": fingerprint(labelled), **pick_settings(spec)}
    empty = Record[PickRow](PICK.name, ", ".join(str(model.identity) for model in models), settings)
    ledger = Ledger.for_command(budget, models)
    with open_record(PICK, empty, models, options) as record:
        for model in models:
            planned = [_planned_row(case_id, case, model) for case_id, case in cases.items()]
            pending = record.pending(planned)
            if not pending:
                continue
            async with Runner.open(model, progress=options.progress) as runner:
                answer = partial(_picked_row, cases, runner.account_in(ledger))
                await record.fill(pending, answer, model, str(model.identity))
        return record.finish()


def _planned_row(case_id: str, case: PickCase, model: ResolvedModel) -> PickRow:
    """Return the row of a case with its text and labels, but no picks yet."""
    fields = {
        field.name: LabelledPick(type=field.kind, label=case.labels[field.name])
        for field in case.job.spec.fields
    }
    text = case.job.text[:_RECORDED_CHARS]
    return PickRow(id=case_id, model=str(model.identity), text=text, fields=fields)


async def _picked_row(cases: Mapping[str, PickCase], account: Account, row: PickRow) -> PickRow:
    form = await account.run(cases[row.id].job.task())
    fields = {}
    for name, picked in form.fields.items():
        found = {"given": picked.value, "span": picked.text, "reason": picked.reason}
        fields[name] = row.fields[name].model_copy(
            update=found | {"probability": picked.probability}
        )
    return row.model_copy(update={"fields": fields, "answered_by": account.answered_by})

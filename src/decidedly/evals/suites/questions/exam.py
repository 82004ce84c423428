"""Puts each case's labelled questions to each model."""

from collections.abc import Mapping, Sequence
from functools import partial

from decidedly.evals.recording import Plan, recording
from decidedly.evals.records import Record
from decidedly.evals.suites.questions.measures import Marked
from decidedly.evals.suites.questions.model_scores import QuestionRow
from decidedly.models.resolving import ResolvedModel
from decidedly.protocol.limits import modelled_tokens
from decidedly.protocol.questions import Request, compact_json
from decidedly.running.account import Account
from decidedly.running.budget import DEFAULT_TABLE_COST_USD, Budget
from decidedly.running.resuming import fingerprint
from decidedly.running.runner import Runner
from decidedly.tables.cases import LabelledCase
from decidedly.tasks.ask.answering import ask

_KEPT_CHARS = 2_000


async def run_questions(
    cases: Mapping[str, LabelledCase], models: Sequence[ResolvedModel], budget: Budget, plan: Plan
) -> Record[QuestionRow]:
    """Each model has the budget for all of its cases."""
    distinct = {id(it): it for case in cases.values() for it in case.questions.values()}
    settings = {
        "cases": fingerprint([(it.id, it.state, it.labels) for it in cases.values()]),
        "questions": fingerprint([it.model_dump() for it in distinct.values()]),
    }
    head = Record[QuestionRow]("questions", ", ".join(str(it.identity) for it in models), settings)
    with recording(head, QuestionRow, plan) as run:
        for model in models:
            if pending := run.pending([_blank(case, model) for case in cases.values()]):
                async with Runner.open(model, budget, plan.progress) as runner:
                    account = runner.account(default_cost=DEFAULT_TABLE_COST_USD)
                    answer = partial(_answered, cases, account)
                    await run.fill(pending, answer, model, str(model.identity))
        return run.finish()


def _blank(case: LabelledCase, model: ResolvedModel) -> QuestionRow:
    text = case.state if isinstance(case.state, str) else compact_json(case.state or "")
    marks = {
        name: Marked(type=case.questions[name].type, label=label)
        for name, label in case.labels.items()
    }
    return QuestionRow(
        id=case.id, model=str(model.identity), text=text[:_KEPT_CHARS], answers=marks
    )


async def _answered(
    cases: Mapping[str, LabelledCase], account: Account, row: QuestionRow
) -> QuestionRow:
    case = cases[row.id]
    answers = await account.run(ask(case.state, case.questions))
    marks = {
        name: row.answers[name].model_copy(
            update={"given": it.outcome, "probabilities": it.probabilities}
        )
        for name, it in answers.items()
    }
    tokens = modelled_tokens(Request(state=case.state or "", questions=dict(case.questions)))
    return row.model_copy(
        update={"answers": marks, "input_tokens": tokens, "answered_by": account.answered_by}
    )

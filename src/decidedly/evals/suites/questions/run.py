"""Asks each model the labelled questions of each case, and records the answers."""

from collections.abc import Mapping, Sequence
from functools import partial

from decidedly.evals.recording import RunOptions, open_record
from decidedly.evals.records import Record
from decidedly.evals.suites.questions.rows import LabelledAnswer, QuestionRow
from decidedly.evals.suites.questions.scores import QUESTIONS
from decidedly.models.resolving import ResolvedModel
from decidedly.protocol.limits import modelled_tokens
from decidedly.protocol.questions import Request, compact_json
from decidedly.running.account import Account
from decidedly.running.budget import Budget
from decidedly.running.ledger import Ledger
from decidedly.running.resuming import fingerprint
from decidedly.running.runner import Runner
from decidedly.tables.cases import LabelledCase
from decidedly.tasks.ask.answering import ask, with_tags_joined
from decidedly.tasks.ask.question_set import YES
from decidedly.tasks.ask.tags import joined, tag_groups, users_names

# A record keeps enough of each text for a reader of its misses. The model is sent all of it.
_RECORDED_CHARS = 2_000


async def run_questions(
    cases: Mapping[str, LabelledCase],
    models: Sequence[ResolvedModel],
    budget: Budget,
    options: RunOptions,
) -> Record[QuestionRow]:
    """Record every model's answers to the cases. The budget covers all of them together."""
    ledger = Ledger.for_command(budget, models)
    with open_record(QUESTIONS, _empty_record(cases, models), models, options) as record:
        for model in models:
            pending = record.pending([_planned_row(case, model) for case in cases.values()])
            if not pending:
                continue
            async with Runner.open(model, progress=options.progress) as runner:
                account = runner.account_in(ledger)
                answer = partial(_answer_row, cases, account)
                await record.fill(pending, answer, model, str(model.identity))
        return record.finish()


def _empty_record(
    cases: Mapping[str, LabelledCase], models: Sequence[ResolvedModel]
) -> Record[QuestionRow]:
    # The rows of a table share their question objects, so each is taken once.
    questions = {
        id(question): question for case in cases.values() for question in case.questions.values()
    }
    settings = {
        "cases": fingerprint([(case.id, case.state, case.labels) for case in cases.values()]),
        "questions": fingerprint([question.model_dump() for question in questions.values()]),
    }
    return Record(QUESTIONS.name, ", ".join(str(model.identity) for model in models), settings)


def _planned_row(case: LabelledCase, model: ResolvedModel) -> QuestionRow:
    """Return the row of a case with its text and labels, but no answers yet."""
    text = case.state if isinstance(case.state, str) else compact_json(case.state or "")
    labels = _labels(case)
    return QuestionRow(
        id=case.id, model=str(model.identity), text=text[:_RECORDED_CHARS], answers=labels
    )


def _labels(case: LabelledCase) -> dict[str, LabelledAnswer]:
    """Return a case's labels by the user's names, with one for each question of tags."""
    labels = {
        name: LabelledAnswer(type=case.questions[name].type, label=label)
        for name, label in case.labels.items()
    }
    for name, nouls in tag_groups(case.questions).items():
        applying = [tag for tag, noul in nouls.items() if case.labels[noul] == YES]
        labels[name] = LabelledAnswer(type="tags", label=joined(applying))
    return {name: labels[name] for name in users_names(case.questions)}


async def _answer_row(
    cases: Mapping[str, LabelledCase], account: Account, row: QuestionRow
) -> QuestionRow:
    case = cases[row.id]
    answers = await account.run(ask(case.state, case.questions))
    labelled = {
        name: row.answers[name].model_copy(
            update={"given": answer.outcome, "probabilities": answer.probabilities}
        )
        for name, answer in with_tags_joined(answers, case.questions).items()
    }
    tokens = modelled_tokens(Request(state=case.state or "", questions=dict(case.questions)))
    return row.model_copy(
        update={"answers": labelled, "input_tokens": tokens, "answered_by": account.answered_by}
    )

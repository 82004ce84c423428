"""Makes a taught file out of a table that has no labels."""

import time

from decidedly.errors import InputError, Setting
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import Progress
from decidedly.running.budget import Budget
from decidedly.running.runner import Runner
from decidedly.running.store import WorkStore
from decidedly.tables.cases import TextColumns
from decidedly.tables.damaged_rows import refusing_damaged_rows
from decidedly.tables.jobs import ask_job
from decidedly.tables.table import Table
from decidedly.tables.truncating import stored_rows_of
from decidedly.tasks.ask.question_set import Questions
from decidedly.teaching.features.kinds import FeatureKind
from decidedly.teaching.features.versions import local_version
from decidedly.teaching.reports import Learned
from decidedly.teaching.taught_file import (
    EMBEDDING_VERSION,
    ModelVersion,
    TaughtFile,
    TaughtQuestion,
)
from decidedly.teaching.training import TrainingResult
from decidedly.teaching.unlabelled.learner import TableLearner
from decidedly.teaching.unlabelled.policy import check_may_learn
from decidedly.teaching.unlabelled.table_job import JudgedSample


async def train_without_labels(
    table: Table,
    texts: TextColumns,
    questions: Questions,
    model: ResolvedModel,
    budget: Budget | None,
    progress: Progress,
    *,
    learn: bool,
) -> TrainingResult:
    """Fit and test a classifier for each question. One that fails leaves the question untaught.

    The judge's answers are stored as those of `ask` are, so neither pays for the other's again.
    """
    check_may_learn(model)
    if not model.back_end.local and not learn:
        raise InputError(
            "With no labels, a classifier learns from the model's answers. If the terms of "
            f"{model.name} allow that, add ",
            Setting("learn"),
            ".",
        )
    started, has_judge = time.monotonic(), model.kind != "embed"
    job = refusing_damaged_rows(ask_job(table, texts, questions), table)
    with WorkStore.open() as store:
        async with Runner.open(model, budget, progress) as runner:
            stored = stored_rows_of(store, job, model)
            sample = JudgedSample(table, job, questions, runner, stored, progress)
            learner = TableLearner(questions, sample.states, model, store, progress)
            verdicts = await learner.learn(sample.judge if has_judge else None)
            stored.mark_finished()
    if not has_judge and not learner.classifiers:
        name, verdict = next(iter(verdicts.items()))
        raise InputError(f"Nothing can be learned. For {name}, {verdict.reason}.")

    entries, reports = {}, {}
    for name, question in questions.items():
        classifier = learner.classifiers.get(name)
        if classifier or has_judge:
            entries[name] = TaughtQuestion(question=question, classifier=classifier)
        kinds = [kind.value for kind in classifier.feature_kinds] if classifier else []
        sentence = verdicts[name].sentence(model.name)
        if name not in entries:
            sentence = f"left out of the file, as {verdicts[name].reason}. Label some rows for it."
        reports[name] = Learned(evidence=kinds, unlabelled=len(sample.states), verdict=sentence)
    used = {kind for entry in entries.values() for kind in entry.feature_kinds}
    encoders = {kind: await local_version(learner.encoders[kind], progress) for kind in used}
    judge = ModelVersion(name=model.identity.source, revision="")
    file = TaughtFile(
        judge=await local_version(model, progress) if model.back_end.local else judge,
        encoder=encoders.get(FeatureKind.EMBEDDING),
        large_encoder=encoders.get(FeatureKind.LARGE_EMBEDDING),
        multilingual_encoder=encoders.get(FeatureKind.MULTILINGUAL_EMBEDDING),
        embedding_version=EMBEDDING_VERSION,
        questions=entries,
    )
    seconds = round(time.monotonic() - started, 3)
    spent = runner.shared_account.spent.model_copy(update={"seconds": seconds})
    return TrainingResult(file, reports, spent)

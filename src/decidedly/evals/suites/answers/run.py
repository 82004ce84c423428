"""Has each composer answer each question, has a grader grade the answers, and records both."""

import time
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import asdict, dataclass, field, replace
from functools import partial

from decidedly.errors import InputError, Setting
from decidedly.evals.recording import RecordBuilder, RunOptions, open_record
from decidedly.evals.records import MAX_CASES, Record
from decidedly.evals.suites.answers.composer_variants import ComposerVariant
from decidedly.evals.suites.answers.grader_check import check_rows
from decidedly.evals.suites.answers.question_file import OpenQuestion, questions_fingerprint
from decidedly.evals.suites.answers.rows import AnswerRow
from decidedly.evals.suites.answers.rubric import BY_RUBRIC, grade_answer
from decidedly.evals.suites.answers.scores import ANSWERS
from decidedly.models.chance import ChanceDecider
from decidedly.models.interfaces import Prompt, Writer
from decidedly.models.opening import open_writer
from decidedly.models.resolving import ResolvedModel, resolve
from decidedly.running.budget import Budget
from decidedly.running.composition import run_job
from decidedly.running.runner import Runner
from decidedly.tasks.compose.composer import COMPLETE, ComposerSettings
from decidedly.tasks.compose.job import CompositionJob

# A chat model may take part as a second control, writing as it likes.
_FREE_VARIANT = "free"
_FREE_INSTRUCTION = "Answer in one short, complete sentence."
_FREE_REPLY_TOKENS = 200


def default_grader(model: ResolvedModel) -> ResolvedModel:
    """Return the default judge, or the next size down if that is the model which composes.

    A model would favour its own words.
    """
    judge = resolve(None, hosted=False)
    if not model.back_end.embedded or model.source != judge.source:
        return judge
    return resolve("local:large" if judge.name == "local:xlarge" else "local:medium")


@dataclass(frozen=True)
class AnswersExperiment:
    """The questions of a run, what answers them, and what grades the answers."""

    questions: Mapping[str, OpenQuestion]
    variants: Sequence[ComposerVariant]
    model: ResolvedModel  # the decider that the composers ask
    grader: ResolvedModel
    writer: ResolvedModel | None = None
    seeds: int = 1
    budget: Budget = field(default_factory=Budget)  # for each answer

    def __post_init__(self) -> None:
        most = MAX_CASES // len(self.questions)
        if not 1 <= self.seeds <= most:
            raise InputError(Setting("seeds"), f" must be from 1 to {most:,}, not {self.seeds}.")

    @property
    def uses_model(self) -> bool:
        """Whether anything but the random control composes."""
        return any(not variant.is_random for variant in self.variants)

    @property
    def models(self) -> list[ResolvedModel]:
        """Every model that the run may ask."""
        return [model for model in (self.model, self.grader, self.writer) if model]

    def empty_record(self) -> Record[AnswerRow]:
        """Return a record with the settings that a resumed run must share, and no rows."""
        settings = {
            "questions": questions_fingerprint(self.questions),
            "judge": str(self.grader.identity),
            "grading": BY_RUBRIC,
            "budget": asdict(self.budget),
            "price": self.model.price,
        }
        return Record(ANSWERS.name, str(self.model.identity), settings)

    def is_under_test(self, row: AnswerRow) -> bool:
        """Return whether a row is the model's own or, in a run of controls alone, a control's."""
        if row.check:
            return False
        return row.model == str(self.model.identity) or not self.uses_model

    def planned_rows(self, variant: str, model: str, seeds: int) -> list[AnswerRow]:
        """Return a row with no answer yet for each seed and question."""
        return [
            AnswerRow(id=id_, model=model, variant=variant, sample=seed, **question.model_dump())
            for seed in range(seeds)
            for id_, question in self.questions.items()
        ]


async def run_answers(experiment: AnswersExperiment, options: RunOptions) -> Record[AnswerRow]:
    """Check the grader, and then record a graded answer for each variant, seed and question."""
    # Bad settings and models that cannot be opened are refused before any call is paid for.
    settings = {variant.label: variant.settings() for variant in experiment.variants}
    async with AsyncExitStack() as stack:
        record = stack.enter_context(
            open_record(
                ANSWERS,
                experiment.empty_record(),
                experiment.models,
                options,
                experiment.is_under_test,
            )
        )
        writer = runner = None
        if experiment.writer:
            writer = await stack.enter_async_context(open_writer(experiment.writer))
        if experiment.uses_model:
            runner = await stack.enter_async_context(
                Runner.open(experiment.model, experiment.budget, options.progress)
            )
        grader = await stack.enter_async_context(
            Runner.open(experiment.grader, None, options.progress)
        )
        answerer = _Answerer(experiment, grader, record)

        pending = record.pending(check_rows())
        await record.fill(pending, answerer.grade, experiment.grader, "Checking the judge")

        for variant in experiment.variants:
            label = variant.label
            model = ChanceDecider.name if variant.is_random else str(experiment.model.identity)
            pending = record.pending(experiment.planned_rows(label, model, experiment.seeds))
            its_runner = None if variant.is_random else runner
            compose = partial(answerer.compose, its_runner, variant.composer, settings[label])
            await record.fill(pending, compose, experiment.model, label, timed=True)

        if experiment.writer and writer:
            model = str(experiment.writer.identity)
            pending = record.pending(experiment.planned_rows(_FREE_VARIANT, model, seeds=1))
            write = partial(answerer.write, writer)
            await record.fill(pending, write, experiment.writer, _FREE_VARIANT)
        return record.finish()


@dataclass(frozen=True)
class _Answerer:
    """Fills in rows. One that an earlier run answered is only graded."""

    experiment: AnswersExperiment
    grader: Runner
    record: RecordBuilder[AnswerRow]

    async def compose(
        self, runner: Runner | None, composer: str, settings: ComposerSettings, row: AnswerRow
    ) -> AnswerRow:
        """Compose an answer and grade it. With no runner, chance stands in for the model."""
        if row.stop:
            return await self.grade(row)
        if runner is None:
            chance = ChanceDecider(f"{row.sample}/{row.question}")
            runner = Runner(chance, self.experiment.model, self.experiment.budget)
        job = replace(CompositionJob.of(composer, row.question, seed=row.sample), settings=settings)
        account = runner.account()
        composed = await run_job(job, account)
        update = composed.model_dump(include={"text", "stop", "seconds", "modelled_seconds"})
        update |= {"input_tokens": composed.modelled_tokens, "answered_by": account.answered_by}
        return await self.grade(row.model_copy(update=update))

    async def write(self, writer: Writer, row: AnswerRow) -> AnswerRow:
        """Have a chat model write an answer, and grade it."""
        if row.stop:
            return await self.grade(row)
        started = time.monotonic()
        prompt = Prompt(row.question, _FREE_REPLY_TOKENS, _FREE_INSTRUCTION, stop="\n\n")
        written = await writer.write(prompt)
        text = written.text.strip()
        max_tokens = self.experiment.model.max_reply_tokens or _FREE_REPLY_TOKENS
        was_cut = written.cut_at or (written.usage.output_tokens or 0) >= max_tokens or not text
        update = {
            "text": text,
            "stop": "max_tokens" if was_cut else COMPLETE,
            "input_tokens": written.usage.input_tokens,
            "seconds": round(time.monotonic() - started, 3),
        }
        return await self.grade(row.model_copy(update=update))

    async def grade(self, row: AnswerRow) -> AnswerRow:
        """Return the row with its grade. An empty answer gets 0."""
        if not row.check:
            self.record.keep(row.key, row)  # the answer is paid for, whatever becomes of its grade
        grade = 0.0
        if row.text:
            grade = await self.grader.account().run(grade_answer(row.question, row.text))
        return row.model_copy(update={"grade": round(grade, 3)})

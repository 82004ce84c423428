"""Has each entrant answer each question, and a judge grade what it said."""

import time
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import asdict, dataclass, field, replace
from functools import partial

from decidedly.errors import InputError, Setting
from decidedly.evals.recording import Plan, Recording, recording
from decidedly.evals.records import MAX_CASES, Record
from decidedly.evals.suites.answers.composer_variants import FREE, RANDOM, Entrant
from decidedly.evals.suites.answers.grader_check import check_answers
from decidedly.evals.suites.answers.question_file import Question
from decidedly.evals.suites.answers.results import AnswerRow
from decidedly.evals.suites.answers.rubric import BY_RUBRIC, grade
from decidedly.models.chance import ChanceDecider
from decidedly.models.interfaces import Prompt, Writer
from decidedly.models.opening import open_writer
from decidedly.models.resolving import ResolvedModel, resolve
from decidedly.running.budget import Budget
from decidedly.running.composition import run_job
from decidedly.running.resuming import fingerprint
from decidedly.running.runner import Runner
from decidedly.tasks.compose.composer import COMPLETE, ComposerSettings
from decidedly.tasks.compose.job import CompositionJob

_FREE_RULE = "Answer in one short, complete sentence."
_FREE_REPLY_TOKENS = 200


def default_judge(model: ResolvedModel) -> ResolvedModel:
    """Never the model that wrote, which would favour its own words."""
    judge = resolve(None, hosted=False)
    if not model.back_end.embedded or model.source != judge.source:
        return judge
    return resolve("local:large" if judge.name == "local:xlarge" else "local:medium")


@dataclass(frozen=True)
class Contest:
    questions: Mapping[str, Question]
    entrants: Sequence[Entrant]
    model: ResolvedModel
    judge: ResolvedModel
    writer: ResolvedModel | None = None
    seeds: int = 1
    budget: Budget = field(default_factory=Budget)  # for each answer
    grading: str | None = BY_RUBRIC

    def __post_init__(self) -> None:
        most = MAX_CASES // len(self.questions)
        if not 1 <= self.seeds <= most:
            raise InputError(Setting("seeds"), f" must be from 1 to {most:,}, not {self.seeds}.")

    def head(self) -> Record[AnswerRow]:
        settings = {
            "questions": fingerprint(self.questions),
            "judge": str(self.judge.identity),
            "grading": self.grading,
            "budget": asdict(self.budget),
            "price": self.model.price,
        }
        return Record("answers", str(self.model.identity), settings)

    def tests(self, row: AnswerRow) -> bool:
        """Whether the row is the model's own, or in a contest of controls alone, a control's."""
        if any(entrant.name != RANDOM for entrant in self.entrants):
            return not row.check and row.model == str(self.model.identity)
        return not row.check

    def blanks(self, variant: str, model: str, seeds: int) -> list[AnswerRow]:
        return [
            AnswerRow(id=id_, model=model, variant=variant, sample=seed, **question.model_dump())
            for seed in range(seeds)
            for id_, question in self.questions.items()
        ]


async def run_answers(contest: Contest, plan: Plan) -> Record[AnswerRow]:
    settings = [entrant.settings() for entrant in contest.entrants]  # checked before any call
    async with AsyncExitStack() as stack:
        run = stack.enter_context(recording(contest.head(), AnswerRow, plan, contest.tests))
        writer = runner = None
        if contest.writer:
            writer = await stack.enter_async_context(open_writer(contest.writer))
        if any(entrant.name != RANDOM for entrant in contest.entrants):
            opening = Runner.open(contest.model, contest.budget, plan.progress)
            runner = await stack.enter_async_context(opening)
        judge = await stack.enter_async_context(Runner.open(contest.judge, None, plan.progress))
        answering = _Answering(contest, judge, run)

        checks = [
            AnswerRow(id=f"check-{number}", check=kind, question=question, text=text)
            for number, (kind, question, text) in enumerate(check_answers())
        ]
        await run.fill(run.pending(checks), answering.graded, contest.judge, "Checking the judge")
        for entrant, its_settings in zip(contest.entrants, settings, strict=True):
            by = None if entrant.name == RANDOM else runner
            name = str(contest.model.identity) if by else ChanceDecider.name
            pending = run.pending(contest.blanks(entrant.label, name, contest.seeds))
            answer = partial(answering.composed, by, entrant.composer, its_settings)
            await run.fill(pending, answer, contest.model, entrant.label, timed=True)
        if contest.writer and writer:
            pending = run.pending(contest.blanks(FREE, str(contest.writer.identity), 1))
            await run.fill(pending, partial(answering.written, writer), contest.writer, FREE)
        return run.finish()


@dataclass(frozen=True)
class _Answering:
    contest: Contest
    judge: Runner
    run: Recording[AnswerRow]

    async def composed(
        self, runner: Runner | None, composer: str, settings: ComposerSettings, row: AnswerRow
    ) -> AnswerRow:
        if row.stop:  # an earlier run composed it
            return await self.graded(row)
        job = replace(CompositionJob.of(composer, row.question, seed=row.sample), settings=settings)
        chance = ChanceDecider(f"{row.sample}/{row.question}")
        account = (runner or Runner(chance, self.contest.model, self.contest.budget)).account()
        result = await run_job(job, account)
        update = result.model_dump(include={"text", "stop", "seconds", "modelled_seconds"})
        update |= {"input_tokens": result.modelled_tokens, "answered_by": account.answered_by}
        return await self.graded(row.model_copy(update=update))

    async def written(self, writer: Writer, row: AnswerRow) -> AnswerRow:
        if row.stop:
            return await self.graded(row)
        started = time.monotonic()
        written = await writer.write(Prompt(row.question, _FREE_REPLY_TOKENS, _FREE_RULE, "\n\n"))
        text = written.text.strip()
        cap = self.contest.model.max_reply_tokens or _FREE_REPLY_TOKENS
        cut = written.cut_at or (written.usage.output_tokens or 0) >= cap or not text
        update = {
            "text": text,
            "stop": "max_tokens" if cut else COMPLETE,
            "input_tokens": written.usage.input_tokens,
            "seconds": round(time.monotonic() - started, 3),
        }
        return await self.graded(row.model_copy(update=update))

    async def graded(self, row: AnswerRow) -> AnswerRow:
        if not row.check:
            self.run.keep(row.key, row)  # it is paid for, whatever becomes of its grade
        grading = grade(row.question, row.text, self.contest.grading)
        score = await self.judge.account().run(grading) if row.text else 0.0
        return row.model_copy(update={"grade": round(score, 3)})

"""Has each entrant answer each question, and a judge grade what it said."""

import time
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import asdict, dataclass, field, replace
from functools import partial

from decidedly.compose.brief import COMPLETE, Settings
from decidedly.compose.grading import grade
from decidedly.errors import InputError
from decidedly.evals.answers.entrants import FREE, RANDOM, Entrant
from decidedly.evals.answers.grader_check import check_answers
from decidedly.evals.answers.questions import Question
from decidedly.evals.answers.scoring import AnswerRow
from decidedly.evals.records import MAX_CASES, Record, fingerprint
from decidedly.evals.running import Plan, Run, answered_by, recorded_name
from decidedly.models.chance import ChanceDecider
from decidedly.models.deciders import open_decider
from decidedly.models.interfaces import Decider, Prompt, Writer
from decidedly.models.spec import BUILT_IN, Model
from decidedly.models.writers import open_writer
from decidedly.runs.composing import Job, run_job
from decidedly.runs.driver import Budget, Driver

_FREE_RULE = "Answer in one short, complete sentence."
_FREE_REPLY_TOKENS = 200


def default_judge(model: Model) -> Model:
    """Never the model that wrote, which would favour its own words."""
    wrote_large = model.kind == "local" and model.source == BUILT_IN["large"]
    return Model("local:medium" if wrote_large else "local:large")


@dataclass(frozen=True)
class Contest:
    questions: Mapping[str, Question]
    entrants: Sequence[Entrant]
    model: Model
    judge: Model
    writer: Model | None = None
    seeds: int = 1
    budget: Budget = field(default_factory=Budget)  # for each answer

    def __post_init__(self) -> None:
        most = MAX_CASES // len(self.questions)
        if not 1 <= self.seeds <= most:
            raise InputError(f"--seeds must be from 1 to {most:,}, not {self.seeds}.")

    def head(self) -> Record:
        settings = {
            "questions": fingerprint(self.questions),
            "judge": recorded_name(self.judge),
            "budget": asdict(self.budget),
            "price": self.model.usd_per_million_tokens,
        }
        return Record(suite="answers", model=recorded_name(self.model), settings=settings)

    def blanks(self, variant: str, model: str, seeds: int) -> list[AnswerRow]:
        return [
            AnswerRow(id=id_, model=model, variant=variant, sample=seed, **question.model_dump())
            for seed in range(seeds)
            for id_, question in self.questions.items()
        ]


async def run_answers(contest: Contest, plan: Plan) -> Record:
    settings = [entrant.settings() for entrant in contest.entrants]  # checked before any call
    run = Run(contest.head(), AnswerRow, plan)
    async with AsyncExitStack() as stack:
        writer = decider = None
        if contest.writer:
            writer = await stack.enter_async_context(open_writer(contest.writer))
        if any(entrant.name != RANDOM for entrant in contest.entrants):
            decider = await stack.enter_async_context(open_decider(contest.model, plan.progress))
        judge = await stack.enter_async_context(open_decider(contest.judge, plan.progress))
        answering = _Answering(contest, judge)

        checks = [
            AnswerRow(id=f"check-{number}", check=kind, question=question, text=text)
            for number, (kind, question, text) in enumerate(check_answers())
        ]
        await run.fill(run.pending(checks), answering.graded, contest.judge, "Checking the judge")
        for entrant, its_settings in zip(contest.entrants, settings, strict=True):
            by = None if entrant.name == RANDOM else decider
            name = recorded_name(contest.model) if by else ChanceDecider.name
            pending = run.pending(contest.blanks(entrant.label, name, contest.seeds))
            answer = partial(answering.composed, by, entrant.composer, its_settings)
            await run.fill(pending, answer, contest.model, entrant.label)
        if contest.writer and writer:
            pending = run.pending(contest.blanks(FREE, recorded_name(contest.writer), 1))
            await run.fill(pending, partial(answering.written, writer), contest.writer, FREE)
    return run.finish()


@dataclass(frozen=True)
class _Answering:
    contest: Contest
    judge: Decider

    async def composed(
        self, decider: Decider | None, composer: str, settings: Settings, row: AnswerRow
    ) -> AnswerRow:
        job = replace(Job.of(composer, row.question, seed=row.sample), settings=settings)
        driver = Driver(
            decider or ChanceDecider(f"{row.sample}/{row.question}"),
            self.contest.budget,
            usd_per_million_tokens=self.contest.model.usd_per_million_tokens,
        )
        result = await run_job(job, driver)
        update = result.model_dump(include={"text", "stop", "seconds", "modelled_seconds"})
        update |= {"input_tokens": result.modelled_tokens, "answered_by": answered_by(driver)}
        return await self.graded(row.model_copy(update=update))

    async def written(self, writer: Writer, row: AnswerRow) -> AnswerRow:
        started = time.monotonic()
        written = await writer.write(Prompt(row.question, _FREE_REPLY_TOKENS, _FREE_RULE, "\n\n"))
        text = written.text.strip()
        cut = (written.usage.output_tokens or 0) >= _FREE_REPLY_TOKENS or not text
        update = {
            "text": text,
            "stop": "max_tokens" if cut else COMPLETE,
            "input_tokens": written.usage.input_tokens,
            "seconds": round(time.monotonic() - started, 3),
        }
        return await self.graded(row.model_copy(update=update))

    async def graded(self, row: AnswerRow) -> AnswerRow:
        score = await Driver(self.judge).run(grade(row.question, row.text)) if row.text else 0.0
        return row.model_copy(update={"grade": round(score, 3)})

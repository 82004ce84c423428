"""Runs a grid of models and formats over pairs."""

from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from functools import partial

from decidedly.errors import InputError, Setting
from decidedly.evals.recording import Plan, recording
from decidedly.evals.records import Record
from decidedly.evals.sampling import seeded_sample
from decidedly.evals.suites.wic.decider_formats import (
    DECIDER_FORMATS,
    FIRST_WORDING,
    WORDING,
    sense_jobs,
    verdict_request,
)
from decidedly.evals.suites.wic.pairs import Pair
from decidedly.evals.suites.wic.replies import verdict_in
from decidedly.evals.suites.wic.verdicts import WicRow
from decidedly.evals.suites.wic.writer_formats import WRITER_FORMATS, prompt_for
from decidedly.models.interfaces import Writer
from decidedly.models.opening import open_writer
from decidedly.models.resolving import ResolvedModel
from decidedly.protocol.limits import modelled_tokens
from decidedly.running.composition import run_job
from decidedly.running.resuming import fingerprint
from decidedly.running.runner import Runner
from decidedly.tasks.compose.catalogue import DEFAULT_COMPOSER, settings_for
from decidedly.tasks.task import send

MAX_TRAINING_PAIRS = 400
_CHARS_PER_TOKEN = 4


@dataclass(frozen=True)
class Grid:
    """Each model is run in each of the formats that suit its kind."""

    models: Sequence[ResolvedModel]
    formats: Sequence[str]
    pairs: Mapping[str, Pair]
    training: Mapping[str, Pair] = field(default_factory=dict)
    composer: str = DEFAULT_COMPOSER
    seed: int = 0
    wording: int = WORDING

    def __post_init__(self) -> None:
        settings_for(self.composer, {})
        usable = {name for model in self.models for name in self.formats_of(model)}
        idle = [model for model in self.models if not self.formats_of(model)]
        if unfit := [name for name in self.formats if name not in usable]:
            problem = [Setting("format", unfit[0]), " suits none of the models"]
        elif idle:
            problem = ["No ", Setting("format"), f" suits {idle[0].name}"]
        else:
            return
        raise InputError(
            *problem,
            f": chat:, completion: and hf: take {', '.join(WRITER_FORMATS)}; "
            f"deciders take {', '.join(DECIDER_FORMATS)}.",
        )

    def formats_of(self, model: ResolvedModel) -> list[str]:
        suited = list(WRITER_FORMATS if model.back_end.writes else DECIDER_FORMATS)
        default = suited if model.back_end.writes else suited[:1]
        return [name for name in dict.fromkeys(self.formats or default) if name in suited]

    def blanks(self, model: ResolvedModel) -> list[WicRow]:
        """Pairs that share their examples come together, for the sake of a prefix cache."""
        splits = {False: self.pairs, True: {} if model.back_end.writes else self.training}
        return [
            WicRow(
                id=f"train-{id_}" if training else id_,
                model=str(model.identity),
                variant=name,
                pair=pair,
                training=training,
            )
            for name in self.formats_of(model)
            for training, pairs in splits.items()
            for id_, pair in sorted(pairs.items(), key=lambda item: item[1].pos or "")
        ]


def training_sample(
    pool: Mapping[str, Pair], tested: Mapping[str, Pair], size: int, seed: int
) -> dict[str, Pair]:
    """Pairs to fit a threshold on. None of them is one that the threshold is tested on."""
    if not 1 <= size <= MAX_TRAINING_PAIRS:
        raise InputError(
            Setting("train_limit"), f" must be from 1 to {MAX_TRAINING_PAIRS}, not {size}."
        )
    seen = set(map(str, tested.values()))
    unseen = {id_: pair for id_, pair in pool.items() if str(pair) not in seen}
    if not unseen:
        raise InputError(
            "Every pair of ", Setting("train"), " is also being tested; give it other pairs."
        )
    return seeded_sample(unseen, size, seed)


async def run_wic(grid: Grid, plan: Plan) -> Record[WicRow]:
    settings = {
        "formats": list(grid.formats),
        "pairs": fingerprint(grid.pairs),
        "training": fingerprint(grid.training),
        "composer": grid.composer,
        "seed": grid.seed,
    }
    if grid.wording != FIRST_WORDING:
        settings["wording"] = grid.wording
    head = Record[WicRow]("wic", ", ".join(str(it.identity) for it in grid.models), settings)
    with recording(head, WicRow, plan) as run:
        work = [(model, rows) for model in grid.models if (rows := run.pending(grid.blanks(model)))]
        for model, pending in work:
            if not model.back_end.local:
                plan.announce(_estimate(model, pending))
        for model, pending in work:
            async with AsyncExitStack() as stack:
                if model.back_end.writes:
                    answer = partial(
                        _by_writer, await stack.enter_async_context(open_writer(model))
                    )
                else:
                    runner = await stack.enter_async_context(
                        Runner.open(model, progress=plan.progress)
                    )
                    answer = partial(_by_decider, runner, grid)
                await run.fill(pending, answer, model, str(model.identity))
        return run.finish()


async def _by_writer(writer: Writer, row: WicRow) -> WicRow:
    written = await writer.write(prompt_for(row.pair, row.variant))
    if verdict_in(written.text) is None:
        written.check_whole()
    return row.model_copy(
        update={"reply": written.text, "input_tokens": written.usage.input_tokens}
    )


async def _by_decider(runner: Runner, grid: Grid, row: WicRow) -> WicRow:
    jobs = sense_jobs(row.pair, grid.composer, grid.seed) if row.variant == "decide-think" else []
    thoughts = [await run_job(job, runner.account()) for job in jobs]
    senses = tuple(thought.text for thought in thoughts)
    account = runner.account()
    response = await account.run(send(verdict_request(row.pair, row.variant, senses, grid.wording)))
    tokens = sum(each.modelled_tokens for each in (account.spent, *thoughts))
    return row.model_copy(
        update={
            "probability": response.noul("same"),
            "senses": senses,
            "input_tokens": tokens,
            "answered_by": account.answered_by,
        }
    )


def _estimate(model: ResolvedModel, rows: Sequence[WicRow]) -> str:
    if model.back_end.writes:
        characters = sum(len(prompt_for(row.pair, row.variant).text) for row in rows)
        tokens = characters // _CHARS_PER_TOKEN
    else:
        tokens = sum(modelled_tokens(verdict_request(row.pair, row.variant)) for row in rows)
    senses = 2 * sum(row.variant == "decide-think" for row in rows)
    composing = f", and {senses:,} senses to compose at what an answer costs" if senses else ""
    return f"{model.name}: {len(rows):,} requests, an estimated {tokens:,} input tokens{composing}."

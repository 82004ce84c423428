"""Asks each model about each pair, in each format that suits it, and records the answers."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial

from decidedly.errors import InputError, Setting
from decidedly.evals.recording import RunOptions, open_record
from decidedly.evals.records import Record
from decidedly.evals.sampling import seeded_sample
from decidedly.evals.suites.wic.decider_formats import (
    DECIDER_FORMATS,
    PLAIN_FORMAT,
    THINK_FORMAT,
    WORDING_VERSION,
    sense_jobs,
    verdict_request,
)
from decidedly.evals.suites.wic.pairs import Pair
from decidedly.evals.suites.wic.replies import verdict_in
from decidedly.evals.suites.wic.rows import WicRow
from decidedly.evals.suites.wic.scores import WIC
from decidedly.evals.suites.wic.writer_formats import WRITER_FORMATS, prompt_for
from decidedly.models.interfaces import Prompt, Written
from decidedly.models.opening import open_writer
from decidedly.models.resolving import ResolvedModel
from decidedly.protocol.limits import modelled_tokens
from decidedly.running.budget import Budget, LimitError
from decidedly.running.composition import run_job
from decidedly.running.ledger import Ledger, prompt_tokens
from decidedly.running.resuming import fingerprint
from decidedly.running.runner import Runner
from decidedly.tasks.compose.catalogue import DEFAULT_COMPOSER, settings_for
from decidedly.tasks.task import send

MAX_TRAINING_PAIRS = 400
OWN_REASONING_SETTING = "reasoning"

_WHICH_FORMATS_SUIT = (
    f"chat:, completion: and hf: take {', '.join(WRITER_FORMATS)}; "
    f"deciders take {', '.join(DECIDER_FORMATS)}."
)


@dataclass(frozen=True)
class WicExperiment:
    """The models, formats and pairs of a run. Each model takes the formats that suit its kind."""

    models: Sequence[ResolvedModel]
    formats: Sequence[str]  # empty for the defaults
    pairs: Mapping[str, Pair]
    training: Mapping[str, Pair] = field(default_factory=dict)  # to fit deciders' thresholds on
    composer: str = DEFAULT_COMPOSER  # writes the senses for decide-think
    seed: int = 0
    # Whether a model that can write its own reasoning does so, in place of the composer's senses.
    own_reasoning: bool = True

    def __post_init__(self) -> None:
        settings_for(self.composer, {})  # refuses an unknown composer
        for name in self.formats:
            if not any(name in self.formats_of(model) for model in self.models):
                raise InputError(
                    Setting("format", name), f" suits none of the models: {_WHICH_FORMATS_SUIT}"
                )
        for model in self.models:
            if not self.formats_of(model):
                raise InputError(
                    "No ", Setting("format"), f" suits {model.name}: {_WHICH_FORMATS_SUIT}"
                )

    def formats_of(self, model: ResolvedModel) -> list[str]:
        """Return the formats to run a model in. By default a writer takes six, a decider one."""
        if not self.formats and model.back_end.writes:
            return list(WRITER_FORMATS)
        if not self.formats:
            thinks = self.reasons_itself(model) and not model.back_end.may_only_decide
            return [THINK_FORMAT if thinks else PLAIN_FORMAT]
        suited = WRITER_FORMATS if model.back_end.writes else DECIDER_FORMATS
        return [name for name in dict.fromkeys(self.formats) if name in suited]

    def reasons_itself(self, model: ResolvedModel) -> bool:
        """Tell whether a model writes its own reasoning for decide-think."""
        return self.own_reasoning and model.back_end.can_think

    def empty_record(self) -> Record[WicRow]:
        """Return a record with the settings that a resumed run must share, and no rows."""
        settings = {
            "formats": list(self.formats),
            "pairs": fingerprint(self.pairs),
            "training": fingerprint(self.training),
            "composer": self.composer,
            "seed": self.seed,
            "wording": WORDING_VERSION,
        }
        thinkers = filter(self.reasons_itself, self.models)
        if any(THINK_FORMAT in self.formats_of(model) for model in thinkers):
            settings[OWN_REASONING_SETTING] = True
        return Record(WIC.name, ", ".join(str(model.identity) for model in self.models), settings)

    def planned_rows(self, model: ResolvedModel) -> list[WicRow]:
        """Return a row with no answer yet for each of a model's formats and each pair."""
        rows = []
        for name in self.formats_of(model):
            new_row = partial(WicRow, model=str(model.identity), variant=name)
            rows += [new_row(id=id_, pair=pair) for id_, pair in _by_part_of_speech(self.pairs)]
            if not model.back_end.writes:
                rows += [
                    new_row(id=f"train-{id_}", pair=pair, training=True)
                    for id_, pair in _by_part_of_speech(self.training)
                ]
        return rows


def _by_part_of_speech(pairs: Mapping[str, Pair]) -> list[tuple[str, Pair]]:
    """Bring together the pairs whose prompts show the same examples, to help a prefix cache."""
    return sorted(pairs.items(), key=lambda item: item[1].pos or "")


def training_sample(
    pool: Mapping[str, Pair], tested: Mapping[str, Pair], size: int, seed: int
) -> dict[str, Pair]:
    """Draw pairs to fit a threshold on, none of which is among those that it is tested on."""
    if not 1 <= size <= MAX_TRAINING_PAIRS:
        raise InputError(
            Setting("train_limit"), f" must be from 1 to {MAX_TRAINING_PAIRS}, not {size}."
        )
    tested_texts = {str(pair) for pair in tested.values()}
    untested = {id_: pair for id_, pair in pool.items() if str(pair) not in tested_texts}
    if not untested:
        raise InputError(
            "Every pair of ", Setting("train"), " is also being tested; give it other pairs."
        )
    return seeded_sample(untested, size, seed)


async def run_wic(experiment: WicExperiment, budget: Budget, options: RunOptions) -> Record[WicRow]:
    """Announce what the hosted models will be sent, and then record every model's answers."""
    ledger = Ledger.for_command(budget, experiment.models)
    with open_record(WIC, experiment.empty_record(), experiment.models, options) as record:
        work = []
        for model in experiment.models:
            pending = record.pending(experiment.planned_rows(model))
            for asked, rows in _by_thinking(experiment, model, pending):
                work.append((asked, rows))
                if not model.back_end.local:
                    options.announce(_estimate(asked, rows))
        for model, pending in work:
            activity = str(model.identity)
            if model.back_end.writes:
                async with open_writer(model) as writer:
                    answer = partial(_ask_writer, partial(ledger.write, writer, model))
                    await record.fill(pending, answer, model, activity)
            else:
                async with Runner.open(model, progress=options.progress) as runner:
                    answer = partial(_ask_decider, runner, ledger, experiment)
                    await record.fill(pending, answer, model, activity)
        return record.finish()


def _by_thinking(
    experiment: WicExperiment, model: ResolvedModel, rows: Sequence[WicRow]
) -> list[tuple[ResolvedModel, list[WicRow]]]:
    """Give each row to the model as it is, or to the same model told to think."""
    groups: dict[bool, list[WicRow]] = {}
    for row in rows:
        thinks = row.variant == THINK_FORMAT and experiment.reasons_itself(model)
        groups.setdefault(thinks, []).append(row)
    return [(replace(model, think=thinks), group) for thinks, group in groups.items()]


async def _ask_writer(write: Callable[[Prompt], Awaitable[Written]], row: WicRow) -> WicRow:
    written = await write(prompt_for(row.pair, row.variant))
    if verdict_in(written.text) is None:
        written.check_whole()  # a reply that was cut off is a failed call, not an unparsed one
    return row.model_copy(
        update={"reply": written.text, "input_tokens": written.usage.input_tokens}
    )


async def _ask_decider(
    runner: Runner, ledger: Ledger, experiment: WicExperiment, row: WicRow
) -> WicRow:
    compositions = []
    if row.variant == THINK_FORMAT and not runner.model.think:
        jobs = sense_jobs(row.pair, experiment.composer, experiment.seed)
        for job in jobs:
            compositions.append(await run_job(job, runner.account_in(ledger)))
            if compositions[-1].stop in asdict(Budget()):  # half a sense must not be recorded
                raise LimitError(compositions[-1].stop)
    senses = tuple(composition.text for composition in compositions)
    composing_tokens = sum(composition.modelled_tokens for composition in compositions)
    account = runner.account_in(ledger)
    response = await account.run(send(verdict_request(row.pair, row.variant, senses)))
    return row.model_copy(
        update={
            "probability": response.noul("same"),
            "senses": senses,
            "reason": response.answers["same"].reason,
            "input_tokens": composing_tokens + account.spent.modelled_tokens,
            "answered_by": account.answered_by,
        }
    )


def _estimate(model: ResolvedModel, rows: Sequence[WicRow]) -> str:
    """Return a sentence on how many requests and tokens these rows will take."""
    if model.back_end.writes:
        tokens = sum(prompt_tokens(prompt_for(row.pair, row.variant)) for row in rows)
    else:
        tokens = sum(modelled_tokens(verdict_request(row.pair, row.variant)) for row in rows)
    estimate = f"{model.name}: {len(rows):,} requests, an estimated {tokens:,} input tokens"
    thinking_pairs = sum(row.variant == THINK_FORMAT for row in rows)
    if thinking_pairs and not model.think:
        estimate += f", and {2 * thinking_pairs:,} senses to compose at what an answer costs"
    return f"{estimate}."

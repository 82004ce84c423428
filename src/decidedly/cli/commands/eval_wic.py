"""The `eval wic` command."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from decidedly.cli.flags.evals import Harness, HarnessFlags, LimitFlag
from decidedly.cli.flags.groups import BudgetFlags, ConnectionFlags, Group, option
from decidedly.cli.output import terminal
from decidedly.cli.output.printed_tables import print_table
from decidedly.errors import InputError, Setting
from decidedly.evals.arms import Arm, figures_table
from decidedly.evals.comparing import Comparison
from decidedly.evals.gates import check_arms, parse_minimum
from decidedly.evals.records import STUDY_FORMAT
from decidedly.evals.sampling import seeded_sample
from decidedly.evals.suites.wic.decider_formats import DECIDER_FORMATS, THINK_FORMAT
from decidedly.evals.suites.wic.download import wic_file
from decidedly.evals.suites.wic.pairs import read_pairs
from decidedly.evals.suites.wic.run import (
    MAX_TRAINING_PAIRS,
    OWN_REASONING_SETTING,
    WicExperiment,
    run_wic,
    training_sample,
)
from decidedly.evals.suites.wic.scores import WIC, compare_formats, score_wic
from decidedly.evals.suites.wic.study import published_table
from decidedly.evals.suites.wic.writer_formats import WRITER_FORMATS
from decidedly.models.model import models_named
from decidedly.models.resolving import resolve
from decidedly.tasks.compose.catalogue import DEFAULT_COMPOSER

_WIC_ITSELF = Path("wic")  # as --train, it names WiC's own training set


@dataclass(frozen=True)
class _WicFlags:
    """The flags that say what `eval wic` runs."""

    connection: ConnectionFlags
    data: Annotated[
        Path | None, option("--data", "FILE", "WiC or SuperGLUE pairs; by default WiC's dev set.")
    ] = None
    formats: Annotated[
        list[str] | None,
        option(
            "--format",
            "NAME",
            f"{', '.join(DECIDER_FORMATS)}; for a writer {', '.join(WRITER_FORMATS)}.",
        ),
    ] = None
    limit: LimitFlag = None
    train: Annotated[
        Path | None,
        option("--train", "FILE", "Fit a decider's threshold here; `wic` is WiC's training set."),
    ] = None
    train_limit: Annotated[
        int, option("--train-limit", "N", f"Training pairs; {MAX_TRAINING_PAIRS} at most.")
    ] = MAX_TRAINING_PAIRS
    composer: Annotated[
        str | None,
        option("--composer", "NAME", "Have it write decide-think's senses, as it must on Jev."),
    ] = None
    think: Annotated[bool, option("--think", "", "The same as --format decide-think.")] = False
    seed: Annotated[int, option("--seed", "N", "Seeds the samples; 0 by default.")] = 0
    names: Annotated[
        list[str] | None,
        option("--model", "MODEL", "A decider, or chat:, completion: or hf:; repeatable.", "Model"),
    ] = None

    def experiment(self, harness: Harness) -> WicExperiment:
        """Resolve the models, and read and sample the pairs."""
        named = models_named(harness.model_names(WIC, self.names), self.connection)
        models = [resolve(model, writers=True) for model in dict.fromkeys(named)]
        if self.think:
            for model in models:
                resolve(replace(model, think=True))  # It refuses one that cannot think.
        pairs = read_pairs(self.data or wic_file("dev", terminal.note))
        tested = seeded_sample(pairs, self.limit, self.seed)
        training = {}
        if self.train:
            file = wic_file("train", terminal.note) if self.train == _WIC_ITSELF else self.train
            training = training_sample(read_pairs(file), tested, self.train_limit, self.seed)
        formats = [*(self.formats or [])]
        if self.think:
            formats.append(THINK_FORMAT)
        own_reasoning = self.composer is None
        if resumed := harness.read_resumed(WIC):
            own_reasoning = own_reasoning and OWN_REASONING_SETTING in resumed.settings
        composer = self.composer or DEFAULT_COMPOSER
        return WicExperiment(models, formats, tested, training, composer, self.seed, own_reasoning)


def wic(
    *,
    flags: Annotated[_WicFlags, Group(_WicFlags)],
    as_published: Annotated[
        bool, option("--as-published", "", "Score a file of the study by its rules.", "Record")
    ] = False,
    min_correct: Annotated[
        str | None, option("--min-correct", "N", "Exit 1 below this: 60% or 383.", "Gates")
    ] = None,
    budget: BudgetFlags,
    harness: HarnessFlags,
) -> None:
    """Test whether a model can tell if a word means the same in two sentences (Word-in-Context).

    Several --model and --format values give a grid.

    Example: decidedly eval wic --limit 100
    """
    minimum = parse_minimum(Setting("min_correct"), min_correct)
    harness.check_files(flags.data, flags.train)
    baseline = harness.baseline_arms(WIC)
    record = harness.read_input(WIC)
    if as_published and not (record and record.format == STUDY_FORMAT):
        raise InputError("--as-published needs --input with one of the study's recorded files.")
    if record is None:
        experiment = flags.experiment(harness)
        record = harness.run(lambda options: run_wic(experiment, budget, options))

    results = score_wic(record, as_published=as_published)
    arms = [scores.arm() for scores in results]
    comparisons = compare_formats(arms)
    if harness.as_json:
        terminal.print_json(
            {
                "results": [scores.to_json() for scores in results],
                "comparisons": [comparison.to_json() for comparison in comparisons],
            }
        )
    else:
        _print_results(arms, comparisons)
    for arm in arms:
        if arm.note:
            terminal.warn(arm.note)
    harness.conclude(record, arms, check_arms(arms, minimum, baseline))


def _print_results(arms: list[Arm], comparisons: list[Comparison]) -> None:
    figures = figures_table(arms, WIC.variant_name)
    print_table(figures.header, figures.rows)
    if comparisons:
        terminal.print_line("")
        header = ["model", "from", "to", "fixed", "broke", "p", ""]
        print_table(header, [_comparison_cells(comparison) for comparison in comparisons])
    published = published_table()
    terminal.print_line("")
    print_table(published.header, published.rows)
    terminal.print_line(published.caption)


def _comparison_cells(comparison: Comparison) -> list[str]:
    return [
        comparison.a.model,
        comparison.a.variant,
        comparison.b.variant,
        str(len(comparison.answered.fixed)),
        str(len(comparison.answered.broke)),
        f"{comparison.p_value:.2g}",
        comparison.verdict,
    ]

"""The `eval wic` command."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeAlias

from decidedly.cli.flags.evals import Harness, HarnessFlags, LimitFlag
from decidedly.cli.flags.groups import ConnectionFlags, Group, option
from decidedly.cli.output import terminal
from decidedly.cli.output.printed_tables import print_table
from decidedly.errors import InputError
from decidedly.evals.arms import Arm, figures_table
from decidedly.evals.comparing import Comparison
from decidedly.evals.gates import Minimum, usual_gates
from decidedly.evals.records import STUDY_FORMAT
from decidedly.evals.sampling import seeded_sample
from decidedly.evals.suites.wic import study
from decidedly.evals.suites.wic.decider_formats import DECIDER_FORMATS, FIRST_WORDING, WORDING
from decidedly.evals.suites.wic.download import wic_file
from decidedly.evals.suites.wic.grid import MAX_TRAINING_PAIRS, Grid, run_wic, training_sample
from decidedly.evals.suites.wic.pairs import read_pairs
from decidedly.evals.suites.wic.verdicts import WIC, format_tests, score_wic
from decidedly.evals.suites.wic.writer_formats import WRITER_FORMATS
from decidedly.models.model import models_named
from decidedly.models.resolving import resolve
from decidedly.tasks.compose.catalogue import DEFAULT_COMPOSER

_OWN_TRAINING_SET = Path("wic")


@dataclass(frozen=True)
class _GridFlags:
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
        str, option("--composer", "NAME", "What writes the senses for decide-think.")
    ] = DEFAULT_COMPOSER
    seed: Annotated[int, option("--seed", "N", "Seeds the samples; 0 by default.")] = 0
    names: Annotated[
        list[str] | None,
        option("--model", "MODEL", "A decider, or chat:, completion: or hf:; repeatable.", "Model"),
    ] = None

    def grid(self, harness: Harness) -> Grid:
        named = models_named(harness.model_names(WIC, self.names), self.connection)
        models = [resolve(model, writers=True) for model in dict.fromkeys(named)]
        pool = read_pairs(self.data or wic_file("dev", terminal.note))
        pairs = seeded_sample(pool, self.limit, self.seed)
        training = {}
        if self.train:
            own = self.train == _OWN_TRAINING_SET
            pool = read_pairs(wic_file("train", terminal.note) if own else self.train)
            training = training_sample(pool, pairs, self.train_limit, self.seed)
        earlier = harness.resumed(WIC)
        wording = FIRST_WORDING if earlier and "wording" not in earlier.settings else WORDING
        return Grid(models, self.formats or [], pairs, training, self.composer, self.seed, wording)


GridFlags: TypeAlias = Annotated[_GridFlags, Group(_GridFlags)]


def wic(
    *,
    flags: GridFlags,
    as_published: Annotated[
        bool, option("--as-published", "", "Score a file of the study by its rules.", "Record")
    ] = False,
    min_correct: Annotated[
        str | None, option("--min-correct", "N", "Exit 1 below this: 60% or 383.", "Gates")
    ] = None,
    harness: HarnessFlags,
) -> None:
    """Test whether a model can tell if a word means the same in two sentences (Word-in-Context).

    Several --model and --format values give a grid.

    Example: decidedly eval wic --limit 100 --train wic
    """
    least = Minimum.parse("--min-correct", min_correct)
    harness.check(flags.data, flags.train)
    baseline = harness.baseline_arms(WIC)
    record = harness.read_input(WIC)
    if as_published and not (record and record.format == STUDY_FORMAT):
        raise InputError("--as-published needs --input with one of the study's recorded files.")
    if record is None:
        grid = flags.grid(harness)
        record = harness.record(lambda plan: run_wic(grid, plan))

    cells = score_wic(record, as_published=as_published)
    arms = [cell.arm() for cell in cells]
    tests = format_tests(arms)
    if harness.as_json:
        results = [cell.to_json() for cell in cells]
        terminal.print_json({"results": results, "comparisons": [it.to_json() for it in tests]})
    else:
        _print_results(arms, tests)
    for arm in arms:
        if arm.note:
            terminal.warn(arm.note)
    harness.conclude(record, arms, usual_gates(arms, least, baseline))


def _print_results(arms: list[Arm], tests: list[Comparison]) -> None:
    print_table(*figures_table(arms, "format"))
    if tests:
        terminal.print_line("")
        print_table(
            ["model", "from", "to", "fixed", "broke", "p", ""],
            [
                [
                    *(it.a.model, it.a.variant, it.b.variant),
                    *(str(len(it.fixed)), str(len(it.broke)), f"{it.p_value:.2g}", it.verdict),
                ]
                for it in tests
            ],
        )
    terminal.print_line("")
    print_table(*study.published_table())
    terminal.print_line(study.PUBLISHED_NOTE)

"""The `eval answers` command."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from decidedly.cli.flags.evals import Harness, HarnessFlags, LimitFlag
from decidedly.cli.flags.groups import (
    MODEL_HELP,
    BudgetFlags,
    ConnectionFlags,
    Group,
    named_values,
    option,
)
from decidedly.cli.flags.layout import LayoutFlags
from decidedly.cli.output import terminal
from decidedly.cli.output.printed_tables import print_table
from decidedly.errors import ModelError, Setting
from decidedly.evals.gates import check_arms, parse_minimum
from decidedly.evals.sampling import seeded_sample
from decidedly.evals.suites.answers.composer_variants import RANDOM, composer_variants
from decidedly.evals.suites.answers.grader_check import GraderCheck
from decidedly.evals.suites.answers.question_file import BUNDLED_QUESTIONS, read_questions
from decidedly.evals.suites.answers.run import AnswersExperiment, default_grader, run_answers
from decidedly.evals.suites.answers.scores import ANSWERS, score_answers
from decidedly.models.chance import ChanceDecider
from decidedly.models.model import models_named
from decidedly.models.resolving import names_in, resolve
from decidedly.tasks.compose.catalogue import COMPOSERS


@dataclass(frozen=True)
class _AnswersFlags:
    """The flags that say what `eval answers` runs."""

    connection: ConnectionFlags
    budget: BudgetFlags
    layout: LayoutFlags
    questions: Annotated[
        Path | None, option("--questions", "FILE", "A table with answers, or one a line.")
    ] = None
    composers: Annotated[
        list[str] | None,
        option("--composer", "NAME", f"{', '.join(COMPOSERS)} or {RANDOM}; by default all."),
    ] = None
    limit: LimitFlag = None
    seeds: Annotated[int, option("--seeds", "N", "Answer each question with N seeds.")] = 1
    varied: Annotated[
        list[str] | None, option("--vary", "NAME=A,B", "Try each value of a setting: tries=1,3.")
    ] = None
    model: Annotated[str | None, option("--model", "MODEL", MODEL_HELP, "Model")] = None
    judge: Annotated[
        str | None, option("--judge", "MODEL", "Grades; local:xlarge unless it wrote.", "Model")
    ] = None
    writer: Annotated[
        str | None,
        option("--writer", "MODEL", "A chat: model, as a free-writing control.", "Model"),
    ] = None

    def experiment(self, harness: Harness) -> AnswersExperiment:
        """Read the questions and resolve the models."""
        model_name = harness.model_names(ANSWERS, [self.model])[0]
        grader_name = self.judge
        if grader_name is None and (earlier := harness.read_resumed(ANSWERS)):
            grader_name = names_in(str(earlier.settings.get("judge")))[0]
        names = [model_name, *(name for name in (grader_name, self.writer) if name)]
        named = dict(zip(names, models_named(names, self.connection), strict=True))
        model = resolve(named[model_name], "compose")
        varied = {
            name.replace("-", "_"): [value.strip() for value in values.split(",")]
            for name, values in named_values(self.varied, "--vary").items()
        }
        questions = read_questions(self.questions or BUNDLED_QUESTIONS, self.layout)
        return AnswersExperiment(
            seeded_sample(questions, self.limit, seed=0),
            composer_variants(self.composers or [], varied),
            model,
            resolve(named[grader_name]) if grader_name else default_grader(model),
            resolve(named[self.writer], needs="choices", writers=True) if self.writer else None,
            self.seeds,
            self.budget,
        )


def answers(
    *,
    flags: Annotated[_AnswersFlags, Group(_AnswersFlags)],
    min_correct: Annotated[
        str | None, option("--min-correct", "N", "Exit 1 below this: 30% or 12.", "Gates")
    ] = None,
    harness: HarnessFlags,
) -> None:
    """Compare composers: how correct, complete and well graded their answers are, at what cost.

    With no --questions it asks twelve test questions. A budget applies to each answer.

    Example: decidedly eval answers --composer talk --composer random --seeds 2
    """
    minimum = parse_minimum(Setting("min_correct"), min_correct)
    harness.check_files(flags.questions)
    baseline = harness.baseline_arms(ANSWERS)
    record = harness.read_input(ANSWERS)
    if record is None:
        experiment = flags.experiment(harness)
        record = harness.run(lambda options: run_answers(experiment, options))
        tested = [row for row in record.rows if experiment.is_under_test(row)]
        if all(row.failed for row in tested):
            raise ModelError(f"Every call failed: {tested[0].error}")
        if any(row.partial for row in record.rows):
            terminal.warn(
                "Some answers have no grade; --resume grades them without composing anew."
            )

    results = score_answers(record)
    grader_check = GraderCheck.of(record)
    arms = [scores.arm() for scores in results]
    if harness.as_json:
        summaries = [scores.to_json() for scores in results]
        terminal.print_json({"results": summaries, "grader_check": grader_check.to_json()})
        terminal.note(grader_check)
    else:
        [table] = ANSWERS.tables(arms)
        print_table(table.header, table.rows)
        terminal.print_line(f"\n{table.caption}\n{grader_check}")
    # The random control is meant to fail, so gates pass over it unless it ran alone.
    gated = [arm for arm in arms if arm.model != ChanceDecider.name] or arms
    harness.conclude(record, arms, check_arms(gated, minimum, baseline))

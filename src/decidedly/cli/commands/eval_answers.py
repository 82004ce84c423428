"""The `eval answers` command."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeAlias

from decidedly.cli.flags.evals import Harness, HarnessFlags, LimitFlag
from decidedly.cli.flags.groups import (
    MODEL_HELP,
    BudgetFlags,
    ConnectionFlags,
    Group,
    named_values,
    option,
)
from decidedly.cli.output import terminal
from decidedly.cli.output.printed_tables import print_table
from decidedly.errors import ModelError
from decidedly.evals.arms import figures_table
from decidedly.evals.gates import Minimum, usual_gates
from decidedly.evals.sampling import seeded_sample
from decidedly.evals.suites.answers.composer_variants import RANDOM, entrants
from decidedly.evals.suites.answers.contest import Contest, default_judge, run_answers
from decidedly.evals.suites.answers.question_file import TWELVE, read_questions
from decidedly.evals.suites.answers.results import (
    ANSWERS,
    MODELLED_NOTE,
    GraderCheck,
    score_answers,
)
from decidedly.evals.suites.answers.rubric import BY_RUBRIC
from decidedly.models.chance import ChanceDecider
from decidedly.models.model import models_named
from decidedly.models.resolving import names_in, resolve
from decidedly.tasks.compose.catalogue import COMPOSERS


@dataclass(frozen=True)
class _ContestFlags:
    connection: ConnectionFlags
    budget: BudgetFlags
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

    def contest(self, harness: Harness) -> Contest:
        earlier = harness.resumed(ANSWERS)
        graded_by = names_in(str(earlier.settings.get("judge"))) if earlier else []
        own, judge = (
            harness.model_names(ANSWERS, [self.model])[0],
            self.judge or next(iter(graded_by), None),
        )
        names = [own, *filter(None, [judge, self.writer])]
        named = dict(zip(names, models_named(names, self.connection), strict=True))
        model = resolve(named[own], "compose")
        varied = {
            name.replace("-", "_"): [value.strip() for value in values.split(",")]
            for name, values in named_values(self.varied, "--vary").items()
        }
        return Contest(
            seeded_sample(read_questions(self.questions or TWELVE), self.limit, seed=0),
            entrants(self.composers or [], varied),
            model,
            resolve(named[judge]) if judge else default_judge(model),
            resolve(named[self.writer], needs="choices", writers=True) if self.writer else None,
            self.seeds,
            self.budget,
            BY_RUBRIC if earlier is None or earlier.settings.get("grading") else None,
        )


ContestFlags: TypeAlias = Annotated[_ContestFlags, Group(_ContestFlags)]


def answers(
    *,
    flags: ContestFlags,
    min_correct: Annotated[
        str | None, option("--min-correct", "N", "Exit 1 below this: 30% or 12.", "Gates")
    ] = None,
    harness: HarnessFlags,
) -> None:
    """Compare composers: how correct, complete and well graded their answers are, at what cost.

    With no --questions it asks twelve test questions. A budget applies to each answer.

    Example: decidedly eval answers --composer talk --composer random --seeds 2
    """
    least = Minimum.parse("--min-correct", min_correct)
    harness.check(flags.questions)
    baseline = harness.baseline_arms(ANSWERS)
    record = harness.read_input(ANSWERS)
    if record is None:
        contest = flags.contest(harness)
        record = harness.record(lambda plan: run_answers(contest, plan))
        tested = list(filter(contest.tests, record.rows))
        if all(row.failed for row in tested):
            raise ModelError(f"Every call failed: {tested[0].error}")
        if any(not (row.failed or row.finished) for row in record.rows):
            terminal.warn(
                "Some answers have no grade; --resume grades them without composing anew."
            )

    results, check = score_answers(record), GraderCheck.of(record)
    arms = [result.arm() for result in results]
    if harness.as_json:
        summaries = [result.to_json() for result in results]
        terminal.print_json({"results": summaries, "grader_check": check.to_json()})
        terminal.note(check)
    else:
        print_table(*figures_table(arms, "composer"))
        terminal.print_line(f"\n{MODELLED_NOTE}\n{check}")
    gated = [arm for arm in arms if arm.model != ChanceDecider.name]  # which is meant to fail
    harness.conclude(record, arms, usual_gates(gated or arms, least, baseline))

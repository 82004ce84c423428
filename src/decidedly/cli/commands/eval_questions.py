"""The `eval questions` command."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from decidedly.cli.flags.evals import HarnessFlags, LimitFlag
from decidedly.cli.flags.groups import MODEL_HELP, BudgetFlags, ConnectionFlags, ThinkFlag, option
from decidedly.cli.flags.layout import LayoutFlags
from decidedly.cli.flags.questions import QuestionFlags
from decidedly.cli.flags.tables import TextColumnFlag, texts_in
from decidedly.cli.flags.taught import TaughtFlag
from decidedly.cli.output import terminal
from decidedly.cli.output.printed_tables import print_table
from decidedly.errors import InputError, Setting
from decidedly.evals.arms import Arm
from decidedly.evals.gates import check_arms, parse_minimum
from decidedly.evals.suites.questions.cases import evaluation_cases
from decidedly.evals.suites.questions.figures import Evaluation
from decidedly.evals.suites.questions.result_tables import question_tables, tag_table
from decidedly.evals.suites.questions.run import run_questions
from decidedly.evals.suites.questions.scores import QUESTIONS, QuestionScores, score_questions
from decidedly.models.model import models_named
from decidedly.tables.reading import open_table
from decidedly.teaching.use import read_taught, resolve_judge, warn_if_taught_on

_SHOWN_CONFUSIONS = 3


def questions(
    *,
    given: QuestionFlags,
    cases: Annotated[
        Path | None,
        option("--cases", "TABLE", "Texts, and labels under each question's name.", "Table"),
    ] = None,
    text_columns: TextColumnFlag = None,
    layout: LayoutFlags,
    limit: LimitFlag = None,
    names: Annotated[
        list[str] | None, option("--model", "MODEL", f"{MODEL_HELP} Repeatable.", "Model")
    ] = None,
    connection: ConnectionFlags,
    think: ThinkFlag = False,
    taught_file: TaughtFlag = None,
    budget: BudgetFlags,
    min_correct: Annotated[
        str | None,
        option("--min-correct", "N", "Exit 1 if a question is below 80% or 42.", "Gates"),
    ] = None,
    harness: HarnessFlags,
) -> None:
    """Measure how often a model gives your labels to your questions, beside a baseline.

    Example: decidedly eval questions --questions questions.yaml --cases labelled.csv
    """
    minimum = parse_minimum(Setting("min_correct"), min_correct)
    harness.check_files(given.file, cases, taught_file)
    baseline = harness.baseline_arms(QUESTIONS)
    record = harness.read_input(QUESTIONS)
    if record is None:
        if cases is None:
            raise InputError("Give --cases TABLE, or a finished record with --input.")
        taught = read_taught(taught_file)
        asked = given.read() or (taught.questions if taught else None)
        connection = replace(connection, think=think)
        named = dict.fromkeys(models_named(harness.model_names(QUESTIONS, names), connection))
        models = [resolve_judge(model, asked, taught) for model in named]
        with open_table(cases, text_columns or [], layout) as table:
            sample = evaluation_cases(table, texts_in(table, text_columns), asked, limit)
        warn_if_taught_on(taught, [case.state for case in sample.values()])
        record = harness.run(lambda options: run_questions(sample, models, budget, options))

    results = score_questions(record)
    if not results:
        raise InputError(f"{record.source} has no row for any case.")
    arms = [arm for scores in results for arm in scores.arms()]
    if harness.as_json:
        evaluation = Evaluation.of([scores.figures for scores in results])
        terminal.print_json(evaluation.model_dump(mode="json"))
    else:
        _print_results(results, arms)
    harness.conclude(record, arms, check_arms(arms, minimum, baseline))


def _print_results(results: Sequence[QuestionScores], arms: Sequence[Arm]) -> None:
    for table in question_tables(arms) + [tag_table(arm) for arm in arms if arm.figures_by_tag]:
        print_table(table.header, table.rows)
        terminal.out.print(f"{table.caption}\n", style="dim")
    for scores in results:
        whose = f"{scores.model} " if len(results) > 1 else ""
        for name, figures in scores.figures.questions.items():
            commonest = [
                f"{confusion.label} as {confusion.given} ({confusion.count})"
                for confusion in figures.confusions[:_SHOWN_CONFUSIONS]
            ]
            if commonest and not figures.tags:
                terminal.print_line(f"{whose}{name} confused {'; '.join(commonest)}")
        if len(scores.figures.questions) > 1:
            overall = scores.figures.overall
            line = f"{overall.correct} of {overall.n} in all, majority {overall.majority}"
            if overall.f1 is not None:
                line += f"; F1 of yes {overall.f1:.2f}"
            terminal.print_line(whose + line)
    for arm in arms:
        if arm.note:
            terminal.warn(arm.note)

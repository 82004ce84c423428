"""The `eval pick` command."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from decidedly.cli.flags.evals import HarnessFlags, LimitFlag
from decidedly.cli.flags.groups import MODEL_HELP, BudgetFlags, ConnectionFlags, option
from decidedly.cli.flags.layout import LayoutFlags
from decidedly.cli.flags.pick import FieldFlags
from decidedly.cli.flags.tables import TextColumnFlag, texts_in
from decidedly.cli.output import terminal
from decidedly.cli.output.printed_tables import print_table
from decidedly.errors import InputError, Setting
from decidedly.evals.arms import Arm, figure_cell
from decidedly.evals.gates import Gate, check_arms, parse_minimum
from decidedly.evals.suites.pick.cases import pick_cases
from decidedly.evals.suites.pick.run import run_picks
from decidedly.evals.suites.pick.scores import PICK, PickScores, score_picks
from decidedly.models.model import models_named
from decidedly.models.resolving import resolve
from decidedly.tables.reading import open_table


def pick(
    *,
    asked: FieldFlags,
    cases: Annotated[
        Path | None,
        option("--cases", "TABLE", "Texts, and labels under each field's name.", "Table"),
    ] = None,
    text_columns: TextColumnFlag = None,
    layout: LayoutFlags,
    limit: LimitFlag = None,
    names: Annotated[
        list[str] | None, option("--model", "MODEL", f"{MODEL_HELP} Repeatable.", "Model")
    ] = None,
    connection: ConnectionFlags,
    budget: BudgetFlags,
    min_correct: Annotated[
        str | None,
        option("--min-correct", "N", "Exit 1 if a field is below 80% or 42.", "Gates"),
    ] = None,
    min_f1: Annotated[
        float | None,
        option("--min-f1", "F1", "Exit 1 if the F1 over all fields is below this.", "Gates"),
    ] = None,
    harness: HarnessFlags,
) -> None:
    """Measure how often pick finds your labelled values, and leaves absent ones empty.

    Example: decidedly eval pick --field city --field date --cases labelled.csv
    """
    minimum = parse_minimum(Setting("min_correct"), min_correct)
    if min_f1 is not None and not 0 <= min_f1 <= 1:
        raise InputError(f"--min-f1 takes a number from 0 to 1, not {min_f1:g}.")
    harness.check_files(asked.schema, cases)
    baseline = harness.baseline_arms(PICK)
    record = harness.read_input(PICK)
    if record is None:
        if cases is None:
            raise InputError("Give --cases TABLE, or a finished record with --input.")
        spec = asked.spec()
        named = dict.fromkeys(models_named(harness.model_names(PICK, names), connection))
        models = [resolve(model) for model in named]
        with open_table(cases, text_columns or [], layout) as table:
            sample = pick_cases(table, texts_in(table, text_columns), spec, limit)
        record = harness.run(lambda options: run_picks(sample, spec, models, budget, options))

    results = score_picks(record)
    arms = [arm for scores in results for arm in scores.arms()]
    if not arms:
        raise InputError(f"{record.source} has no row for any case.")
    if harness.as_json:
        summaries = [scores.to_json() for scores in results]
        terminal.print_json({**summaries[0], "results": summaries})
    else:
        _print_results(results, arms)
    gates = check_arms(arms, minimum, baseline)
    if min_f1 is not None:
        gates += [_f1_gate(scores, min_f1) for scores in results]
    harness.conclude(record, arms, gates)


def _f1_gate(scores: PickScores, least: float) -> Gate:
    f1 = scores.overall.f1 or 0.0
    detail = f"{scores.model} has an F1 of {f1:.3f} against a minimum of {least:g}"
    return Gate(Setting("min_f1"), f1 >= least, detail)


def _print_results(results: Sequence[PickScores], arms: Sequence[Arm]) -> None:
    for table in PICK.tables(arms):
        print_table(table.header, table.rows)
    terminal.out.print(
        "absent: the accuracy of never picking. wrong: values that differ from their labels.\n",
        style="dim",
    )
    for scores in results:
        whose = f"{scores.model} " if len(results) > 1 else ""
        overall = scores.overall
        f1 = figure_cell(overall.f1, "; F1 {:.2f}")
        terminal.print_line(f"{whose}{overall.correct} of {overall.n} in all{f1}")

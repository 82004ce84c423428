"""The teach command."""

import asyncio
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from decidedly.cli.commands.suggest import write_suggestions
from decidedly.cli.flags.groups import BudgetFlags, JsonFlag, ModelFlags, command, option
from decidedly.cli.flags.questions import QuestionFlags
from decidedly.cli.flags.tables import TextColumnFlag, texts_in
from decidedly.cli.output import terminal
from decidedly.cli.output.row_counter import RowCounter
from decidedly.cli.output.teach_results import print_teaching, teaching_json
from decidedly.errors import InputError
from decidedly.evals.suites.choices.cases import ChoiceCases
from decidedly.files.outputs import check_outputs
from decidedly.running.budget import LimitError
from decidedly.running.task_files import read_menu
from decidedly.tables.cases import labelled_cases
from decidedly.tables.table import open_table
from decidedly.tasks.ask.question_set import Questions
from decidedly.tasks.choose.decision import whole_questions
from decidedly.teaching.labels import Labelled, labels_of_cases, labels_of_menu
from decidedly.teaching.runs import JUDGE_CELLS, run_teach
from decidedly.teaching.use import accuracy_level, read_taught

commands = typer.Typer()

_NEXT = "What to label next"
_GO_ON = "What was read is kept; repeat the command to go on."


@command(commands, "Decide")
def teach(
    *,
    given: QuestionFlags,
    cases: Annotated[
        Path | None, option("--cases", "TABLE", "Texts, and labels under each question's name.")
    ] = None,
    menu_file: Annotated[
        Path | None, option("--options", "FILE", "Teach a menu, from `eval choices`' cases.")
    ] = None,
    output: Annotated[
        Path | None, option("--output", "FILE", "The taught file, or the suggested rows.")
    ] = None,
    accuracy: Annotated[
        str | None, option("--accuracy", "95%", "Say how many answers would be this often right.")
    ] = None,
    judge_cells: Annotated[
        int,
        option("--judge-cells", "N", f"Labels that the judge tries; {JUDGE_CELLS} by default."),
    ] = JUDGE_CELLS,
    suggest: Annotated[
        int | None, option("--suggest", "N", "Write the N rows most worth labelling.", _NEXT)
    ] = None,
    pool: Annotated[Path | None, option("--input", "TABLE", "Rows with no labels.", _NEXT)] = None,
    taught: Annotated[
        Path | None, option("--taught", "FILE", "What is known so far; or give --cases.", _NEXT)
    ] = None,
    text_columns: TextColumnFlag = None,
    as_json: JsonFlag = False,
    model: ModelFlags,
    budget: BudgetFlags,
) -> None:
    """Learn your questions from a few labels, for --taught on ask, choose, eval, serve and ui.

    The model is local by default, even with a key. --model embed needs no judge, and takes seconds.

    Example: decidedly teach --questions questions.yaml --cases labelled.csv --output taught.json
    """
    if (suggest is None) != (pool is None):
        raise InputError("--suggest N goes with --input TABLE; labelled rows go to --cases.")
    if suggest is None and (cases is None or output is None or taught):
        raise InputError("Give --cases TABLE and --output FILE, or --suggest N and --input TABLE.")
    level = None if accuracy is None else accuracy_level(accuracy)
    output = None if suggest is not None and str(output) == "-" else output
    check_outputs([output], [given.file, cases, menu_file, pool, taught])
    asked = given.read()
    if asked and menu_file:
        raise InputError("Give either questions or --options.")
    if suggest is not None and pool is not None:
        known = read_taught(taught) or (
            _labels(cases, asked, menu_file, text_columns) if cases else {}
        )
        write_suggestions(suggest, pool, text_columns, known, asked, model, budget, output)
        return

    assert cases is not None
    assert output is not None
    labelled = _labels(cases, asked, menu_file, text_columns)
    try:
        with terminal.live_area() as live:
            progress = RowCounter(live)
            course = run_teach(labelled, output, model, budget, judge_cells, progress)
            teaching, written = asyncio.run(course)
    except KeyboardInterrupt:
        terminal.warn(f"Interrupted. {_GO_ON}")
        raise
    except LimitError as error:
        error.args = (*error.args, f" {_GO_ON}")
        raise
    promises = {
        name: written.explain(name, question, level)
        for name, question in written.questions.items()
        if level
    }
    if as_json:
        terminal.print_json(teaching_json(teaching, promises))
    print_teaching(teaching, promises, figures=not as_json)


def _labels(
    cases: Path, asked: Questions | None, options: Path | None, text_columns: list[str] | None
) -> Mapping[str, Labelled]:
    if options and cases.suffix.lower() not in (".csv", ".tsv"):
        exam = ChoiceCases.read(cases, options)
        for warning in exam.unoffered():
            terminal.warn(f"warning: {warning}")
        expected = ((f"case {it.id}", it.intent, it.expect) for it in exam.cases)
        return labels_of_menu(exam.menu, expected)
    menu = read_menu(options) if options else None
    asked = whole_questions(menu) if menu else asked
    with open_table(cases, text_columns or []) as table:
        rows = labelled_cases(table, texts_in(table, text_columns), asked)
    return labels_of_cases(rows, asked, menu)

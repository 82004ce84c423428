"""The `teach` command, which writes a taught file or, with `--suggest`, rows to label next."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from decidedly.cli.commands.suggest import write_suggestions
from decidedly.cli.flags.groups import BudgetFlags, JsonFlag, ModelFlags, command, option
from decidedly.cli.flags.layout import LayoutFlags
from decidedly.cli.flags.questions import QuestionFlags
from decidedly.cli.flags.tables import OverwriteFlag, TextColumnFlag, texts_in
from decidedly.cli.output import terminal
from decidedly.cli.output.row_counter import RowCounter
from decidedly.cli.output.teach_results import (
    print_teaching,
    print_teaching_estimate,
    teaching_json,
)
from decidedly.errors import InputError
from decidedly.evals.suites.choices.cases import ChoiceCases
from decidedly.files.outputs import check_outputs
from decidedly.progress import Progress
from decidedly.running.budget import LimitError
from decidedly.running.task_files import read_menu
from decidedly.tables.cases import labelled_cases
from decidedly.tables.layout import Layout
from decidedly.tables.reading import open_table
from decidedly.tasks.ask.question_set import Questions
from decidedly.tasks.choose.decision import whole_questions
from decidedly.teaching.labels import Labelled, labels_of_cases, labels_of_menu
from decidedly.teaching.runs import (
    JUDGE_CELLS,
    UnlabelledTable,
    check_taught_output,
    model_to_teach,
    run_teach,
)
from decidedly.teaching.use import accuracy_level, read_taught

T = TypeVar("T")

commands = typer.Typer()

_PANEL = "What to label next"
_HOW_TO_GO_ON = "What was read is kept; repeat the command to go on."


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
        option("--judge-cells", "N", f"Bounds the work; {JUDGE_CELLS} is about ten minutes."),
    ] = JUDGE_CELLS,
    learn: Annotated[
        bool, typer.Option("--learn", help="The server's model may be learned from.")
    ] = False,
    suggest: Annotated[
        int | None, option("--suggest", "N", "Write the N rows most worth labelling.", _PANEL)
    ] = None,
    pool: Annotated[
        Path | None, option("--input", "TABLE", "Rows with no labels, to learn from.")
    ] = None,
    taught: Annotated[
        Path | None, option("--taught", "FILE", "What is known so far; or give --cases.", _PANEL)
    ] = None,
    text_columns: TextColumnFlag = None,
    layout: LayoutFlags,
    overwrite: OverwriteFlag = False,
    dry_run: Annotated[
        bool, option("--dry-run", "", "Estimate time and cost; teach nothing.")
    ] = False,
    as_json: JsonFlag = False,
    model: ModelFlags,
    budget: BudgetFlags,
) -> None:
    """Learn your questions from a few labels or none, for --taught on other commands.

    The model is local by default, even with a key. --model embed needs no judge, and takes seconds.

    Example: decidedly teach --questions questions.yaml --cases labelled.csv --output taught.json
    """
    if suggest is not None and pool is None:
        raise InputError("--suggest N goes with --input TABLE; labelled rows go to --cases.")
    if dry_run and (cases is None or pool):
        raise InputError("--dry-run goes with --cases alone. For --input, ask has one.")
    if suggest is None and (not (cases or pool) or not (output or dry_run) or taught):
        raise InputError(
            "Give --output FILE with labelled rows in --cases TABLE, unlabelled ones in --input "
            "TABLE, or both; or give --suggest N."
        )
    level = None if accuracy is None else accuracy_level(accuracy)
    if suggest is not None and str(output) == "-":
        output = None
    check_outputs([output], [given.file, cases, menu_file, pool, taught])
    asked = given.read()
    if asked and menu_file:
        raise InputError("Give either questions or --options.")
    if suggest is not None and pool is not None:
        so_far = _read_labels(cases, asked, menu_file, text_columns, Layout()) if cases else {}
        known = read_taught(taught)
        write_suggestions(
            suggest,
            pool,
            text_columns,
            layout,
            so_far,
            known,
            asked,
            model,
            budget,
            output,
            overwrite,
        )
        return

    if not overwrite:
        check_taught_output(output)
    # The flags that say how a file is read are about --input, where there is one.
    cases_layout = Layout() if pool else layout
    labelled = _read_labels(cases, asked, menu_file, text_columns, cases_layout) if cases else {}
    if dry_run:
        print_teaching_estimate(
            labelled, model_to_teach(model, judge_cells), judge_cells, budget, as_json=as_json
        )
        return
    assert output is not None
    with ExitStack() as opened:
        unlabelled = None
        if pool:
            if not (asked or labelled):
                raise InputError("Give the questions to learn, as with --questions FILE.")
            table = opened.enter_context(open_table(pool, text_columns or [], layout))
            unlabelled = UnlabelledTable(table, texts_in(table, text_columns), asked or {})
        run = partial(run_teach, labelled, output, model, budget, judge_cells, learn=learn)
        teaching, written = _with_progress(
            partial(run, sources=[cases, pool], unlabelled=unlabelled)
        )
    thresholds = {}
    if level is not None:
        for name, question in written.questions.items():
            thresholds[name] = written.explain(name, question, level)
    if as_json:
        terminal.print_json(teaching_json(teaching, thresholds))
    print_teaching(teaching, thresholds, with_table=not as_json)


def _with_progress(teach_showing: Callable[[Progress], Coroutine[Any, Any, T]]) -> T:
    """Teach behind a progress bar. If the run is stopped, tell the user how to go on."""
    try:
        with terminal.live_area() as live:
            return asyncio.run(teach_showing(RowCounter(live)))
    except KeyboardInterrupt:
        terminal.warn(f"Interrupted. {_HOW_TO_GO_ON}")
        raise
    except LimitError as error:
        error.args = (*error.args, f" {_HOW_TO_GO_ON}")
        raise


def _read_labels(
    cases: Path,
    asked: Questions | None,
    menu_file: Path | None,
    text_columns: list[str] | None,
    layout: Layout,
) -> Mapping[str, Labelled]:
    """Read labels from a table or, for a menu, from a file of cases for `eval choices`."""
    if menu_file and cases.suffix.lower() not in (".csv", ".tsv", ".xlsx", ".parquet"):
        menu_cases = ChoiceCases.read(cases, menu_file)
        for warning in menu_cases.unoffered():
            terminal.warn(f"warning: {warning}")
        expected = ((f"case {case.id}", case.intent, case.expect) for case in menu_cases.cases)
        return labels_of_menu(menu_cases.menu, expected)
    menu = read_menu(menu_file) if menu_file else None
    if menu:
        asked = whole_questions(menu)
    with open_table(cases, text_columns or [], layout) as table:
        rows = labelled_cases(table, texts_in(table, text_columns), asked)
    return labels_of_cases(rows, asked, menu)

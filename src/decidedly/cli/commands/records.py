"""The commands that measure: eval, compare and report."""

from pathlib import Path
from typing import Annotated

import typer

from decidedly.cli.commands import eval_answers, eval_choices, eval_pick, eval_questions, eval_wic
from decidedly.cli.flags.evals import CasesFlag, OptionsFlag
from decidedly.cli.flags.groups import JsonFlag, command, option
from decidedly.cli.output import terminal
from decidedly.cli.output.printed_tables import print_table
from decidedly.evals.comparing import Comparison, compare_all
from decidedly.evals.records import read_record
from decidedly.evals.report.formats import as_csv, as_html, as_markdown
from decidedly.evals.report.sections import read_sections
from decidedly.evals.suites.catalogue import arms_of
from decidedly.files.outputs import check_outputs, write_text
from decidedly.flag_names import as_flag

commands = typer.Typer()

_suites = typer.Typer(help="Measure a model or a composer.\n\nExample: decidedly eval choices")
for _suite in (
    eval_questions.questions,
    eval_pick.pick,
    eval_choices.choices,
    eval_wic.wic,
    eval_answers.answers,
):
    command(_suites)(_suite)
commands.add_typer(_suites, name="eval", rich_help_panel="Measure")

_VERDICTS = {
    "better": "B is better",
    "worse": "B is worse",
    "noise": "The difference is within noise",
}


@command(commands, "Measure")
def compare(
    before: Annotated[Path, typer.Argument(metavar="A", show_default=False)],
    after: Annotated[Path, typer.Argument(metavar="B", show_default=False)],
    cases: CasesFlag = None,
    options: OptionsFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Say what record B fixed and broke since record A, and whether that is more than noise.

    Example: decidedly compare before.json after.json
    """
    comparisons = compare_all(
        arms_of(read_record(before), cases, options), arms_of(read_record(after), cases, options)
    )
    if as_json:
        terminal.print_json({"comparisons": [comparison.to_json() for comparison in comparisons]})
        return
    for number, comparison in enumerate(comparisons):
        if number:
            terminal.print_line("")
        _print_comparison(comparison)


def _print_comparison(comparison: Comparison) -> None:
    shared = comparison.shared
    sides = [
        ("A", comparison.a, comparison.passed_in_a),
        ("B", comparison.b, comparison.passed_in_b),
    ]
    print_table(
        ["", f"{shared.cases} shared cases", "passed", "rate (95% interval)"],
        [(name, arm.label, str(share), share.percent()) for name, arm, share in sides],
    )
    for title, changes in (("fixed", shared.fixed), ("broke", shared.broke)):
        if changes:
            terminal.print_line("")
            print_table(
                [title, "A", "B"],
                [(change.after.id, change.before.given, change.after.given) for change in changes],
            )
    answered = comparison.answered
    terminal.print_line("")
    if comparison.has_failed_calls:
        terminal.print_line(
            f"Failed calls are left out of the test, which rests on {answered.cases} of the cases."
        )
    terminal.print_line(
        f"{_VERDICTS[comparison.verdict]}: "
        f"{len(answered.fixed)} fixed, {len(answered.broke)} broke, "
        f"p = {comparison.p_value:.2g} (exact sign test)."
    )


@command(commands, "Measure")
def report(
    records: Annotated[list[Path], typer.Argument(metavar="RECORD...", show_default=False)],
    html: Annotated[
        Path | None, option("--html", "FILE", "One self-contained page, with charts.")
    ] = None,
    markdown: Annotated[Path | None, option("--markdown", "FILE", "Figures and misses.")] = None,
    csv: Annotated[Path | None, option("--csv", "FILE", "A row for every case.")] = None,
    cases: CasesFlag = None,
    options: OptionsFlag = None,
) -> None:
    """Make one report from any records. With no file named, it prints Markdown.

    Example: decidedly report choices.json wic.json --html report.html
    """
    check_outputs([html, markdown, csv], [*records, cases, options])
    sections = read_sections(records, cases, options, as_flag)
    for path, render in ((html, as_html), (markdown, as_markdown), (csv, as_csv)):
        if path:
            write_text(path, render(sections), [*records, cases])
            terminal.note(f"Wrote {path}.")
    if not (html or markdown or csv):
        terminal.print_line(as_markdown(sections).rstrip())

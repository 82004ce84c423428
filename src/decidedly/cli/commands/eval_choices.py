"""The `eval choices` command."""

from dataclasses import replace
from typing import Annotated

from decidedly.cli.flags.evals import CasesFlag, HarnessFlags, OptionsFlag
from decidedly.cli.flags.groups import (
    BudgetFlags,
    Group,
    ModelFlags,
    ThinkFlag,
    named_values,
    option,
)
from decidedly.cli.flags.taught import TaughtFlag
from decidedly.cli.output import terminal
from decidedly.cli.output.printed_tables import print_table
from decidedly.errors import InputError, Setting
from decidedly.evals.gates import parse_minimum
from decidedly.evals.records import Record
from decidedly.evals.suites.choices.call_options import CallOptions
from decidedly.evals.suites.choices.cases import ChoiceCases
from decidedly.evals.suites.choices.rows import ChoiceRow
from decidedly.evals.suites.choices.run import run_choices
from decidedly.evals.suites.choices.scores import CHOICES, ChoiceScores
from decidedly.models.back_ends import DEFAULT_MAX_CALLS
from decidedly.tasks.choose.decision import whole_questions
from decidedly.teaching.use import read_taught, resolve_judge, warn_if_taught_on

_MAX_WARNINGS = 10
_CAUSES = {
    "missing": "not recorded",
    "failed": "failed calls",
    "format": "not JSON",
    "not_offered": "off the menu",
}


def _call_options(
    repeat: Annotated[int, option("--repeat", "N", "Ask each case N times.", "Calls")] = 1,
    max_calls: Annotated[
        int | None,
        option(
            "--max-calls",
            "N",
            f"Send nothing if more are needed; {DEFAULT_MAX_CALLS} on hf: and route:.",
            "Calls",
        ),
    ] = None,
    batch: Annotated[
        int | None, option("--batch", "K", "Make only the Kth lot of calls, from 1.", "Calls")
    ] = None,
    headers: Annotated[
        list[str] | None, option("--header", "'NAME: VALUE'", "A header for route:.", "Calls")
    ] = None,
    paths: Annotated[
        list[str] | None,
        option("--map", "FIELD=PATH", "Where a route's reply holds it: pace=config.wpm.", "Calls"),
    ] = None,
) -> CallOptions:
    """Return the calls that the flags ask for."""
    by_name = {}
    for header in headers or []:
        name, colon, value = header.partition(":")
        if not colon or not name.strip():
            raise InputError("--header takes 'NAME: VALUE'.")  # what was given may be a secret
        by_name[name.strip()] = value.strip()
    return CallOptions(repeat, max_calls, batch, by_name, named_values(paths, "--map"))


def choices(
    *,
    cases: CasesFlag = None,
    options: OptionsFlag = None,
    only_recorded: Annotated[
        bool, option("--only-recorded", "", "Drop the cases that have no row.")
    ] = False,
    model: ModelFlags,
    think: ThinkFlag = False,
    taught_file: TaughtFlag = None,
    calls: Annotated[CallOptions, Group(_call_options)],
    min_explicit: Annotated[
        str | None, option("--min-explicit", "N", "Exit 1 below this: 85% or 42.", "Gates")
    ] = None,
    min_contrast: Annotated[
        str | None, option("--min-contrast", "N", "The same, for contrast pairs.", "Gates")
    ] = None,
    budget: BudgetFlags,
    harness: HarnessFlags,
) -> None:
    """Check that a model's choices are valid, follow explicit wishes and differ for opposite ones.

    With no files it runs a bundled suite on a reading app's menu.
    Besides the usual models, --model takes embed, chat:NAME, hf:NAME and route:URL.

    Example: decidedly eval choices --cases cases.json --options menu.json --output run.json
    """
    least_explicit = parse_minimum(Setting("min_explicit"), min_explicit)
    least_contrast = parse_minimum(Setting("min_contrast"), min_contrast)
    harness.check_files(cases, options, taught_file)
    baseline = harness.read_baseline(CHOICES)
    record = harness.read_input(CHOICES)
    if record:
        case_set = ChoiceCases.for_record(record, cases, options)
    else:
        case_set = ChoiceCases.read(cases, options)
    if baseline:
        _require_some_case(baseline, case_set)
    if record and only_recorded:
        _require_some_case(record, case_set)
    _print_warnings(case_set)
    if record is None:
        taught = read_taught(taught_file)
        model = replace(model, name=harness.model_names(CHOICES, [model.name])[0], think=think)
        judge = resolve_judge(model, whole_questions(case_set.menu), taught, writers=True)
        warn_if_taught_on(taught, [case.intent for case in case_set.cases])
        record = harness.run(
            lambda run_options: run_choices(case_set, judge, calls, budget, run_options)
        )

    scores = ChoiceScores(record, case_set, only_recorded=only_recorded or calls.batch is not None)
    if harness.as_json:
        terminal.print_json(scores.to_json())
    else:
        _print_scores(scores)
    gates = []
    if least_explicit:
        gates.append(least_explicit.check(scores.explicit))
    if least_contrast:
        gates.append(least_contrast.check(scores.contrast))
    if baseline:
        gates += scores.check_baseline(baseline)
    harness.conclude(record, [scores.arm()], gates)


def _require_some_case(record: Record[ChoiceRow], case_set: ChoiceCases) -> None:
    """Refuse a record that has none of the cases, since it would pass any gate."""
    if not case_set.only({row.id for row in record.rows}).cases:
        raise InputError(f"{record.source} has no row for any of these cases.")


def _print_warnings(case_set: ChoiceCases) -> None:
    warnings = list(case_set.warnings())
    for warning in warnings[:_MAX_WARNINGS]:
        terminal.warn(f"warning: {warning}")
    if len(warnings) > _MAX_WARNINGS:
        terminal.warn(f"warning: and {len(warnings) - _MAX_WARNINGS:,} more of the kind.")


def _print_scores(scores: ChoiceScores) -> None:
    causes = [f"{count} {_CAUSES[cause]}" for cause, count in scores.invalid_causes.items()]
    print_table(
        [scores.record.model, "passed", "rate (95% interval)", ""],
        [
            ("valid", str(scores.valid), scores.valid.percent(), ", ".join(causes)),
            ("explicit", str(scores.explicit), scores.explicit.percent(), f"{scores.wrong} wrong"),
            ("contrast", str(scores.contrast), scores.contrast.percent(), ""),
        ],
    )
    distinct = ", ".join(f"{field} {count}" for field, count in scores.distinct().items())
    terminal.print_line(f"\nDistinct values: {distinct}")
    usage = scores.usage()
    terminal.print_line(
        f"Usage: {usage['prompt_tokens']:,} tokens in, {usage['completion_tokens']:,} out; "
        f"unreported for {usage['unreported']:,}"
    )
    misses = dict.fromkeys((miss.id, miss.expected, miss.given) for miss in scores.misses())
    if misses:
        terminal.print_line("")
        print_table(["missed", "expected", "got"], misses)
    if scores.missed_groups:
        terminal.print_line(f"\nPairs without contrast: {', '.join(scores.missed_groups)}")
    stability = [
        (case_id, str(share), f"{share.interval[0]:.0%}")
        for case_id, share in scores.stability().items()
    ]
    if stability:
        terminal.print_line("")
        print_table(["stability", "passed", "at least (95%)"], stability)

"""The `eval choices` command."""

from dataclasses import replace
from typing import Annotated, TypeAlias

from decidedly.cli.flags.evals import CasesFlag, HarnessFlags, OptionsFlag
from decidedly.cli.flags.groups import Group, ModelFlags, named_values, option
from decidedly.cli.flags.taught import TaughtFlag, warn_of_seen
from decidedly.cli.output import terminal
from decidedly.cli.output.printed_tables import print_table
from decidedly.errors import InputError
from decidedly.evals.gates import Minimum
from decidedly.evals.suites.choices.calls import Calls, run_choices
from decidedly.evals.suites.choices.cases import ChoiceCases
from decidedly.evals.suites.choices.scorecard import CHOICES, Scorecard
from decidedly.models.back_ends import DEFAULT_MAX_CALLS
from decidedly.tasks.choose.decision import whole_questions
from decidedly.teaching.use import read_taught, resolve_judge

_MOST_WARNINGS = 10
_FAULTS = {
    "missing": "not recorded",
    "failed": "failed calls",
    "format": "not JSON",
    "not_offered": "off the menu",
}


def _calls(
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
) -> Calls:
    parts = [header.partition(":") for header in headers or []]
    if not all(name.strip() and colon for name, colon, _ in parts):
        raise InputError("--header takes 'NAME: VALUE'.")  # what was given may be a secret
    by_name = {name.strip(): value.strip() for name, _, value in parts}
    return Calls(repeat, max_calls, batch, by_name, named_values(paths, "--map"))


CallsFlags: TypeAlias = Annotated[Calls, Group(_calls)]


def choices(
    *,
    cases: CasesFlag = None,
    options: OptionsFlag = None,
    only_recorded: Annotated[
        bool, option("--only-recorded", "", "Drop the cases that have no row.")
    ] = False,
    model: ModelFlags,
    taught_file: TaughtFlag = None,
    calls: CallsFlags,
    min_explicit: Annotated[
        str | None, option("--min-explicit", "N", "Exit 1 below this: 85% or 42.", "Gates")
    ] = None,
    min_contrast: Annotated[
        str | None, option("--min-contrast", "N", "The same, for contrast pairs.", "Gates")
    ] = None,
    harness: HarnessFlags,
) -> None:
    """Check that a model's choices are valid, follow explicit wishes and differ for opposite ones.

    With no files it runs a bundled suite on a reading app's menu.
    Besides the usual models, --model takes embed, chat:NAME, hf:NAME and route:URL.

    Example: decidedly eval choices --cases cases.json --options menu.json --output run.json
    """
    least_explicit = Minimum.parse("--min-explicit", min_explicit)
    least_contrast = Minimum.parse("--min-contrast", min_contrast)
    harness.check(cases, options, taught_file)
    baseline = harness.read_baseline(CHOICES)
    record = harness.read_input(CHOICES)
    exam = (
        ChoiceCases.for_record(record, cases, options)
        if record
        else ChoiceCases.read(cases, options)
    )
    # With nothing in common, these would score no case, and so pass any gate.
    for given in filter(None, [baseline, record if only_recorded else None]):
        if not exam.only({row.id for row in given.rows}).cases:
            raise InputError(f"{given.source} has no row for any of these cases.")
    _warn_of_slips(exam)
    if record is None:
        taught = read_taught(taught_file)
        model = replace(model, name=harness.model_names(CHOICES, [model.name])[0])
        judge = resolve_judge(model, whole_questions(exam.menu), taught, writers=True)
        warn_of_seen(taught, [case.intent for case in exam.cases])
        record = harness.record(lambda plan: run_choices(exam, judge, calls, plan))

    card = Scorecard(record, exam, only_recorded=only_recorded or calls.batch is not None)
    if harness.as_json:
        terminal.print_json(card.to_json())
    else:
        _print_card(card)
    minimums = [(least_explicit, card.explicit), (least_contrast, card.contrast)]
    gates = [least.check(share) for least, share in minimums if least]
    harness.conclude(record, [card.arm()], [*gates, *(card.against(baseline) if baseline else [])])


def _warn_of_slips(exam: ChoiceCases) -> None:
    warnings = list(exam.warnings())
    for warning in warnings[:_MOST_WARNINGS]:
        terminal.warn(f"warning: {warning}")
    if len(warnings) > _MOST_WARNINGS:
        terminal.warn(f"warning: and {len(warnings) - _MOST_WARNINGS:,} more of the kind.")


def _print_card(card: Scorecard) -> None:
    faults = ", ".join(f"{count} {_FAULTS[fault]}" for fault, count in card.faults.items())
    print_table(
        [card.record.model, "passed", "rate (95% interval)", ""],
        [
            ("valid", str(card.valid), card.valid.percent(), faults),
            ("explicit", str(card.explicit), card.explicit.percent(), f"{card.wrong} wrong"),
            ("contrast", str(card.contrast), card.contrast.percent(), ""),
        ],
    )
    distinct = ", ".join(f"{field} {count}" for field, count in card.distinct().items())
    terminal.print_line(f"\nDistinct values: {distinct}")
    terminal.print_line(
        "Usage: {prompt_tokens:,} tokens in, {completion_tokens:,} out; "
        "unreported for {unreported:,}".format_map(card.usage())
    )
    misses = dict.fromkeys(sample.outcome() for sample in card.samples if not sample.passed)
    if misses:
        terminal.print_line("")
        print_table(
            ["missed", "expected", "got"], [(it.id, it.expected, it.given) for it in misses]
        )
    if card.missed_groups:
        terminal.print_line(f"\nPairs without contrast: {', '.join(card.missed_groups)}")
    if stability := card.stability():
        terminal.print_line("")
        print_table(
            ["stability", "passed", "at least (95%)"],
            [(id_, str(share), f"{share.interval[0]:.0%}") for id_, share in stability.items()],
        )

"""Shows the figures and warnings of `teach`, for a person or as JSON."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, TypeAlias

from decidedly.cli.output import terminal
from decidedly.cli.output.printed_tables import print_table
from decidedly.cli.output.table_results import print_dry_run
from decidedly.evals.statistics import Share
from decidedly.models.back_ends import back_end_of
from decidedly.models.resolving import ResolvedModel
from decidedly.running.budget import Budget
from decidedly.tables.cases import DRAWN_AT_RANDOM, DRAWN_COLUMN
from decidedly.tables.filling import RowCounts
from decidedly.teaching.labels import Labelled
from decidedly.teaching.reports import Learned, Tally, Teaching, Unread

if TYPE_CHECKING:
    from decidedly.teaching.prediction.sure_answers import ExplainedThreshold

# Each question has one if `--accuracy` was given.
_Thresholds: TypeAlias = Mapping[str, "ExplainedThreshold"]

_SHOWN_WARNINGS = 4


def print_teaching_estimate(
    labelled: Mapping[str, Labelled],
    model: ResolvedModel,
    judge_cells: int,
    budget: Budget,
    *,
    as_json: bool,
) -> None:
    """Print what teaching these labels would take, as a dry run of a table does."""
    from decidedly.teaching.estimate import estimate_teaching

    with terminal.live_area() as live:
        progress = terminal.loading_progress(live)
        estimate = asyncio.run(estimate_teaching(labelled, model, judge_cells, progress))
    rows = {label.place for question in labelled.values() for label in question.labels}
    print_dry_run(estimate, RowCounts(done=len(rows)), model, budget, as_json=as_json)


def teaching_json(teaching: Teaching, thresholds: _Thresholds) -> dict[str, Any]:
    """Return the result as JSON, with an interval for each score and any threshold for sure."""
    document = teaching.model_dump(mode="json")
    for name, report in document["questions"].items():
        for tally in (report["tfidf"], report["before"], report["after"]):
            if tally is not None:
                tally["interval"] = Share(tally["correct"], tally["n"]).interval
        if name in thresholds:
            threshold = thresholds[name].threshold
            report["sure"] = asdict(threshold) if threshold else None
    return document


def print_teaching(teaching: Teaching, thresholds: _Thresholds, *, with_table: bool) -> None:
    """Print the result. Without the table, everything goes to standard error."""
    if with_table and any(report.labels for report in teaching.questions.values()):
        _print_figures(teaching.questions)
    print_message = terminal.print_line if with_table else terminal.note
    for name, report in teaching.questions.items():
        for note in _notes(report):
            print_message(f"{name}: {note}")
    for explained in thresholds.values():
        print_message(explained.message)
    for name, report in teaching.questions.items():
        _print_warnings(name, report.warnings)
    terminal.note(_summary(teaching))


def _print_figures(reports: Mapping[str, Learned]) -> None:
    """Print a row for each question, leaving out any column that is empty in all of them."""
    rows = [_row(name, report) for name, report in reports.items()]
    header = [column for column in rows[0] if any(row[column] for row in rows)]
    print_table(header, [[row[column] for column in header] for row in rows])
    caption = (
        "Accuracy of the commonest label, of TF-IDF alone, untaught and cross-validated, "
        "with 95% intervals."
    )
    if not all(report.evidence for report in reports.values()):
        caption += " The untaught answer stays until labels show that something is as good."
    terminal.out.print(caption, style="dim")


def _row(name: str, report: Learned) -> dict[str, str]:
    tallies = (report.before, report.after)
    f1_scores = [f"{tally.f1:.2f}" for tally in tallies if tally and tally.f1 is not None]
    return {
        "question": name,
        "labels": f"{report.labels:,}",
        "chose": " + ".join(report.evidence) or "the untaught answer",
        "majority": f"{report.majority / report.counted:.0%}" if report.counted else "-",
        "TF-IDF": f"{report.tfidf.correct / report.tfidf.n:.0%}" if report.tfidf else "-",
        "before": _accuracy(report.before, report.labels),
        "after": _accuracy(report.after, report.labels),
        "F1 of yes": " to ".join(f1_scores),
    }


def _accuracy(tally: Tally | None, n_labels: int) -> str:
    """Return an accuracy with its interval and, if it is of a sample, the size of that."""
    if tally is None:
        return "-"
    percent = Share(tally.correct, tally.n).percent()
    return f"{percent} of {tally.n:,}" if tally.n < n_labels else percent


def _notes(report: Learned) -> Iterator[str]:
    """Yield a sentence for each reason that the figures do not rest on all the labels."""
    if report.verdict:
        yield report.verdict
        return
    if report.near_copies:
        yield (
            f"near copies of other texts: {report.near_copies:,} of {report.labels:,}. "
            "They are learned from, but a text and its copies count once in the figures."
        )
    if report.counted == 0:
        yield (
            f"no accuracy is given, as {DRAWN_COLUMN} marks no labelled row as {DRAWN_AT_RANDOM}. "
            "Label some that were drawn at random."
        )
    elif report.hard:
        yield (
            f"the figures rest on the labels that were drawn at random, {report.counted:,} of "
            f"{report.labels:,}. The others are only learned from."
        )
    if report.unread:
        yield _unread_note(report, report.unread)


def _unread_note(report: Learned, unread: Unread) -> str:
    if unread.labels_left_out:
        cut = f"labels left out: {unread.labels_left_out:,}"
        gain = "a few points of accuracy"
    elif unread.read_by_judge == 0:
        cut = "the judge was not tried"
        gain = "accuracy, if the question takes careful reading"
    else:
        cut = f"the judge read only {unread.read_by_judge:,} of the labels"
        gain = "accuracy and sure answers"
    return (
        f"to bound the work, {cut}. --judge-cells {unread.judge_cells} would allow them all, in up "
        f"to {unread.minutes:,} minutes on two cores, and might add {gain}."
    )


def _print_warnings(name: str, warnings: list[str]) -> None:
    for warning in warnings[:_SHOWN_WARNINGS]:
        terminal.warn(f"warning: {name}: {warning}")
    n_hidden = len(warnings) - _SHOWN_WARNINGS
    if n_hidden > 0:
        terminal.warn(f"warning: {name}: and {n_hidden:,} more, which --json lists.")


def _summary(teaching: Teaching) -> str:
    parts = [f"Wrote {teaching.output}", teaching.model]
    back_end = back_end_of(teaching.model)
    is_local = back_end is not None and back_end.local
    if teaching.requests and teaching.cost_usd is not None and not is_local:
        parts.append(f"${teaching.cost_usd:.4f}")
    parts.append(f"{teaching.seconds:.1f} s")
    return " · ".join(parts)

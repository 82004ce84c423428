"""Shows the figures and warnings of `teach`, for a person or as JSON."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, TypeAlias

from decidedly.cli.output import terminal
from decidedly.cli.output.printed_tables import print_table
from decidedly.evals.statistics import Share
from decidedly.models.back_ends import back_end_of
from decidedly.teaching.reports import Learned, Tally, Teaching

if TYPE_CHECKING:
    from decidedly.teaching.prediction.sure_answers import ExplainedThreshold

# Each question has one if `--accuracy` was given.
_Thresholds: TypeAlias = Mapping[str, "ExplainedThreshold"]

_SHOWN_WARNINGS = 4


def teaching_json(teaching: Teaching, thresholds: _Thresholds) -> dict[str, Any]:
    """Return the result as JSON, with an interval for each score and any threshold for sure."""
    document = teaching.model_dump(mode="json")
    for name, report in document["questions"].items():
        for tally in (report["before"], report["after"]):
            if tally is not None:
                tally["interval"] = Share(tally["correct"], tally["n"]).interval
        if name in thresholds:
            threshold = thresholds[name].threshold
            report["sure"] = asdict(threshold) if threshold else None
    return document


def print_teaching(teaching: Teaching, thresholds: _Thresholds, *, with_table: bool) -> None:
    """Print the result. Without the table, everything goes to standard error."""
    if with_table:
        _print_figures(teaching.questions)
    print_message = terminal.print_line if with_table else terminal.note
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
    caption = "Accuracy untaught and cross-validated, with 95% intervals."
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
        "majority": f"{report.majority / report.labels:.0%}",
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

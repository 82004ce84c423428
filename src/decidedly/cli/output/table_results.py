"""Prints what a run over a table would take, and what came out of one."""

import asyncio
from collections import Counter
from collections.abc import Callable

from decidedly.cli.output import terminal
from decidedly.cli.output.terminal import counted
from decidedly.errors import DecidedlyError, worded
from decidedly.flag_names import as_flag
from decidedly.models.model import Model
from decidedly.models.resolving import ResolvedModel
from decidedly.running.budget import TABLE_CAP, Budget, check_enforceable, with_default_cap
from decidedly.running.dry_run import DryRun, Estimate
from decidedly.running.printing import duration
from decidedly.running.results import Spending
from decidedly.running.stored_rows import Reuse
from decidedly.tables.answer_counts import DOUBT_BELOW, AnswerCounts
from decidedly.tables.filling import RowCounts
from decidedly.tables.survey import too_long_message
from decidedly.tasks.task import Task

_SHOWN_QUESTIONS = 12
_SHOWN_OUTCOMES = 6
_SHOWN_CHARS = 40


def print_dry_run(
    estimate: Estimate, rows: RowCounts, model: Model, budget: Budget, *, as_json: bool
) -> None:
    """Print what a run would take, and warn of whatever would stop it or leave rows unanswered."""
    check_enforceable(budget, model)
    if as_json:
        counts = {"rows": rows.done, "failed": rows.failed, "too_long": rows.too_long}
        figures = estimate.spent.model_dump(include={"requests", "modelled_tokens", "cost_usd"})
        times = {"seconds": estimate.seconds}
        if estimate.seconds_if_learned is not None:
            times["seconds_if_learned"] = estimate.seconds_if_learned
        terminal.print_json({"model": model.name, **counts, **figures, **times})
    else:
        terminal.print_line(_dry_run_line(estimate, rows, model))
    if rows.too_long:
        message = too_long_message(rows.too_long, rows.first_too_long, model)
        terminal.warn(worded(message, as_flag))
    _warn_of_caps(estimate, model, budget)
    if estimate.seconds is None and not model.back_end.local:
        terminal.note("A server's pace is known after a run on it; try --max-requests 20.")
    terminal.note(f"Nothing was sent to {model.name}.")


def dry_run_of_one(
    task: Callable[[], Task[object]], model: ResolvedModel, budget: Budget, *, as_json: bool
) -> None:
    """Print what the task of a single text would take, or raise the error that it would end in."""

    def raise_if_error(row: None, result: object) -> None:
        if isinstance(result, DecidedlyError):
            raise result

    with terminal.live_area() as live:
        progress = terminal.loading_progress(live)
        dry_run = DryRun[None, object](model, lambda row: task(), lambda row: 1, None, progress)
        estimate = asyncio.run(dry_run.run([None], raise_if_error))
    print_dry_run(estimate, RowCounts(done=1), model, budget, as_json=as_json)


def _dry_run_line(estimate: Estimate, rows: RowCounts, model: Model) -> str:
    spent = estimate.spent
    faults = {"too long": rows.too_long, "unusable": rows.failed - rows.too_long}
    unanswered = ", ".join(f"{count:,} {fault}" for fault, count in faults.items() if count)
    parts = [
        counted(rows.done, "row") + (f" ({unanswered})" if unanswered else ""),
        counted(spent.requests, "request"),
        f"{spent.modelled_tokens:,} modelled tokens",
    ]
    if spent.cost_usd is not None and _is_billed(model):
        parts.append(f"${spent.cost_usd:.4f} modelled")
    if estimate.seconds is not None:
        parts.append(f"about {duration(estimate.seconds)}")
    if estimate.seconds_if_learned is not None:
        parts[-1] += (
            f", or {duration(estimate.seconds_if_learned)} if the table can be learned from"
        )
    return " · ".join(parts)


def _warn_of_caps(estimate: Estimate, model: Model, budget: Budget) -> None:
    if _is_billed(model):
        budget = with_default_cap(budget, model, TABLE_CAP)
    spent = estimate.spent
    if budget.max_cost is not None and (spent.cost_usd or 0) > budget.max_cost:
        terminal.warn(f"That is over the cap of ${budget.max_cost:g}; raise it with --max-cost.")
    if budget.max_tokens is not None and spent.modelled_tokens > budget.max_tokens:
        cap = counted(budget.max_tokens, "token")
        terminal.warn(f"That is over the cap of {cap}; raise it with --max-tokens.")


def _is_billed(model: Model) -> bool:
    return model.like_jev or not model.back_end.local


def run_json(rows: RowCounts, answers: AnswerCounts, reuse: Reuse, spent: Spending) -> object:
    """Return what `--json` prints at the end of a run."""
    return {
        "rows": rows.done,
        "failed": rows.failed,
        "reused": reuse.rows,
        "truncated": answers.truncated_rows,
        "in_doubt": answers.rows_in_doubt,
        "answers": {name: dict(counts.most_common()) for name, counts in answers.by_name.items()},
        **vars(spent),
    }


def note_answers(answers: AnswerCounts) -> None:
    """Say how often each answer was given, and how many rows are in doubt or were truncated."""
    names = [name for name, counts in answers.by_name.items() if counts]
    for name in names[:_SHOWN_QUESTIONS]:
        line = f"{name}: {_outcomes_line(answers.by_name[name])}"
        if len(names) > 1 and answers.doubts[name]:
            line += f" ({answers.doubts[name]:,} in doubt)"
        terminal.note(line, style="none")
    if unshown := names[_SHOWN_QUESTIONS:]:
        terminal.note(f"and {counted(len(unshown), 'more question')}", style="none")
    if names:
        why = (
            "not marked as sure" if answers.goes_by_accuracy else f"under {DOUBT_BELOW:.0%} likely"
        )
        in_doubt = counted(answers.rows_in_doubt, "row")
        terminal.note(f"In doubt: {in_doubt} with an answer that is {why}.", style="none")
    if answers.truncated_rows:
        truncated = counted(answers.truncated_rows, "text")
        terminal.warn(f"Only the start and the end of {truncated} were read.")


def _outcomes_line(counts: Counter[str]) -> str:
    ranked = counts.most_common()
    parts = [f"{outcome[:_SHOWN_CHARS]} {count:,}" for outcome, count in ranked]
    if len(rest := ranked[_SHOWN_OUTCOMES:]) > 1:
        parts[_SHOWN_OUTCOMES:] = [f"{len(rest):,} others {sum(count for _, count in rest):,}"]
    return " · ".join(parts)


def note_reuse(reuse: Reuse) -> None:
    """Say how many answers came from earlier runs, if any did, as a model may have changed."""
    if reuse.rows:
        terminal.note(worded(reuse.message(), as_flag))

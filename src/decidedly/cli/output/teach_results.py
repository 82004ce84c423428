"""How a teaching went, for a person or as JSON."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from decidedly.cli.output import terminal
from decidedly.cli.output.printed_tables import print_table
from decidedly.evals.statistics import Share
from decidedly.models.back_ends import back_end_of
from decidedly.teaching.reports import Learned, Tally, Teaching

if TYPE_CHECKING:
    from decidedly.teaching.sureness import Cut

Promises: TypeAlias = Mapping[str, "tuple[Cut | None, str]"]

_SHOWN_WARNINGS = 4


def teaching_json(teaching: Teaching, promises: Promises) -> dict[str, Any]:
    document = teaching.model_dump(mode="json")
    for name, figures in document["questions"].items():
        for tally in filter(None, (figures["before"], figures["after"])):
            tally["interval"] = Share(tally["correct"], tally["n"]).interval
        if name in promises:
            figures["sure"] = vars(cut) if (cut := promises[name][0]) else None
    return document


def print_teaching(teaching: Teaching, promises: Promises, *, figures: bool) -> None:
    learned = teaching.questions
    if figures:
        rows = [_row(name, it) for name, it in learned.items()]
        header = [name for name in rows[0] if any(row[name] for row in rows)]
        print_table(header, [[row[name] for name in header] for row in rows])
        terminal.out.print(_caption(learned), style="dim")
    for _, line in promises.values():
        (terminal.print_line if figures else terminal.note)(line)
    for name, it in learned.items():
        for warning in it.warnings[:_SHOWN_WARNINGS]:
            terminal.warn(f"warning: {name}: {warning}")
        if (more := len(it.warnings) - _SHOWN_WARNINGS) > 0:
            terminal.warn(f"warning: {name}: and {more:,} more, which --json lists.")
    cost = f" · ${teaching.cost_usd:.4f}" if teaching.requests and not _is_local(teaching) else ""
    terminal.note(f"Wrote {teaching.output} · {teaching.model}{cost} · {teaching.seconds:.1f} s")


def _is_local(teaching: Teaching) -> bool:
    return bool((back_end := back_end_of(teaching.model)) and back_end.local)


def _row(name: str, it: Learned) -> dict[str, str]:
    def accuracy(tally: Tally | None) -> str:
        if tally is None:
            return "-"
        sample = f" of {tally.n:,}" if tally.n < it.labels else ""
        return Share(tally.correct, tally.n).percent() + sample

    f1 = [f"{each.f1:.2f}" for each in (it.before, it.after) if each and each.f1 is not None]
    return {
        "question": name,
        "labels": f"{it.labels:,}",
        "chose": " + ".join(it.evidence) or "the plain answer",
        "majority": f"{it.majority / it.labels:.0%}",
        "before": accuracy(it.before),
        "after": accuracy(it.after),
        "F1 of yes": " to ".join(f1),
    }


def _caption(learned: Mapping[str, Learned]) -> str:
    caption = "Accuracy untaught and cross-validated, with 95% intervals."
    if not all(it.evidence for it in learned.values()):
        caption += " The plain answer stays until labels show that something is as good."
    return caption

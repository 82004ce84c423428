"""Describes a table as the JSON that the page draws.

Whatever has an order is sent as a list, since JavaScript reorders keys that look like numbers.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from decidedly.errors import InputError, shortened, worded
from decidedly.evals.statistics import Share
from decidedly.protocol.questions import Choice
from decidedly.tables.formats.registry import input_format
from decidedly.tables.layout import Layout, spell_separator
from decidedly.tables.table import TableFile
from decidedly.tasks.ask.answering import with_sure_marks, with_tags_joined
from decidedly.web.error_messages import as_control
from decidedly.web.table.answers import ShownAnswer, TableAnswers
from decidedly.web.table.changes import (
    TARGET_ACCURACIES,
    has_own_questions,
    uniquely_named_columns,
)
from decidedly.web.table.document import CorrectCount, TaughtFigures
from decidedly.web.table.forms import QuestionForm
from decidedly.web.table.questions import PageQuestion, Tags, options_of, question_key
from decidedly.web.table.random_rows import shuffled_rows
from decidedly.web.table.snapshot import TableSnapshot
from decidedly.web.table.storage import TableFolder

# A longer text is shortened for the page. The model still reads all of it.
_MAX_SHOWN_CHARS = 4000
_DIGIT_KEYS = 9
_SHOWN_SET_ASIDE = 3


def describe_folder(folder: TableFolder) -> dict[str, Any]:
    """Return a table's entry in the list of stored tables, or the reason that it cannot open."""
    try:
        document = folder.read_document()
    except InputError as error:
        return {"id": folder.id, "problem": str(error)}
    return {
        "id": folder.id,
        "name": document.name,
        "sheet": document.layout.sheet,
        "rows": document.rows,
        "changed": folder.path.stat().st_mtime,
    }


def describe_reading(file: TableFile, layout: Layout) -> dict[str, Any]:
    """Return the settings that apply to a file's format, with their values and its sheets."""
    values = asdict(layout)
    if layout.separator is not None:
        values["separator"] = spell_separator(layout.separator)
    try:
        table_format = input_format(file, layout)
    except InputError:  # such as a file in another encoding
        return {"values": {"encoding": layout.encoding}, "sheets": []}
    sheets = []
    if "sheet" in table_format.settings:
        from decidedly.tables.formats.excel import sheet_names

        with suppress(InputError):
            sheets = sheet_names(file)
    return {"values": {name: values[name] for name in table_format.settings}, "sheets": sheets}


def describe_rows(snapshot: TableSnapshot) -> dict[str, Any]:
    """Return the parts of a table's description that change only with its setup.

    A row is its number as messages give it, its text, and why it cannot be asked, if so.
    """
    rows = [
        [
            row.place.split()[-1],
            shortened(snapshot.texts.plain_text(row), _MAX_SHOWN_CHARS),
            snapshot.validation_error(index),
        ]
        for index, row in enumerate(snapshot.rows)
    ]
    reading = describe_reading(snapshot.folder.source(snapshot.document), snapshot.table.layout)
    return {"rows": rows, "shuffled": shuffled_rows(len(rows)), "reading": reading}


def describe_table(snapshot: TableSnapshot) -> dict[str, Any]:
    """Return everything else that the page shows of an open table."""
    document, back_end, keys = snapshot.document, snapshot.model.back_end, snapshot.text_keys
    with TableAnswers.open(snapshot) as answers:
        described = [describe_answers(snapshot, answers.shown(key)) for key in keys]
        failures = {row: answers.failure(key) for row, key in enumerate(keys)}
    return {
        "id": snapshot.folder.id,
        "name": document.name,
        "setup": snapshot.setup,
        "answers_key": snapshot.answers_key,
        "columns": uniquely_named_columns(snapshot.table),
        "text_columns": document.text_columns,
        "model": snapshot.model_name,
        "local": back_end.local,
        "embedded": back_end.embedded,
        "accuracy": document.accuracy,
        "accuracies": TARGET_ACCURACIES,
        "questions": [_describe_question(snapshot, name) for name in document.questions],
        "answers": described,
        "failures": {row: message for row, message in failures.items() if message},
        "has_figures": snapshot.last_round is not None,
        "taught": bool(snapshot.taught_names),
        "notices": list(_notices(snapshot)),
        **describe_labelling(snapshot),
    }


def describe_labelling(snapshot: TableSnapshot) -> dict[str, Any]:
    """Return the parts of a table's description that any one label can change."""
    last_round = snapshot.last_round
    return {
        "relabelled": last_round is not None and last_round.labels != snapshot.labels_fingerprint,
        "random_counts": [len(rows) for rows in snapshot.random_rows.values()],
    }


def describe_answers(
    snapshot: TableSnapshot, shown: Mapping[str, ShownAnswer]
) -> list[dict[str, Any] | None] | None:
    """Return a row's answer to each question, with None for each that it lacks."""
    if not shown:
        return None
    described: list[dict[str, Any] | None] = []
    for name, question in snapshot.document.questions.items():
        asked = snapshot.asked_by_question[name]
        if not asked.keys() <= shown.keys():
            described.append(None)
            continue
        parts = {part: shown[part].answer for part in asked}
        marked = with_sure_marks(parts, asked, snapshot.accuracy_target)
        answer = with_tags_joined(marked, asked)[name]
        cell: dict[str, Any] = {"answer": answer.outcome, "probability": answer.probability}
        if any(shown[part].outdated for part in asked):
            cell["outdated"] = True
        elif answer.sure:
            cell["sure"] = True
        if any(shown[part].learned for part in asked):
            cell["learned"] = True
        if _offers_likeliest(question):
            shares = list(answer.probabilities.values())
            ranked = sorted(range(len(shares)), key=lambda option: -shares[option])
            cell["likeliest"] = ranked[:_DIGIT_KEYS]
        described.append(cell)
    return described


def _offers_likeliest(question: PageQuestion) -> bool:
    return isinstance(question, Choice | Tags) and len(question.criteria) > _DIGIT_KEYS


def describe_form(name: str, question: PageQuestion) -> dict[str, Any]:
    """Return the form of a question that a file holds, and that the table does not have yet."""
    form = QuestionForm.of(name, question).model_dump()
    loaded = {"loaded": question.model_dump_json(), "key": question_key(question)}
    return form | loaded | {"previous_name": None}


def _describe_question(snapshot: TableSnapshot, name: str) -> dict[str, Any]:
    question, asked = snapshot.document.questions[name], snapshot.asked_by_question[name]
    latest = snapshot.figures_in(snapshot.last_round)
    history = [snapshot.figures_in(teaching) for teaching in snapshot.rounds]
    tags: list[str | None] = [*question.criteria] if isinstance(question, Tags) else [None]
    set_aside = Counter(map(str, snapshot.labels[name].invalid_by_row.values()))
    return {
        **QuestionForm.of(name, question).model_dump(),
        "key": question_key(question),
        "outcomes": options_of(question),
        "answerable": asked.keys() <= snapshot.answerable.keys(),
        "labels": snapshot.labels[name].by_row,
        "set_aside": set_aside.most_common(_SHOWN_SET_ASIDE),
        "set_aside_count": set_aside.total(),
        "teachings": [
            {
                "name": part,
                "tag": tag,
                "rounds": [_describe_figures(past[part]) for past in history if part in past],
            }
            for part, tag in zip(asked, tags, strict=True)
            if part in latest  # otherwise its earlier figures no longer hold
        ],
    }


def _describe_figures(figures: TaughtFigures) -> dict[str, Any]:
    return {
        "labels": figures.labels,
        "before": _describe_accuracy(figures.before),
        "after": _describe_accuracy(figures.after),
        "counted_on": figures.counted_on,
        "features": figures.evidence,
        "thresholds": [threshold.model_dump() for threshold in figures.promised],
        "warnings": figures.warnings,
        "worse": figures.is_worse_than_untaught,
        "in_use": figures.in_use,
    }


def _describe_accuracy(count: CorrectCount | None) -> dict[str, Any] | None:
    if count is None:
        return None
    share = Share(count.correct, count.n)
    return {"rate": share.rate, "interval": share.interval, "n": count.n, "correct": count.correct}


def _notices(snapshot: TableSnapshot) -> Iterator[str]:
    """Yield a sentence for each way in which the table is not used as it was stored."""
    stored_model = snapshot.document.model
    if snapshot.model_name != stored_model:
        yield f"{stored_model} is not available now, so {snapshot.model_name} takes its place."
    if any(map(has_own_questions, snapshot.rows)):
        yield "Rows of this table bring their own questions. Here, all get the same ones."
    for note in snapshot.table.notes:
        yield worded(note, as_control)

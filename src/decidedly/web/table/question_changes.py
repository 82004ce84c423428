"""Gives a table new questions, and keeps each label with the question that it answers.

Labels follow a question that is renamed, and an option that is renamed. Those of a removed question
wait until the same question is asked again. A new question gets none of another's by its name.
"""

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.protocol.questions import Choice, Noul
from decidedly.tables.answer_columns import AnswerColumns
from decidedly.tables.table import TEXT, Table, name_key
from decidedly.tasks.ask.tags import SEPARATOR, joined
from decidedly.web.table.document import RemovedQuestion, TableDocument
from decidedly.web.table.labels import label_column
from decidedly.web.table.questions import PageQuestion, Tags, as_asked, options_of, question_key
from decidedly.web.table.snapshot import TableSnapshot

MAX_QUESTIONS = 50

_WORD_BREAKS = re.compile(r"[\s_]+")


def check_questions(document: TableDocument, table: Table) -> None:
    """Refuse a document whose questions do not suit its table, or one another."""
    questions = document.questions
    if len(questions) > MAX_QUESTIONS:
        raise InputError(f"There are {len(questions):,} questions; the page takes {MAX_QUESTIONS}.")
    texts = {name_key(column) for column in (TEXT, *document.text_columns)}
    for name in questions:
        if {name_key(name), name_key(f"{name}_label")} & texts:
            raise InputError(f"{quoted(name)} names the text; give the question another name.")
        if f"{name}_label" in questions:
            raise InputError(f"{name}_label is where the labels of {name} go; rename a question.")
        label_column(table, name, questions)  # refuses a name that two columns share
    asked = as_asked(questions)
    AnswerColumns(None, every_outcome=False).names([asked])  # refuses columns that would clash
    name_by_key: dict[str, str] = {}
    for name, question in asked.items():
        first = name_by_key.setdefault(question_key(question), name)
        if first != name:
            raise InputError(f"{quoted(first)} and {quoted(name)} ask the same; change one.")


def with_questions(
    snapshot: TableSnapshot, questions: Mapping[str, PageQuestion], old_names: Mapping[str, str]
) -> tuple[TableDocument, list[str]]:
    """Return the document with these questions, and a sentence on each thing that befell labels.

    `old_names` has the earlier name of each question that the table had already.
    """
    old = snapshot.document
    labels, random_rows, removed = dict(old.labels), dict(old.random_rows), list(old.removed)
    leaving = {name: _detached(snapshot, name) for name in old.questions}
    for name, detached in leaving.items():
        if old_names.get(name) == name:
            continue
        labels[name], random_rows[name] = {}, []
        if name not in old_names.values():
            if detached.labels:
                removed.append(detached)
        elif snapshot.labels[name].by_row:
            # The table's column of that name answers the renamed question, and no new one.
            labels[name] = dict.fromkeys(snapshot.labels[name].own_cells)

    notices: list[str] = []
    for name, question in questions.items():
        old_name = old_names.get(name)
        if old_name is None:
            same = [earlier for earlier in removed if earlier.question == question]
            if same:
                removed.remove(same[-1])
                labels[name], random_rows[name] = same[-1].labels, same[-1].random_rows
            continue
        detached = leaving[old_name]
        if old_name != name or _options_differ(detached.question, question):
            renames = _renamed_options(detached.question, question)
            labels[name] = {
                row: _renamed(label, renames, question) for row, label in detached.labels.items()
            }
            random_rows[name] = detached.random_rows
            notices += _notices(name, detached, question, renames)

    changes = {"labels": labels, "random_rows": random_rows, "removed": removed}
    return old.model_copy(update={"questions": dict(questions), **changes}), notices


def _detached(snapshot: TableSnapshot, name: str) -> RemovedQuestion:
    """Return a question with all its labels, so that they no longer depend on a column's name."""
    return RemovedQuestion(
        question=snapshot.document.questions[name],
        labels={**snapshot.labels[name].by_row, **_unshown_labels(snapshot, name)},
        random_rows=sorted(snapshot.random_rows[name]),
    )


def _unshown_labels(snapshot: TableSnapshot, name: str) -> dict[int, str | None]:
    """Return the page's labels that hide another, are set aside, or hold a removed tag."""
    page_labels = snapshot.document.labels.get(name, {})
    if isinstance(snapshot.document.questions[name], Tags):
        return page_labels
    shown = snapshot.labels[name].by_row
    return {row: label for row, label in page_labels.items() if row not in shown}


def _options_differ(old: PageQuestion, new: PageQuestion) -> bool:
    return set(options_of(old)) != set(options_of(new))


def _renamed_options(old: PageQuestion, new: PageQuestion) -> dict[str, str]:
    """Return the new name of each option that was renamed.

    That is one which differs only in its spelling, or keeps its description, or whose line was
    rewritten in place without another description.
    """
    if isinstance(old, Noul) or isinstance(new, Noul):
        return {}
    before, after = options_of(old), options_of(new)
    gone = [option for option in before if option not in after]
    added = [option for option in after if option not in before]
    candidates = [(first, second) for first in gone for second in added]
    pairs = [pair for pair in candidates if _spelling(pair[0]) == _spelling(pair[1])]
    for first, second in candidates:
        description = _description(old, first)
        if description and description == _description(new, second):
            pairs.append((first, second))
    pairs += [
        (first, second)
        for first, second in _rewritten_in_place(before, after)
        if first in gone and second in added
        if not (_description(old, first) and _description(new, second))
    ]
    renames: dict[str, str] = {}
    for first, second in pairs:
        if first not in renames and second not in renames.values():
            renames[first] = second
    return renames


def _rewritten_in_place(before: list[str], after: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each line with the one that took its place, unless the whole list is another."""
    matcher = SequenceMatcher(None, list(map(_spelling, before)), list(map(_spelling, after)))
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        if change == "replace" and end - start == new_end - new_start < len(before):
            yield from zip(before[start:end], after[new_start:new_end], strict=True)


def _spelling(option: str) -> str:
    return _WORD_BREAKS.sub(" ", name_key(option))


def _description(question: PageQuestion, option: str) -> object:
    return question.criteria[option] if isinstance(question, Choice | Tags) else None


def _renamed(label: str | None, renames: Mapping[str, str], question: PageQuestion) -> str | None:
    if label is None:
        return None
    if isinstance(question, Tags):
        return joined(renames.get(tag, tag) for tag in label.split(SEPARATOR))
    return renames.get(label, label)


def _notices(
    name: str, detached: RemovedQuestion, question: PageQuestion, renames: Mapping[str, str]
) -> Iterator[str]:
    labels = [label for label in detached.labels.values() if label is not None]
    for old, new in renames.items():
        if any(_renamed(label, {old: new}, question) != label for label in labels):
            yield f"The labels of {name} that said {quoted(old)} now say {quoted(new)}."
    if labels and isinstance(question, Tags):
        known = {*options_of(detached.question), *renames.values()}
        added = " or ".join(quoted(tag) for tag in question.criteria if tag not in known)
        if added:
            yield f"No row that is labelled for {name} has {added} yet. Add it where it applies."

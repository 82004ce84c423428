"""Adds a teaching to a table, whether it was made on the page or comes from a taught file."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from decidedly.errors import InputError
from decidedly.files.outputs import writing
from decidedly.files.permissions import OWNER_ONLY_FILE
from decidedly.models.versions import short_name
from decidedly.teaching.reports import Learned, Tally
from decidedly.web.table.changes import TARGET_ACCURACIES
from decidedly.web.table.document import (
    CorrectCount,
    StoredThreshold,
    TableDocument,
    TaughtFigures,
    TeachingRound,
)
from decidedly.web.table.question_changes import check_questions, with_questions
from decidedly.web.table.questions import as_written, question_key
from decidedly.web.table.snapshot import EMBED, TableSnapshot

if TYPE_CHECKING:
    from decidedly.teaching.taught import Taught


@contextmanager
def draft_file(snapshot: TableSnapshot) -> Iterator[Path]:
    """Yield a path for a taught file whose name, which is its fingerprint, is not known yet."""
    path = snapshot.folder.path / f"draft-{secrets.token_hex(8)}.json"
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


def with_teaching(
    snapshot: TableSnapshot,
    document: TableDocument,
    draft: Path,
    taught: "Taught",
    figures: Mapping[str, TaughtFigures],
) -> TableDocument:
    """Give a draft file its name, and return the document with its round added.

    `snapshot` is the table as it was taught. The round replaces any with its setup and labels.
    """
    new_round = TeachingRound(
        setup=snapshot.setup,
        reader=snapshot.reader,
        labels=snapshot.labels_fingerprint,
        taught=taught.fingerprint,
        questions=dict(figures),
    )
    with writing(draft):
        draft.chmod(OWNER_ONLY_FILE)
        draft.replace(snapshot.taught_path(new_round))
    others = [
        earlier
        for earlier in document.rounds
        if (earlier.setup, earlier.labels) != (new_round.setup, new_round.labels)
    ]
    return document.model_copy(update={"rounds": [*others, new_round]})


def delete_superseded_files(snapshot: TableSnapshot) -> None:
    """Delete the taught files of this setup, other than the latest."""
    latest = snapshot.taught_path(snapshot.document.rounds[-1])
    with writing(snapshot.folder.path):
        for path in snapshot.folder.path.glob(f"taught-{snapshot.setup}-*.json"):
            if path != latest:
                path.unlink(missing_ok=True)


def learned_figures(name: str, learned: Learned, taught: "Taught") -> TaughtFigures:
    """Return what teaching reported on a question. It is put to use unless it did worse."""
    figures = TaughtFigures(
        key=question_key(taught.questions[name]),
        evidence=learned.evidence,
        labels=learned.labels,
        before=_correct_count(learned.before),
        after=_correct_count(learned.after),
        counted_on="random labels",
        warnings=learned.warnings,
        promised=_thresholds(name, taught),
    )
    return figures.model_copy(update={"in_use": not figures.is_worse_than_untaught})


def _correct_count(tally: Tally | None) -> CorrectCount | None:
    return CorrectCount(**tally.model_dump()) if tally and tally.n else None


def _thresholds(name: str, taught: "Taught") -> list[StoredThreshold]:
    thresholds = []
    for accuracy in TARGET_ACCURACIES:
        cut, _ = taught.explain(name, taught.questions[name], accuracy)
        if cut:
            thresholds.append(StoredThreshold(accuracy=accuracy, least=cut.least, share=cut.share))
    return thresholds


def with_taught_file(
    snapshot: TableSnapshot, file_name: str, content: bytes
) -> tuple[TableDocument, list[str]]:
    """Return the document with a taught file in use, with its model and any new questions."""
    from decidedly.teaching.taught import Taught

    with draft_file(snapshot) as draft:
        with writing(draft):
            draft.touch(OWNER_ONLY_FILE)
            draft.write_bytes(content)
        try:
            taught = Taught.read(draft)
        except InputError as error:
            raise InputError(str(error).replace(str(draft), file_name)) from error
        document = _with_questions_of(snapshot, taught).model_copy(
            update={"model": _model_for(snapshot, taught, file_name)}
        )
        check_questions(document, snapshot.table)
        changed = replace(snapshot, document=document)
        present = {question_key(question) for question in changed.asked.values()}
        figures = {name: _figures_in_file(name, taught) for name in taught.questions}
        unused = ", ".join(name for name in figures if figures[name].key not in present)
        if present.isdisjoint(entry.key for entry in figures.values()):
            raise InputError(f"{file_name} was taught on another wording of {unused}.")
        # A file that this table has made keeps its figures, which say more than the file does.
        for earlier in document.rounds:
            if earlier.taught == taught.fingerprint:
                figures = earlier.questions
        notices = [f"{document.model} now answers as {file_name} was taught."]
        if unused:
            notices.append(f"It has another wording of {unused}, which is left untaught.")
        return with_teaching(changed, document, draft, taught, figures), notices


def _with_questions_of(snapshot: TableSnapshot, taught: "Taught") -> TableDocument:
    """Return the document with those taught questions that it has under no name or wording."""
    own = snapshot.document.questions
    added = {
        name: question
        for name, question in as_written(taught.questions).items()
        if name not in own and question not in own.values()
    }
    document, _ = with_questions(snapshot, {**own, **added}, {name: name for name in own})
    return document


def _model_for(snapshot: TableSnapshot, taught: "Taught", file_name: str) -> str:
    """Return the name of the page's model that can answer with a taught file."""
    judge = short_name(taught.file.judge.name)
    if not any(entry.needs_judge for entry in taught.file.questions.values()):
        # An encoder does all the work, so a table that has questions keeps its model for others.
        return snapshot.model_name if snapshot.document.questions else EMBED
    if judge not in snapshot.available_models:
        raise InputError(
            f"{file_name} was taught on {judge}. Start `decidedly ui --model` with that model."
        )
    return judge


def _figures_in_file(name: str, taught: "Taught") -> TaughtFigures:
    entry = taught.file.questions[name]
    held_out = entry.held_out
    return TaughtFigures(
        key=question_key(entry.question),
        evidence=[kind.value for kind in entry.feature_kinds],
        labels=held_out.count,
        before=None,
        after=_correct_count(Tally(n=held_out.count, correct=len(held_out.right))),
        counted_on="file",
        warnings=[],
        promised=_thresholds(name, taught),
    )

"""A taught file in use: which questions it answers, which models it needs, and how sure it is."""

import logging
import math
from collections.abc import AsyncIterator, Iterable
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.models.resolving import ResolvedModel
from decidedly.models.versions import encoder_named, short_name
from decidedly.progress import Progress
from decidedly.protocol.questions import Content, Question
from decidedly.tasks.ask.answering import AccuracyTarget
from decidedly.tasks.ask.question_set import Questions
from decidedly.tasks.ask.tags import accuracy_for_each
from decidedly.teaching.features.extraction import FeatureExtractor
from decidedly.teaching.features.kinds import FeatureKind
from decidedly.teaching.features.texts import canonical_text, text_digest
from decidedly.teaching.features.versions import local_version
from decidedly.teaching.label_digests import recall_labels
from decidedly.teaching.prediction.decider import KnownAnswers, TaughtDecider
from decidedly.teaching.prediction.matching import find_match, find_original
from decidedly.teaching.prediction.sure_answers import (
    ExplainedThreshold,
    explain_threshold,
    sure_threshold,
)
from decidedly.teaching.taught_file import (
    ModelVersion,
    TaughtFile,
    TaughtQuestion,
    read_taught_file,
)

# So many rows at once let an encoder find several texts of each length to batch.
_ROWS_AT_ONCE = 512
_SHOWN_REVISION_CHARS = 12

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Taught:
    """A taught file as one run uses it. It is the `Overlay` of that run's resolved model."""

    file: TaughtFile
    fingerprint: str  # the file's checksum
    source: str  # what messages call it, which is usually its path
    asked: Questions | None = None  # the run's questions, if known, which decide what is loaded
    judge_named: bool = False  # the user chose the model, and did not leave it to the file
    untaught_answers: KnownAnswers | None = None
    _warned_of: set[str] = field(default_factory=set)

    @classmethod
    def read(cls, path: str | Path) -> "Taught":
        file, checksum = read_taught_file(path)
        return cls(file, checksum, str(path))

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    @property
    def questions(self) -> Questions:
        """The questions that were taught, by name."""
        return {name: taught.question for name, taught in self.file.questions.items()}

    def for_run(self, asked: Questions | None, *, judge_named: bool) -> "Taught":
        """Return this file as one run uses it, and warn if it teaches none of the questions."""
        taught = replace(self, asked=asked, judge_named=judge_named)
        if asked and not taught._in_use():
            _log.warning("%s teaches none of these questions.", self.source)
        return taught

    def find(self, name: str, question: Question) -> TaughtQuestion | None:
        """Return a question as it was taught, or None if it was not."""
        taught_name = self._match(name, question)
        return None if taught_name is None else self.file.questions[taught_name]

    def among_labels(self, states: Iterable[Content | None]) -> list[bool]:
        """Return, for each state, whether it was one of those that were labelled.

        Only the machine that taught the file knows. On any other, none is.
        """
        digests = (text_digest(canonical_text(state)).hex() for state in states)
        labelled = self.file.label_digests or recall_labels(self.fingerprint)
        return [digest in labelled for digest in digests]

    @property
    def knows_strangers(self) -> bool:
        """Whether it can tell texts unlike the labelled ones, which a file of version 1 cannot."""
        return self.file.embedding_version > 1

    def accuracy_target(self, accuracy: float) -> AccuracyTarget:
        """Return the rule that marks sure the answers which are right this often."""
        needed = accuracy_for_each(self.questions, accuracy)
        thresholds = {
            name: sure_threshold(taught.held_out, needed[name])
            for name, taught in self.file.questions.items()
        }

        def least_probability(name: str, question: Question) -> float:
            taught_name = self._match(name, question)
            threshold = None if taught_name is None else thresholds[taught_name]
            return threshold.least if threshold else math.inf

        return AccuracyTarget(accuracy, least_probability, self.knows_strangers)

    def explain(self, name: str, question: Question, accuracy: float) -> ExplainedThreshold:
        """Return the threshold from which a question's answers are sure, and what it means."""
        taught_name = self._match(name, question)
        if taught_name is None:
            return explain_threshold(name, None, accuracy)
        needed = accuracy_for_each(self.questions, accuracy)[taught_name]
        return explain_threshold(name, self.file.questions[taught_name], needed)

    @property
    def rows_at_once(self) -> int | None:
        """How many rows to work on at once if encoders answer them all, and otherwise None."""
        return _ROWS_AT_ONCE if self._encoders_suffice() else None

    def default_name(self, base_url: str | None) -> str | None:
        """Name the model that this run needs, or return None if the usual default will do."""
        judge = short_name(self.file.judge.name)
        if self._taught_answers_need_judge():
            return judge
        if base_url is not None:
            return None
        if self._encoders_suffice():
            return short_name(self.file.encoder.name) if self.file.encoder else "embed"
        return judge if judge.startswith("local:") else None

    @asynccontextmanager
    async def open(self, model: ResolvedModel, progress: Progress) -> AsyncIterator[TaughtDecider]:
        """Check and open the models that this run needs, and yield the decider that uses them."""
        versions = self.file.encoders
        encoders = {
            kind: encoder_named(short_name(version.name)) for kind, version in versions.items()
        }
        if model.kind == "embed" and self.judge_named:  # the user may have moved its folder
            encoders[FeatureKind.EMBEDDING] = model
        used = {kind for taught in self._in_use() for kind in taught.needed_kinds}
        version = self.file.embedding_version
        extractor = FeatureExtractor(model, encoders, progress, embedding_version=version)
        async with aclosing(extractor):
            decider = TaughtDecider(self.file, self.find, extractor, self.untaught_answers)
            if self._taught_answers_need_judge():
                await self._check_model(model, self.file.judge, progress)
            # The large encoder goes first, as its memory peaks highest while it loads.
            for kind in sorted(versions, key=lambda kind: kind is not FeatureKind.LARGE_EMBEDDING):
                if kind in used:
                    await self._check_model(encoders[kind], versions[kind], progress)
                    await extractor.encoder(kind)
            # A user who names a server's model expects it to be ready for any question.
            ready_for_anything = self.asked is None and self.judge_named
            if self._needs_judge() or ready_for_anything or not model.back_end.local:
                await decider.open_judge()
            yield decider

    async def _check_model(
        self, model: ResolvedModel, needed: ModelVersion, progress: Progress
    ) -> None:
        """Refuse a model other than the one that was taught.

        Local weights go by their revision, so their folder may move. A hosted model goes by name.
        """
        needed_name = short_name(needed.name)
        same_name = model.identity.source == needed.name
        if model.back_end.local and needed.name.startswith(f"{model.kind}:"):
            found = await local_version(model, progress)
            if found.revision == needed.revision:
                return
            if same_name:
                raise InputError(
                    f"{self.source} was taught on revision "
                    f"{needed.revision[:_SHOWN_REVISION_CHARS]} of {needed_name}, and this is "
                    f"{found.revision[:_SHOWN_REVISION_CHARS]}. Teach again."
                )
        if not same_name:
            raise InputError(f"{self.source} was taught on {needed_name}, not on {model.name}.")

    def _match(self, name: str, question: Question) -> str | None:
        """Return the name under which a question was taught, and warn once if it was edited."""
        taught_name = find_match(self.file.questions, name, question)
        if taught_name is not None:
            return taught_name
        original = find_original(self.file.questions, name, question)
        if original is not None and original not in self._warned_of:
            self._warned_of.add(original)
            _log.warning(
                "The question %s differs from %s in %s, so it gets the untaught answer. "
                "Teach again.",
                quoted(name),
                "the one taught" if original == name else quoted(original),
                self.source,
            )
        return None

    def _in_use(self) -> list[TaughtQuestion]:
        """Return the taught questions that this run asks: all, if its questions are not known."""
        if self.asked is None:
            return list(self.file.questions.values())
        found = (self.find(name, question) for name, question in self.asked.items())
        return [taught for taught in found if taught]

    def _taught_answers_need_judge(self) -> bool:
        """Return whether this run needs the very model that was taught."""
        return any(taught.needs_judge for taught in self._in_use())

    def _needs_judge(self) -> bool:
        """Return whether this run is known to need some judge, if only for untaught questions."""
        asks_untaught = self.asked is not None and len(self._in_use()) < len(self.asked)
        return asks_untaught or self._taught_answers_need_judge()

    def _encoders_suffice(self) -> bool:
        """Return whether this run's questions are known, and can all be answered with no judge."""
        return bool(self.asked) and not self._needs_judge()

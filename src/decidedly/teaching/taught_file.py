"""The taught file: one JSON object with a classifier for each question, and the models it needs."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Final, Literal, Self

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError, model_validator

from decidedly.checks import check_version
from decidedly.errors import InputError, first_problem
from decidedly.files.documents import parse_json
from decidedly.files.outputs import write_text
from decidedly.files.permissions import Sources
from decidedly.files.text import read_text
from decidedly.protocol.fixed_prompts import FixedPrompt
from decidedly.protocol.questions import Question
from decidedly.tasks.ask.question_set import outcomes
from decidedly.teaching.classifier import LinearClassifier
from decidedly.teaching.familiarity import FamiliarRegion
from decidedly.teaching.features.kinds import ENCODER_KINDS, JUDGE_KINDS, FeatureKind
from decidedly.teaching.features.texts import NGRAM_BUCKETS
from decidedly.teaching.features.vocabulary import Vocabulary

FORMAT = "decidedly-taught"
# Version 1 has no regions and no vocabularies, and lists a hash of each labelled text.
VERSION = 2
# How encoders read the texts of new files. `encoders.encoder` says what each version means.
EMBEDDING_VERSION: Final = 2

_CHECKSUM_CHARS = 16
# The file spells these fields differently from the code.
_FILE_KEYS = {
    "classifier": "head",
    "untaught_outcomes": "unlabelled",
    "encoder": "embedder",
    "large_encoder": "large_embedder",
    "multilingual_encoder": "multilingual_embedder",
    "label_digests": "labelled",
}

_Probability = Annotated[float, Field(ge=0, le=1)]


def _file_key(field: str) -> str:
    return _FILE_KEYS.get(field, field)


class ModelVersion(BaseModel, frozen=True):
    """A model's name, as `--model` takes it, and the revision of its weights."""

    name: str
    revision: str


class HeldOutAnswers(BaseModel, frozen=True):
    """The probability of each cross-validated answer, grouped by whether the answer was right."""

    right: tuple[_Probability, ...] = ()
    wrong: tuple[_Probability, ...] = ()
    strangers: NonNegativeInt = 0  # so many more were to texts that could not be sure

    @property
    def count(self) -> int:
        return len(self.right) + len(self.wrong)


class TaughtQuestion(BaseModel, frozen=True, alias_generator=_file_key, validate_by_name=True):
    """A question and all that is needed to answer it as it was taught."""

    question: Question
    classifier: LinearClassifier | None = None  # None where the untaught answer was not bettered
    prompt: FixedPrompt | None = None  # a local judge's features are read through it
    untaught_outcomes: tuple[int, ...] = ()  # these had no label, and keep their untaught odds
    shortlisted: bool = False  # it is a menu's field, of whose options `choose` offers only some
    held_out: HeldOutAnswers = HeldOutAnswers()
    vocabulary: Vocabulary | None = None  # the terms of its TF-IDF features
    region: FamiliarRegion | None = None  # only a text within it can be sure
    none_at_random: bool = False  # all its labels were chosen for being hard

    @model_validator(mode="after")
    def _check_classifier(self) -> Self:
        """Refuse a classifier that could not answer the question, in the file's own words."""
        if self.classifier is None:
            return self
        weights = self.classifier.weights
        outcome_counts = {len(self.classifier.bias), *map(len, weights.values())}
        if self.classifier.judge_weight and self.prompt:
            outcome_counts.add(len(self.prompt.answers))
        if outcome_counts != {len(outcomes(self.question))}:
            raise ValueError("its head does not fit its question")
        if FeatureKind.NGRAMS in weights and weights[FeatureKind.NGRAMS].shape[1] != NGRAM_BUCKETS:
            raise ValueError("its head does not fit its features")
        n_terms = len(self.vocabulary.terms) if self.vocabulary else None
        if FeatureKind.TFIDF in weights and weights[FeatureKind.TFIDF].shape[1] != n_terms:
            raise ValueError("its head does not fit its vocabulary")
        if FeatureKind.HIDDEN_STATE in weights and not self.prompt:
            raise ValueError("its prompt is missing")
        return self

    @property
    def feature_kinds(self) -> list[FeatureKind]:
        """The kinds of features that its classifier needs."""
        return self.classifier.feature_kinds if self.classifier else []

    @property
    def needed_kinds(self) -> set[FeatureKind]:
        """The kinds of features that it takes to answer, and to tell a stranger."""
        return {*self.feature_kinds, *([self.region.features] if self.region else [])}

    @property
    def calibrates_hosted_model(self) -> bool:
        """Whether its classifier's features include the untaught answer of a hosted model."""
        return FeatureKind.PROBABILITIES in self.feature_kinds and self.prompt is None

    @property
    def needs_untaught_answer(self) -> bool:
        """Whether the model must be asked the question as if it had not been taught."""
        if self.classifier is None or self.untaught_outcomes:
            return True
        return self.calibrates_hosted_model

    @property
    def needs_judge(self) -> bool:
        """Whether an answer needs the model that was taught, and not just an encoder."""
        return self.needs_untaught_answer or not JUDGE_KINDS.isdisjoint(self.feature_kinds)


class TaughtFile(BaseModel, frozen=True, alias_generator=_file_key, validate_by_name=True):
    """What a taught file holds. It names an encoder only if some question needs that one."""

    judge: ModelVersion
    encoder: ModelVersion | None = None
    large_encoder: ModelVersion | None = None
    multilingual_encoder: ModelVersion | None = None
    embedding_version: Literal[1, 2] = 1
    questions: dict[str, TaughtQuestion] = Field(min_length=1)
    # The `text_digest` of each labelled text, in hex. It is read from version 1, and never written.
    label_digests: frozenset[str] = Field(default=frozenset(), exclude=True)

    @model_validator(mode="after")
    def _check_encoders(self) -> Self:
        used = {kind for taught in self.questions.values() for kind in taught.needed_kinds}
        if not used & ENCODER_KINDS <= self.encoders.keys():
            raise ValueError("its embedder is missing")
        return self

    @property
    def encoders(self) -> dict[FeatureKind, ModelVersion]:
        """The encoders that it names, by the kind of features that each gives."""
        named = {
            FeatureKind.EMBEDDING: self.encoder,
            FeatureKind.MULTILINGUAL_EMBEDDING: self.multilingual_encoder,
            FeatureKind.LARGE_EMBEDDING: self.large_encoder,
        }
        return {kind: version for kind, version in named.items() if version}


def write_taught_file(path: str | Path, contents: TaughtFile, sources: Sources = ()) -> str:
    """Write a taught file, and return its checksum.

    It is made no more open than `sources`, the files that its labels came from.
    """
    text, checksum = taught_file_text(contents)
    write_text(path, text, sources)
    return checksum


def taught_file_text(contents: TaughtFile) -> tuple[str, str]:
    """Return the text of a taught file, with each top-level key on a line, and its checksum."""
    body = contents.model_dump(mode="json", by_alias=True, exclude_none=True)
    checksum = _checksum(body)
    document = {"format": FORMAT, "version": VERSION, "checksum": checksum, **body}
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
    return "{" + ",\n".join(lines) + "}\n", checksum


def read_taught_file(path: str | Path) -> tuple[TaughtFile, str]:
    """Return the contents of a taught file, and the checksum that tells it from any other."""
    return parse_taught_file(read_text(path), path)


def parse_taught_file(text: str, path: str | Path) -> tuple[TaughtFile, str]:
    """Return the contents and the checksum of a taught file's text. Errors name it by `path`."""
    not_taught = InputError(f"{path} is not a taught file; `decidedly teach` writes one.")
    if f'"{FORMAT}"' not in text:  # checked first, so that only our own files are called damaged
        raise not_taught
    try:
        document = parse_json(text, path)
    except InputError as error:
        raise _damaged(path, "it is not whole JSON") from error
    if not isinstance(document, dict) or document.pop("format", None) != FORMAT:
        raise not_taught
    check_version(document, VERSION, f"{path} is a taught file")
    del document["version"]
    checksum = document.pop("checksum", None)
    if checksum != _checksum(document):
        raise _damaged(path, "its checksum does not match")
    try:
        return TaughtFile.model_validate(document, by_name=False), checksum
    except ValidationError as error:
        raise _damaged(path, first_problem(error)) from error


def _damaged(path: str | Path, reason: str) -> InputError:
    return InputError(f"{path} is damaged ({reason}). Restore it, or teach again.")


def _checksum(body: object) -> str:
    """Return a hash of parsed JSON, so that new line ends or indents are no damage.

    Keys are not sorted, because a classifier's rows are in the order of its question's options.
    """
    return hashlib.sha256(json.dumps(body).encode()).hexdigest()[:_CHECKSUM_CHARS]

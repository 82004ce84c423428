"""Turns one question's labels into training examples: distinct, ordered, and dealt into folds.

Nothing here depends on the order of the user's rows, so the same labels give the same taught file.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from decidedly.protocol.questions import Choice, Content, Noul, Question
from decidedly.tasks.ask.question_set import outcomes
from decidedly.teaching.features.texts import canonical_text, text_digest
from decidedly.teaching.labels import Labelled, LabelledState
from decidedly.teaching.selection.targets import Targets, fold_count


@dataclass(frozen=True)
class Examples:
    """One question's distinct labelled texts, in an order where any leading part is a fair sample.

    `labels`, `texts` and the rows of `targets` all have that order.
    """

    name: str
    question: Question
    labels: Sequence[LabelledState]
    texts: Sequence[str]
    descriptions: Sequence[str]  # what the question says of each outcome in `targets.described`
    targets: Targets

    def __len__(self) -> int:
        return len(self.labels)


class _ExampleKey(NamedTuple):
    """What tells one example from another. Labels with equal keys are repeats, and count once."""

    digest: bytes
    accepted: tuple[str, ...]


def prepare_examples(name: str, labelled: Labelled) -> Examples:
    """Return the training examples that a question's labels amount to."""
    distinct: dict[_ExampleKey, LabelledState] = {}
    for label in labelled.labels:
        key = _ExampleKey(text_digest(canonical_text(label.state)), label.accepted)
        distinct.setdefault(key, label)
    order = _stratified_order(distinct)
    fold_by_digest = _stratified_folds(distinct)

    question = labelled.question
    outcome_names = outcomes(question)
    descriptions = _outcome_descriptions(question)
    targets = Targets(
        question_type=question.type,
        accepted=np.array([[each in key.accepted for each in outcome_names] for key in order]),
        folds=np.array([fold_by_digest[key.digest] for key in order]),
        described=list(descriptions),
    )
    labels = [distinct[key] for key in order]
    texts = [canonical_text(label.state) for label in labels]
    return Examples(name, question, labels, texts, list(descriptions.values()), targets)


def _stratified_order(keys: Collection[_ExampleKey]) -> list[_ExampleKey]:
    """Order the examples so that those of each label are spread evenly from first to last."""
    totals = Counter(key.accepted for key in keys)
    placed: Counter[tuple[str, ...]] = Counter()
    position = {}
    for key in sorted(keys):  # sorting by a hash is a shuffle that needs no seed
        position[key] = (placed[key.accepted] + 0.5) / totals[key.accepted]
        placed[key.accepted] += 1
    return sorted(keys, key=lambda key: (position[key], key))


def _stratified_folds(keys: Collection[_ExampleKey]) -> dict[bytes, int]:
    """Deal the texts into folds, one label after another, and return each digest's fold.

    Equal texts share a fold even if their labels differ, or one would give the other away.
    """
    n_folds = fold_count(len(keys))
    folds: dict[bytes, int] = {}
    for key in sorted(keys, key=lambda key: (key.accepted, key.digest)):
        folds.setdefault(key.digest, len(folds) % n_folds)
    return folds


def _outcome_descriptions(question: Question) -> Mapping[int, str]:
    """Return what the question says of each outcome, by index, where it says anything."""
    contents: Sequence[Content | None]
    if isinstance(question, Noul):
        sides = question.criteria or {}
        contents = [sides.get("true") or question.instructions, sides.get("false")]
    elif isinstance(question, Choice):
        contents = [_option_text(name, about) for name, about in question.criteria.items()]
    else:
        contents = question.criteria
    texts = map(canonical_text, contents)
    return {outcome: text for outcome, text in enumerate(texts) if text}


def _option_text(name: str, description: Content | None) -> str:
    words = name.replace("_", " ")
    return f"{words}: {canonical_text(description)}" if description else words


def contradictions(examples: Examples) -> list[list[LabelledState]]:
    """Return the groups of equal texts that have no accepted outcome in common."""
    by_digest = defaultdict(list)
    for text, label in zip(examples.texts, examples.labels, strict=True):
        by_digest[text_digest(text)].append(label)
    return [
        # Shorter places go first, so that "row 9" comes before "row 10".
        sorted(group, key=lambda label: (len(label.place), label.place))
        for group in by_digest.values()
        if not set.intersection(*(set(label.accepted) for label in group))
    ]

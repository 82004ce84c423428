"""Turns one question's labels into training examples: distinct, ordered, and dealt into folds.

Nothing here depends on the order of the user's rows, so the same labels give the same taught file.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from decidedly.protocol.questions import Choice, Content, Noul, Question
from decidedly.protocol.tokens import content_tokens
from decidedly.tasks.ask.question_set import outcomes
from decidedly.teaching.features.texts import canonical_text, text_digest
from decidedly.teaching.features.vocabulary import Vocabulary
from decidedly.teaching.labels import Labelled, LabelledState
from decidedly.teaching.near_copies import near_copy_groups
from decidedly.teaching.selection.targets import Targets, fold_count


@dataclass(frozen=True)
class Examples:
    """One question's distinct labelled texts, in an order where any leading part is a fair sample.

    First come those that were drawn at random, then those that were chosen for being hard, and last
    the near copies of either. `labels`, `texts` and the rows of `targets` all have that order.
    """

    name: str
    question: Question
    labels: Sequence[LabelledState]
    texts: Sequence[str]
    descriptions: Sequence[str]  # what the question says of each outcome in `targets.described`
    targets: Targets
    shortlisted: bool = False  # it is a menu's field, of whose options `choose` offers only some
    unlabelled: Sequence[str] = ()  # other texts from the same source

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def token_counts(self) -> list[int]:
        """An estimate of how many tokens each text has."""
        return [round(content_tokens(text)) for text in self.texts]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The terms of the texts, for TF-IDF features."""
        return Vocabulary.of(self.texts[: self.targets.n_originals])

    def first(self, count: int) -> "Examples":
        """Return only the first examples."""
        return replace(
            self,
            labels=self.labels[:count],
            texts=self.texts[:count],
            targets=self.targets.first(count),
        )


class _ExampleKey(NamedTuple):
    """What tells one example from another. Labels with equal keys are repeats, and count once."""

    digest: bytes
    accepted: tuple[str, ...]


def prepare_examples(name: str, labelled: Labelled, unlabelled: Sequence[str] = ()) -> Examples:
    """Return the training examples that a question's labels amount to."""
    distinct: dict[_ExampleKey, LabelledState] = {}
    for label in labelled.labels:
        key = _ExampleKey(text_digest(canonical_text(label.state)), label.accepted)
        if key not in distinct or label.drawn_at_random > distinct[key].drawn_at_random:
            distinct[key] = label
    groups = _groups(distinct)
    originals = [group[0] for group in groups]
    at_random = _stratified_order([key for key in originals if distinct[key].drawn_at_random])
    hard = _stratified_order([key for key in originals if not distinct[key].drawn_at_random])
    order = [*at_random, *hard, *sorted(key for group in groups for key in group[1:])]
    group_of = {key: group for group in groups for key in group}
    fold_of = _stratified_folds(at_random, hard)

    question = labelled.question
    outcome_names = outcomes(question)
    descriptions = outcome_descriptions(question)
    targets = Targets(
        question_type=question.type,
        accepted=np.array([[each in key.accepted for each in outcome_names] for key in order]),
        folds=np.array([fold_of[group_of[key][0]] for key in order]),
        weights=np.array([1 / len(group_of[key]) for key in order]),
        n_originals=len(originals),
        n_counted=len(at_random),
        described=list(descriptions),
    )
    labels = [distinct[key] for key in order]
    texts = [canonical_text(label.state) for label in labels]
    about = list(descriptions.values())
    if not isinstance(question, Choice):  # Self-training starts from the names of options.
        unlabelled = ()
    return Examples(name, question, labels, texts, about, targets, labelled.shortlisted, unlabelled)


def _groups(distinct: Mapping[_ExampleKey, LabelledState]) -> list[list[_ExampleKey]]:
    """Group the near copies. A group's first member, which stands for it, is random if any is."""
    keys = sorted(distinct, key=lambda key: (not distinct[key].drawn_at_random, key))
    texts = [canonical_text(distinct[key].state) for key in keys]
    numbers = near_copy_groups(texts, [key.accepted for key in keys])
    groups = defaultdict(list)
    for key, number in zip(keys, numbers, strict=True):
        groups[number].append(key)
    return list(groups.values())


def _stratified_order(keys: Collection[_ExampleKey]) -> list[_ExampleKey]:
    """Order the examples so that those of each label are spread evenly from first to last."""
    totals = Counter(key.accepted for key in keys)
    placed: Counter[tuple[str, ...]] = Counter()
    position = {}
    for key in sorted(keys):  # sorting by a hash is a shuffle that needs no seed
        position[key] = (placed[key.accepted] + 0.5) / totals[key.accepted]
        placed[key.accepted] += 1
    return sorted(keys, key=lambda key: (position[key], key))


def _stratified_folds(*kinds: Collection[_ExampleKey]) -> dict[_ExampleKey, int]:
    """Deal examples into folds, one kind after another and within it one label after another."""
    dealt = [key for keys in kinds for key in sorted(keys, key=lambda key: (key.accepted, key))]
    n_folds = fold_count(len(dealt))
    return {key: position % n_folds for position, key in enumerate(dealt)}


def outcome_descriptions(question: Question) -> Mapping[int, str]:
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

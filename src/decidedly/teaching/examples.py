"""One question's labelled texts, in an order where every leading part is a fair sample."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from decidedly.protocol.questions import Choice, Content, Noul, Question
from decidedly.tasks.ask.question_set import outcomes
from decidedly.teaching.labels import Label, Labelled
from decidedly.teaching.text_features import digest, text_of

Marks: TypeAlias = NDArray[np.bool_]

# With few labels each one that is held out is missed, so fewer are held out at a time.
_FOLDS, _FOLDS_OF_FEW, _FEW = 5, 10, 300


@dataclass(frozen=True)
class Examples:
    """A repeat counts once, and equal texts share a fold, or each would give the other away."""

    name: str
    question: Question
    labels: Sequence[Label]
    texts: Sequence[str]
    accepted: Marks  # a row for each text, a column for each outcome
    folds: NDArray[np.intp]

    @classmethod
    def of(cls, name: str, labelled: Labelled) -> "Examples":
        distinct = {(digest(text_of(it.state)), it.accepted): it for it in labelled.labels[::-1]}
        by_label = defaultdict(list)
        for key in sorted(distinct):
            by_label[key[1]].append(key)
        count = _FOLDS_OF_FEW if len(distinct) <= _FEW else _FOLDS
        folds: dict[bytes, int] = {}
        spread = {}
        for _, keys in sorted(by_label.items()):
            for rank, key in enumerate(keys):
                folds.setdefault(key[0], len(folds) % count)
                spread[key] = (rank + 0.5) / len(keys)
        order = sorted(distinct, key=lambda key: (spread[key], key))
        labels, known = [distinct[key] for key in order], outcomes(labelled.question)
        return cls(
            name,
            labelled.question,
            labels,
            [text_of(it.state) for it in labels],
            np.array([[outcome in it.accepted for outcome in known] for it in labels]),
            np.array([folds[text] for text, _ in order]),
        )

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def unlabelled(self) -> tuple[int, ...]:
        return tuple(np.flatnonzero(~self.accepted.any(0)).tolist())

    @property
    def rare_side(self) -> int | None:
        """Of a lopsided Noul, where always giving the other side would look accurate."""
        shares = self.accepted.mean(0)
        lopsided = isinstance(self.question, Noul) and shares.min() < 1 / 3
        return int(shares.argmin()) if lopsided else None

    def splits(self, size: int) -> Iterator[Marks]:
        """Which of the first `size` texts are held out, in turn."""
        return (self.folds[:size] == fold for fold in np.unique(self.folds[:size]))

    def right(self, shares: NDArray[np.floating]) -> Marks:
        """Of the first texts, as many as there are answers."""
        marks: Marks = self.accepted[np.arange(len(shares)), shares.argmax(1)]
        return marks

    def f1(self, shares: NDArray[np.floating], side: int) -> float:
        given, true = shares.argmax(1) == side, self.accepted[: len(shares), side]
        return float(2 * (given & true).sum() / max(1, given.sum() + true.sum()))

    def descriptions(self) -> Mapping[int, str]:
        """What the question itself says of each outcome, to serve as one more example of it."""
        question = self.question
        if isinstance(question, Noul):
            sides = question.criteria or {}
            said = [sides.get("true") or question.instructions, sides.get("false")]
        elif isinstance(question, Choice):
            said = [_described(name, about) for name, about in question.criteria.items()]
        else:
            said = list(question.criteria)
        return {outcome: text for outcome, text in enumerate(map(text_of, said)) if text}

    def contradictions(self) -> list[list[Label]]:
        """Groups of equal texts that have no label in common."""
        digests = list(map(digest, self.texts))
        repeated = {text for text, times in Counter(digests).items() if times > 1}
        groups = defaultdict(list)
        for text, label in zip(digests, self.labels, strict=True):
            if text in repeated:
                groups[text].append(label)
        return [
            sorted(group, key=lambda it: (len(it.place), it.place))
            for group in groups.values()
            if not set(group[0].accepted).intersection(*(it.accepted for it in group))
        ]


def _described(name: str, about: Content | None) -> str:
    words = name.replace("_", " ")
    return f"{words}: {text_of(about)}" if about else words

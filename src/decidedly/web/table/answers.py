"""Keeps a table's answers in the store, one for each text and asked question.

The model's untaught answers are kept apart from the taught ones, and outlast every teaching. Until
a row is answered under the latest teaching, it shows the answer that it had before.
"""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

from decidedly.errors import DecidedlyError
from decidedly.protocol.answers import Answer
from decidedly.protocol.questions import Content, Question
from decidedly.running.store import MONTH_S, Namespace, WorkStore
from decidedly.tasks.ask.answering import Answered, in_users_terms
from decidedly.web.error_messages import page_message
from decidedly.web.table.questions import question_key
from decidedly.web.table.snapshot import TableSnapshot, text_key

RowAnswers: TypeAlias = dict[str, Answered]


class ShownAnswer(NamedTuple):
    """A stored answer. It is `outdated` if it was given before the latest teaching."""

    answer: Answered
    outdated: bool
    learned: bool = False  # A classifier that learned from the table itself gave it.


class _JsonValues:
    """A namespace of JSON values, read whole once and written through."""

    def __init__(self, namespace: Namespace) -> None:
        self._namespace = namespace
        self._values = namespace.read_all()

    def __len__(self) -> int:
        return len(self._values)

    def get(self, key: bytes) -> Any:
        return json.loads(self._values[key]) if key in self._values else None

    def put(self, values: Mapping[bytes, object], lifetime_s: float | None = None) -> None:
        encoded = {key: json.dumps(value).encode() for key, value in values.items()}
        self._namespace.put(encoded, lifetime_s)
        self._values |= encoded

    def fill_from(self, other: "_JsonValues", keys: Collection[bytes]) -> None:
        """Take the other's values under those of these keys that have none here."""
        wanted = (other._values.keys() & keys) - self._values.keys()
        self.put({key: other.get(key) for key in wanted})


class TableAnswers:
    """The answers of a table's reader to its questions. They last as long as the table."""

    def __init__(self, store: WorkStore, snapshot: TableSnapshot) -> None:
        self._snapshot = snapshot
        root = store.namespace(*snapshot.folder.store_path, snapshot.reader)
        self._failures = _JsonValues(root.within("failures").within(snapshot.answers_key))
        self._untaught: dict[str, _JsonValues] = {}
        self._taught: dict[str, _JsonValues] = {}
        self._learned: dict[str, _JsonValues] = {}
        for name, question in snapshot.asked.items():
            namespace = root.within(question_key(question))
            self._untaught[name] = _JsonValues(namespace)
            self._taught[name] = _JsonValues(namespace.within("taught"))
            self._learned[name] = _JsonValues(namespace.within("learned"))

    @classmethod
    @contextmanager
    def open(cls, snapshot: TableSnapshot) -> Iterator["TableAnswers"]:
        """Yield the table's answers, for use on this thread."""
        with WorkStore.open() as store:
            yield cls(store, snapshot)

    def shown(self, key: bytes) -> dict[str, ShownAnswer]:
        """Return the answers to show for a text, by the name of the asked question."""
        answers = {}
        for name in self._snapshot.answerable:
            teaching = self._snapshot.teaching_of(name)
            stored = self._taught[name].get(key) if teaching else None
            stored = stored or self._untaught[name].get(key)
            if stored:
                outdated = stored.pop("teaching", None) != teaching
                answers[name] = ShownAnswer(Answered.model_validate(stored), outdated)
            elif learned := self._learned[name].get(key):
                answers[name] = ShownAnswer(Answered(**learned), teaching is not None, learned=True)
        return answers

    def missing(self, key: bytes) -> dict[str, Question]:
        """Return the questions that a text has yet to be asked, or to be asked again."""
        current = [name for name, shown in self.shown(key).items() if not shown.outdated]
        answerable = self._snapshot.answerable
        return {name: question for name, question in answerable.items() if name not in current}

    def put(self, name: str, teaching: str | None, answers: Mapping[bytes, Answered]) -> None:
        """Store answers to one asked question, which were given under a teaching or under none."""
        values = self._taught[name] if teaching else self._untaught[name]
        marked = {"teaching": teaching} if teaching else {}
        values.put({key: dict(answer) | marked for key, answer in answers.items()})

    def put_learned(self, name: str, answers: Mapping[bytes, Answered]) -> None:
        """Store what a classifier that learned from this very table has answered."""
        self._learned[name].put({key: dict(answer) for key, answer in answers.items()})

    def has_learned(self, name: str) -> bool:
        """Tell whether any answer to an asked question was learned from the table."""
        return len(self._learned[name]) > 0

    def fill_from(self, other: "TableAnswers") -> None:
        """Take the answers to this table's texts from one with the same reader and questions.

        Learned answers are left behind, since they depend on that table's other rows.
        """
        keys = set(self._snapshot.text_keys)
        for name in self._snapshot.asked:
            self._untaught[name].fill_from(other._untaught[name], keys)
            self._taught[name].fill_from(other._taught[name], keys)

    def failure(self, key: bytes) -> str | None:
        """Return why the model failed on a text, if it did when it was last asked."""
        message: str | None = self._failures.get(key)
        return message

    def shown_untaught(self, name: str, key: bytes) -> Answered | None:
        """Return the model's untaught answer, if it is stored."""
        stored = self._untaught[name].get(key)
        return Answered.model_validate(stored) if stored else None

    def untaught(self, name: str, key: bytes) -> Answered | None:
        """Return the model's untaught answer, if it is stored with all its probabilities."""
        answer = self.shown_untaught(name, key)
        return answer if answer and answer.probabilities else None

    # The methods below make this the `FinishedRows` of a run over the rows' indices.

    def key(self, index: int) -> bytes:
        return self._snapshot.text_keys[index]

    def recall(self, key: bytes) -> RowAnswers | None:
        """Return no new answers for a text that needs none, and None for any other."""
        return None if self.missing(key) else {}

    def keep(self, key: bytes, result: RowAnswers) -> None:
        for name, answer in result.items():
            self.put(name, self._snapshot.teaching_of(name), {key: answer})

    def keep_failure(self, key: bytes, error: DecidedlyError) -> None:
        self._failures.put({key: page_message(error)}, MONTH_S)

    def has_failed(self, key: bytes) -> bool:
        return self.failure(key) is not None


class LentAnswers:
    """Lends a table's untaught answers to a taught model, so that none is paid for twice."""

    def __init__(self, answers: TableAnswers, asked: Mapping[str, Question]) -> None:
        self._answers = answers
        self._asked = asked

    def recall(self, state: Content, question: Question) -> Answer | None:
        import numpy as np

        from decidedly.teaching.answer_arrays import array_to_answer

        name = self._name_of(question)
        stored = self._answers.untaught(name, text_key(state)) if name else None
        if stored is None:
            return None
        return array_to_answer(np.array(list(stored.probabilities.values())), question, question)

    def keep(self, state: Content, question: Question, answer: Answer) -> None:
        if name := self._name_of(question):
            self._answers.put(name, None, {text_key(state): in_users_terms(question, answer)})

    def _name_of(self, question: Question) -> str | None:
        return next((name for name, asked in self._asked.items() if asked == question), None)

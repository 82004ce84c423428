"""Gathers evidence about labelled texts: from memory where it can, and otherwise from a model."""

import asyncio
import json
import logging
from collections.abc import Sequence
from dataclasses import astuple
from typing import TypeAlias

import numpy as np

from decidedly.errors import DecidedlyError, InputError, ModelError
from decidedly.models.resolving import ResolvedModel
from decidedly.models.versions import revision_of
from decidedly.progress import Progress
from decidedly.protocol.fixed_prompts import FixedPrompt
from decidedly.protocol.questions import Content, Question, Request
from decidedly.running.account import Account
from decidedly.running.budget import DEFAULT_TABLE_COST_USD
from decidedly.running.row_map import Pace, RowMap
from decidedly.tasks.task import send
from decidedly.teaching.examples import Examples
from decidedly.teaching.heads import Evidence, Matrix
from decidedly.teaching.lessons import Version
from decidedly.teaching.memory import Memory
from decidedly.teaching.readers import Readers, shares_of

# A text, where it was labelled, and by its key in memory each question that it is still to get.
_Errand: TypeAlias = tuple[str, Content, dict[bytes, Question]]

_TEXTS_AT_ONCE: dict[Evidence, int] = {
    "embedding": 512,
    "large embedding": 32,
    "hidden state": 6,
    "probabilities": 6,
}

_log = logging.getLogger(__name__)


class Reading:
    def __init__(self, readers: Readers, memory: Memory, progress: Progress) -> None:
        self.judge, self.embedders = readers.judge, dict(readers.embedders)
        self.account: Account | None = None  # once the judge has been asked for a plain answer
        self._readers, self._memory, self._progress = readers, memory, progress
        self._read: dict[bytes, bytes] = {}
        self._hosted_version = ""

    async def version(self, model: ResolvedModel) -> Version:
        if not model.back_end.local:
            return Version(name=model.identity.source, revision=self._hosted_version)
        revision = await asyncio.to_thread(revision_of, model, self._progress)
        return Version(name=model.identity.source, revision=revision)

    async def prompt(self, question: Question) -> FixedPrompt:
        key = self._memory.key("prompt", await self.version(self.judge), question.model_dump())
        if self._missing([key]):
            prompt = await (await self._readers.local_judge()).fixed_prompt(question)
            self._keep({key: prompt.model_dump_json().encode()})
        return FixedPrompt.model_validate_json(self._read[key])

    async def evidence(self, kind: Evidence, examples: Examples, texts: Sequence[str]) -> Matrix:
        if kind == "wording":
            return await self._readers.read(kind, texts)
        prompt = None if kind in self.embedders else await self.prompt(examples.question)
        model = self.embedders.get(kind, self.judge)
        reader = self._memory.key(
            kind if prompt else "embedding", await self.version(model), prompt
        )
        keys = [self._memory.key(reader, text) for text in texts]
        by_key = dict(zip(keys, texts, strict=True))
        missing = sorted(self._missing(keys), key=lambda key: 0 if prompt else len(by_key[key]))
        activity = f"{examples.name}: the judge's {kind}" if prompt else kind.capitalize()
        for start in range(0, len(missing), _TEXTS_AT_ONCE[kind]):
            await self._readers.runner(model)
            self._progress(activity, start, len(missing))
            batch = missing[start : start + _TEXTS_AT_ONCE[kind]]
            rows = await self._readers.read(kind, [by_key[key] for key in batch], prompt)
            self._keep(dict(zip(batch, map(bytes, rows.astype("<f4")), strict=True)))
        return np.array([np.frombuffer(self._read[key], "<f4") for key in keys])

    async def large_embeddings(self, examples: Examples, texts: Sequence[str]) -> Matrix | None:
        """None where that model is not on offer or cannot be had, as teaching can do without."""
        if "large embedding" in self.embedders:
            try:
                return await self.evidence("large embedding", examples, texts)
            except (InputError, ModelError) as error:
                _log.warning("The large embedding is not tried: %s", error)
                del self.embedders["large embedding"]
        return None

    async def plain(self, wanted: Sequence[tuple[Examples, int]]) -> list[Matrix]:
        """The untaught probabilities of so many of each question's first examples."""
        local = self.judge.back_end.local
        model = await self.version(self.judge) if local else astuple(self.judge.identity)
        keys: list[list[bytes]] = []
        errands: dict[str, _Errand] = {}
        for examples, size in wanted:
            reader = self._memory.key("plain", model, examples.question.model_dump())
            keys.append([self._memory.key(reader, it.state) for it in examples.labels[:size]])
            for key, label in zip(keys[-1], examples.labels, strict=False):
                errand = errands.setdefault(repr(label.state), (label.place, label.state, {}))
                errand[2][key] = examples.question
        every = [key for own in keys for key in own]
        await self._ask(errands, set(self._missing(every)))
        versions = {key: json.loads(self._read[key])[0] for key in every}
        self._hosted_version = self._hosted_version or max(versions.values(), default="")
        if not local:  # an alias has moved on since some of them were asked
            await self._ask(
                errands, {key for key in every if versions[key] != self._hosted_version}
            )
        return [np.array([json.loads(self._read[key])[1] for key in own]) for own in keys]

    async def _ask(self, errands: dict[str, _Errand], keys: set[bytes]) -> None:
        pending = [
            (place, state, {key: it for key, it in questions.items() if key in keys})
            for place, state, questions in errands.values()
            if not keys.isdisjoint(questions)
        ]
        if not pending:
            return
        runner = await self._readers.runner(self.judge)
        account = self.account = self.account or runner.account(default_cost=DEFAULT_TABLE_COST_USD)
        failures: list[DecidedlyError] = []
        done = 0

        async def ask(errand: _Errand) -> None:
            _, state, questions = errand
            named = {str(number): it for number, it in enumerate(questions.values())}
            response = await account.run(send(Request(state=state, questions=named)))
            self._hosted_version = response.model
            for name, key in zip(named, questions, strict=True):
                shares = shares_of(response.answers[name], named[name]).tolist()
                self._keep({key: json.dumps([response.model, shares]).encode()})

        def deliver(errand: _Errand, failure: DecidedlyError | None) -> None:
            nonlocal done
            done += 1
            self._progress(f"Asking {self.judge.name} untaught", done, len(pending))
            if isinstance(failure, InputError):
                raise InputError(f"{errand[0]}: ", failure)
            failures.extend([failure] if failure else [])

        await RowMap(ask, deliver, Pace.of(self.judge)).run(pending)
        if failures:
            raise failures[0]

    def _missing(self, keys: Sequence[bytes]) -> list[bytes]:
        self._read |= self._memory.recall([key for key in keys if key not in self._read])
        return [key for key in dict.fromkeys(keys) if key not in self._read]

    def _keep(self, values: dict[bytes, bytes]) -> None:
        self._read |= values
        self._memory.keep(values)

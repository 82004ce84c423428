"""Finds the lesson for one question: cheap evidence first, and the judge's only while it pays."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

from decidedly.progress import Progress
from decidedly.protocol.questions import Choice
from decidedly.teaching.blends import Blend
from decidedly.teaching.choosing import (
    cheapest_good,
    is_clearly_worse,
    is_no_worse,
    is_promising,
    is_winning,
)
from decidedly.teaching.examples import Examples
from decidedly.teaching.heads import FROM_THE_JUDGE, Evidence, Matrix, leaving
from decidedly.teaching.learners import Learner, learners
from decidedly.teaching.lessons import HeldOut, Lesson
from decidedly.teaching.readers import logs_of
from decidedly.teaching.reading import Reading

_CELL_CHARS = 400
_LEAST_TRIAL, _LEAST_PER_OUTCOME = 10, 5
# An outcome that none of this many labels has is rare, and not merely missed.
_AMPLE_LABELS = 300
_NEGLIGIBLE_OUTCOMES = 0.1
# Over many options, wording was found to add nothing to an embedding that is this accurate.
_MANY_OPTIONS, _ACCURATE = 20, 0.7
_MOST_OPTIONS = 100  # for wording and for the judge's probabilities, whose cost grows with them
# An encoder reads about so much of a text. Past the second in all, the large one is too slow.
_EMBEDDED_CHARS, _MOST_LARGE_CHARS = 1000, 1_000_000


@dataclass(frozen=True)
class Studied:
    """`before` and `after` are probabilities for the first examples, untaught and held out."""

    lesson: Lesson
    before: Matrix | None
    after: Matrix


@dataclass(frozen=True)
class Study:
    examples: Examples
    reading: Reading
    progress: Progress
    cells: int  # that the judge reads before it has to be winning

    @property
    def trial(self) -> int:
        """So many examples, or fewer if they are long."""
        cells_a_text = max(1, fmean(map(len, self.examples.texts)) / _CELL_CHARS)
        return max(_LEAST_TRIAL, round(self.cells / cells_a_text))

    @property
    def sample(self) -> int:
        """The examples that get a plain answer at first."""
        judge = self.reading.judge
        if judge.back_end.only_choices and not isinstance(self.examples.question, Choice):
            return 0
        return self._within(max(self.trial // 3, _LEAST_TRIAL) if judge.back_end.embedded else None)

    @property
    def _outcomes(self) -> int:
        return int(self.examples.accepted.shape[1])

    async def run(self) -> Studied | None:
        """None if the labels are all alike, and the model cannot answer untaught either."""
        if not self.reading.judge.back_end.local:
            return await self._refit()
        varied = self.examples.accepted.any(0).sum() > 1
        blends = await self._cheap_blends() if varied else []
        plain = await self._plain(self.sample) if self.sample else None
        if blends and plain is not None and self.reading.judge.back_end.embedded:
            if not self._is_out_of_reach(cheap := cheapest_good(blends), plain):
                state, with_state = await self._try_state(cheap)
                blends += with_state
                plain = await self._enough_to_tell(plain, holder := cheapest_good(blends))
                if await self._may_gain(plain, [*state, *cheap.learners], holder):
                    blends += await self._try_probabilities(state, cheap, holder)
            plain = await self._enough_to_tell(plain, cheapest_good(blends))
            blends = [it for it in blends if is_no_worse(it, plain)]
        if blends:
            return await self._concluded(cheapest_good(blends), plain)
        return (
            None
            if plain is None
            else Studied(Lesson(question=self.examples.question), plain, plain)
        )

    async def _enough_to_tell(self, plain: Matrix, blend: Blend) -> Matrix:
        """More plain answers, for as long as they are about as good as the blend's."""
        while len(plain) < self._within(max(_AMPLE_LABELS, self.trial)):
            cautious = len(plain) < self.trial  # while more of them are still cheap
            if is_no_worse(blend, plain, cautious=cautious) or is_clearly_worse(blend, plain):
                break
            plain = await self._plain(self._within(2 * len(plain)))
        return plain

    async def _refit(self) -> Studied:
        """A hosted model's answers are only ever reweighed, and nothing is trained on them."""
        plain = await self._plain(size := len(self.examples))
        blend = Blend(self.examples, size, logprobs=logs_of(plain))
        if self.examples.accepted.any(0).sum() < 2 or not is_no_worse(blend, plain):
            blend = replace(blend, biased=False)
        return await self._concluded(blend, plain)

    async def _cheap_blends(self) -> list[Blend]:
        size, described = len(self.examples), self.examples.descriptions()
        texts = [*self.examples.texts, *described.values()]
        evidence: dict[Evidence, Matrix] = {}
        blends: list[Blend] = []

        async def add(kind: Evidence, rows: Matrix) -> float:
            evidence[kind] = rows
            team = learners(self.examples, size, dict(evidence), [*described])
            blends.extend(await self._tried(size, [team]))
            return float(self.examples.right(blends[-1].held_out).mean())

        read = partial(self.reading.evidence, examples=self.examples, texts=texts)
        accuracy = await add("embedding", await read("embedding"))
        if self._outcomes <= (_MANY_OPTIONS if accuracy >= _ACCURATE else _MOST_OPTIONS):
            await add("wording", await read("wording"))
        if sum(min(len(text), _EMBEDDED_CHARS) for text in texts) <= _MOST_LARGE_CHARS:
            large = await self.reading.large_embeddings(self.examples, texts)
            if large is not None:
                await add("large embedding", large)
        return blends

    def _is_out_of_reach(self, cheap: Blend, plain: Matrix) -> bool:
        """Of a trial that is spread too thin over the outcomes to learn them."""
        thin = self.trial < _LEAST_PER_OUTCOME * self._outcomes
        accurate = self.examples.right(cheap.held_out).mean() >= _ACCURATE
        return bool(thin and accurate and is_no_worse(cheap, plain))

    async def _try_state(self, cheap: Blend) -> tuple[list[Learner], list[Blend]]:
        """Its learners, and if they got as far as all the examples their blends."""
        size, trial = len(self.examples), self._within(self.trial)
        state = await self._state_learners(trial)
        blends = await self._tried(trial, [state, [*state, *cheap.learners]])
        if trial < size and is_winning(cheapest_good(blends), cheap):
            state = await self._state_learners(size)
            blends = await self._tried(size, [state, [*state, *cheap.learners]])
        return state, [it for it in blends if it.size == size]

    async def _may_gain(self, plain: Matrix, team: list[Learner], holder: Blend) -> bool:
        """From the judge's probabilities, going by its plain answers, which are at hand.

        A head cannot rest on those, since a later release may word their prompt otherwise.
        """
        if self._outcomes > _MOST_OPTIONS:
            return False
        size = min(len(plain), self.trial)
        blends = await self._tried(size, [[], team], logs_of(plain))
        return not is_no_worse(holder, plain) or any(is_promising(it, holder) for it in blends)

    async def _try_probabilities(
        self, state: list[Learner], cheap: Blend, holder: Blend
    ) -> list[Blend]:
        size = len(self.examples)
        rivals = await self._with_probabilities(min(self.trial, self.sample), state, cheap)
        if rivals[0].size < size and is_winning(rival := cheapest_good(rivals), holder):
            state = await self._state_learners(size) if rival.learners else []
            rivals = await self._with_probabilities(size, state, cheap)
        return [it for it in rivals if it.size == size]

    async def _state_learners(self, size: int) -> list[Learner]:
        texts = self.examples.texts[:size]
        states = await self.reading.evidence("hidden state", self.examples, texts)
        return learners(self.examples, size, {"hidden state": states}, [])

    async def _with_probabilities(
        self, size: int, state: list[Learner], cheap: Blend
    ) -> list[Blend]:
        texts = self.examples.texts[:size]
        logprobs = await self.reading.evidence("probabilities", self.examples, texts)
        return await self._tried(size, [[], [*state, *cheap.learners]], logprobs)

    async def _tried(
        self, size: int, teams: Sequence[Sequence[Learner]], logprobs: Matrix | None = None
    ) -> list[Blend]:
        self.progress(f"{self.examples.name}: cross-validating", 0, None)
        blends = [Blend(self.examples, size, team, logprobs) for team in teams]
        await asyncio.to_thread(lambda: [blend.losses for blend in blends])
        return blends

    async def _concluded(self, blend: Blend, plain: Matrix | None) -> Studied:
        examples, after = self.examples, blend.held_out
        read_by_prompt = self.reading.judge.back_end.embedded and blend.evidence & FROM_THE_JUDGE
        lesson = Lesson(
            question=examples.question,
            head=await asyncio.to_thread(blend.head),
            prompt=await self.reading.prompt(examples.question) if read_by_prompt else None,
        )
        if plain is not None and blend.learners and self._misses_outcomes():
            after = leaving(examples.unlabelled, after[: len(plain)], plain)
            lesson = lesson.model_copy(update={"unlabelled": examples.unlabelled})
            return Studied(lesson, plain, after)
        stated, right = after.max(1).round(4), examples.right(after)
        held_out = HeldOut(right=tuple(sorted(stated[right])), wrong=tuple(sorted(stated[~right])))
        return Studied(lesson.model_copy(update={"held_out": held_out}), plain, after)

    def _misses_outcomes(self) -> bool:
        share = len(self.examples.unlabelled) / self._outcomes
        return share > _NEGLIGIBLE_OUTCOMES and len(self.examples) < _AMPLE_LABELS

    async def _plain(self, size: int) -> Matrix:
        [plain] = await self.reading.plain([(self.examples, size)])
        return plain

    def _within(self, most: int | None) -> int:
        return min(len(self.examples), most or len(self.examples))

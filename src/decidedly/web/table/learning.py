"""Lets a classifier that learns from a large table answer for the judge, as `ask` does."""

import asyncio
from collections.abc import Mapping, Sequence

from decidedly.errors import DecidedlyError, InputError
from decidedly.protocol.questions import Content
from decidedly.running.runner import Runner
from decidedly.running.store import WorkStore
from decidedly.tasks.ask.answering import Answered, ask, checked_state
from decidedly.tasks.ask.question_set import Questions
from decidedly.tasks.task import Task
from decidedly.teaching.unlabelled import policy
from decidedly.web.streams import StreamedRun
from decidedly.web.table.answers import RowAnswers, TableAnswers
from decidedly.web.table.snapshot import TableSnapshot, text_key

_ROWS_AT_ONCE = 256


async def learn_from_table(
    snapshot: TableSnapshot, answers: TableAnswers, runner: Runner, run: StreamedRun
) -> None:
    """Store a learned answer for each row that the judge has not read, if those can be trusted."""
    states = await asyncio.to_thread(_usable_states, snapshot)
    if not await asyncio.to_thread(_is_wanted, snapshot, states):
        return
    unanswered = await asyncio.to_thread(_unanswered, snapshot, answers, states)
    if not unanswered:
        return
    from decidedly.teaching.unlabelled.learner import TableLearner

    sample = await asyncio.to_thread(policy.fitting_sample, states, lambda state: state)
    questions = policy.learnable(snapshot.answerable)
    judge = _PageJudge(sample, questions, answers, runner, run)
    with WorkStore.open() as store:
        learner = TableLearner(questions, sample, runner.model, store, run.progress)
        for name, verdict in (await learner.learn(judge)).items():
            run.send("note", text=f"{name}: {verdict.sentence(runner.model.name)}")
        if not learner.classifiers:
            return
        for start in range(0, len(unanswered), _ROWS_AT_ONCE):
            batch = unanswered[start : start + _ROWS_AT_ONCE]
            given = dict(zip(map(text_key, batch), await learner.answers(batch), strict=True))
            for name in learner.classifiers:
                answers.put_learned(name, {key: row[name] for key, row in given.items() if row})
            run.progress("Answering by what was learned", start, len(unanswered))


def _usable_states(snapshot: TableSnapshot) -> list[Content]:
    rows = enumerate(snapshot.rows)
    usable = (row for index, row in rows if not snapshot.validation_error(index))
    return [checked_state(snapshot.texts.of(row)) for row in usable]


def _is_wanted(snapshot: TableSnapshot, states: Sequence[Content]) -> bool:
    """Go by the command's flag, which passes over a model that may not be learned from."""
    model, questions, learn = snapshot.model, snapshot.answerable, snapshot.page_models.learn
    if learn:
        try:
            policy.check_may_learn(model)
        except InputError:
            return False
        return True
    if learn is False or not policy.may_learn_unasked(model, questions):
        return False
    return policy.Workload.of(states, questions).judge_tokens > policy.LEARN_ABOVE_TOKENS


def _unanswered(
    snapshot: TableSnapshot, answers: TableAnswers, states: Sequence[Content]
) -> list[Content]:
    """Return the states that lack an answer which could be learned."""
    learnable = policy.learnable(snapshot.answerable).keys()
    return [state for state in states if learnable & answers.missing(text_key(state)).keys()]


class _PageJudge:
    """Asks the model about the first texts of the sample, and stores its answers as any others."""

    def __init__(
        self,
        sample: Sequence[Content],
        questions: Questions,
        answers: TableAnswers,
        runner: Runner,
        run: StreamedRun,
    ) -> None:
        self._sample, self._questions, self._answers = sample, questions, answers
        self._runner, self._run = runner, run

    async def __call__(self, count: int) -> Sequence[Mapping[str, Answered]]:
        states = self._sample[:count]
        to_ask = [state for state in states if len(self._known(state)) < len(self._questions)]
        done = count - len(to_ask)

        def deliver(state: Content, result: RowAnswers | DecidedlyError) -> None:
            nonlocal done
            done += 1
            self._run.progress("The model reads a sample of the rows", done, count)

        await self._runner.map(self._ask_and_store, to_ask, deliver)
        return [self._known(state) for state in states]

    def _known(self, state: Content) -> RowAnswers:
        key = text_key(state)
        stored = {name: self._answers.shown_untaught(name, key) for name in self._questions}
        return {name: answer for name, answer in stored.items() if answer}

    def _ask_and_store(self, state: Content) -> Task[RowAnswers]:
        known = self._known(state)
        missing = {name: each for name, each in self._questions.items() if name not in known}
        result = yield from ask(state, missing)
        self._answers.keep(text_key(state), result)
        return result

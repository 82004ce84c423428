"""Runs `ask` or `pick` on one text, and returns the result with what it took."""

from decidedly.protocol.questions import Content
from decidedly.running.results import Answers, Picks
from decidedly.running.runner import Runner
from decidedly.tasks.ask import answering
from decidedly.tasks.ask.answering import AccuracyTarget
from decidedly.tasks.ask.question_set import Questions
from decidedly.tasks.pick.job import PickJob


async def run_ask(
    state: Content, questions: Questions, runner: Runner, target: AccuracyTarget | None = None
) -> Answers:
    """Answer questions about one state. With a `target`, each answer is marked as sure or not."""
    answers, spent = await runner.run(answering.ask(state, questions, target))
    return Answers(answers=answering.with_tags_joined(answers, questions), **vars(spent))


async def run_pick(job: PickJob, runner: Runner) -> Picks:
    """Pick the values of some fields out of one text."""
    filled, spent = await runner.run(job.task())
    return Picks(**filled._asdict(), **vars(spent))

"""Defines the ask command, for one text or a table."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Annotated

import typer
from rich.text import Text

from decidedly.cli.flags.groups import BudgetFlags, JsonFlag, ModelFlags, ThinkFlag, command, option
from decidedly.cli.flags.questions import QuestionFlags
from decidedly.cli.flags.tables import TableFlags
from decidedly.cli.flags.taught import AccuracyFlag, LearnFlag, TaughtFlag
from decidedly.cli.output import terminal
from decidedly.cli.output.printed_tables import print_table
from decidedly.cli.output.table_results import dry_run_of_one
from decidedly.errors import InputError
from decidedly.models.model import Model
from decidedly.models.resolving import ResolvedModel
from decidedly.protocol.questions import Choice, Content, Question
from decidedly.running.budget import Budget
from decidedly.running.results import Answers
from decidedly.running.single import run_ask
from decidedly.tables.jobs import ask_job
from decidedly.tasks.ask import answering
from decidedly.tasks.ask.answering import AccuracyTarget, Answered, checked_state
from decidedly.tasks.ask.question_set import Questions
from decidedly.teaching.unlabelled.table_job import with_learning
from decidedly.teaching.use import accuracy_target, read_taught, resolve_judge

commands = typer.Typer()

_BAR_CELLS = 24
_SHOWN_OPTIONS = 5


@command(commands, "Decide")
def ask(
    *,
    text: Annotated[str | None, typer.Argument(metavar="TEXT", show_default=False)] = None,
    given: QuestionFlags,
    table: TableFlags,
    probabilities: Annotated[
        bool, option("--probabilities", "", "Add a column for every option or tag.", "Table")
    ] = False,
    learn: LearnFlag = None,
    as_json: JsonFlag = False,
    model: ModelFlags,
    think: ThinkFlag = False,
    taught_file: TaughtFlag = None,
    accuracy: AccuracyFlag = None,
    budget: BudgetFlags,
) -> None:
    """Put your own questions to a text (- for stdin), or to every row of a table.

    Example: decidedly ask "I was charged twice" --choice "Which team?" --option billing,sales

    Example: decidedly ask --questions questions.yaml --input tickets.csv --output answers.csv
    """
    if (text is None) == (table.input is None):
        raise InputError("Give either a TEXT or --input TABLE; each takes - for stdin.")
    model = replace(model, think=think)
    taught = read_taught(taught_file)
    questions = given.read() or (taught.questions if taught else None)
    target = accuracy_target(taught, accuracy, questions, terminal.note)

    def judge(named: Model) -> ResolvedModel:
        return resolve_judge(named, questions, taught)

    if text is None:
        job = partial(
            ask_job, shared=questions, target=target, probabilities=probabilities, reasons=think
        )
        tell = partial(terminal.note, style="none")
        adapt = partial(with_learning, questions=questions, learn=learn, tell=tell)
        reads = [given.file, taught_file]
        table.fill(job, model, judge, budget, reads=reads, as_json=as_json, adapt=adapt)
        return

    table.check_unused("--dry-run")
    if probabilities:
        raise InputError("--probabilities goes with --input TABLE; for one text, --json has them.")
    if learn:
        raise InputError("--learn goes with --input TABLE, whose rows it learns from.")
    if questions is None:
        raise InputError("Give a question: --yes-no, --choice, --scale or --questions FILE.")
    state = checked_state(terminal.text_or_stdin(text))
    model = judge(model)
    if table.dry_run:
        dry_run_of_one(partial(answering.ask, state, questions), model, budget, as_json=as_json)
        return
    result = asyncio.run(_answers(state, questions, model, budget, target))
    if as_json:
        terminal.print_json(result.model_dump(mode="json"))
    else:
        _print_answers(result, questions)
    terminal.note(terminal.spending_line(result))


async def _answers(
    state: Content,
    questions: Questions,
    model: ResolvedModel,
    budget: Budget,
    target: AccuracyTarget | None,
) -> Answers:
    async with terminal.loaded(model, budget) as runner:
        return await run_ask(state, questions, runner, target)


def _print_answers(result: Answers, questions: Questions) -> None:
    """Print bars on a terminal, and in a pipe one line for each question."""
    answers = result.answers.items()
    if terminal.out.is_terminal:
        rows = [row for name, answer in answers for row in _bars(name, answer, questions.get(name))]
        print_table([""] * 5, rows)
    else:
        lines = [
            (name, answer.outcome, f"{answer.probability:.0%}", _mark(answer))
            for name, answer in answers
        ]
        print_table([""] * 4, lines)
    for name, answer in answers:
        if answer.reason:
            terminal.print_line(f"{name}, reason: {' '.join(answer.reason.split())}")


def _mark(answer: Answered) -> str:
    return {None: "", True: "sure", False: "not sure"}[answer.sure]


def _bars(name: str, answer: Answered, question: Question | None) -> list[list[Text]]:
    """Return a row with a bar for each outcome. A Choice's unlikely options share one.

    There is no `question` for an answer of tags, each of which has its bar.
    """
    winners = answer.value if isinstance(answer.value, list) else [answer.outcome]
    shown = list(answer.probabilities.items())
    if isinstance(question, Choice):  # levels keep their own order
        shown.sort(key=lambda outcome_and_share: (-outcome_and_share[1], outcome_and_share[0]))
    rest = shown[_SHOWN_OPTIONS:] if isinstance(question, Choice) else []
    if len(rest) > 1:
        shown[_SHOWN_OPTIONS:] = [(f"({len(rest)} others)", sum(share for _, share in rest))]
    rows: list[list[Text]] = []
    for outcome, share in shown:
        won = outcome in winners
        is_marked = won if question else not rows
        whole, eighths = divmod(round(share * _BAR_CELLS * 8), 8)
        rows.append(
            [
                Text("" if rows else terminal.safe(name)),
                Text(terminal.safe(outcome), "bold" if won else "dim"),
                Text(f"{share:4.0%}", "bold" if won else "dim"),
                Text("█" * whole + " ▏▎▍▌▋▊▉"[eighths], "green" if won else "dim"),
                Text(_mark(answer) if is_marked else ""),
            ]
        )
    return rows

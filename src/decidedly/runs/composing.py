"""One composer, one question, one model: from checked input to a result."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from pydantic import ValidationError

from decidedly.compose.brief import Brief, Outcome, Settings
from decidedly.compose.catalogue import COMPOSERS, settings_for
from decidedly.errors import DecidedlyError, InputError, TooLongError, first_problem
from decidedly.protocol.drafts import Message
from decidedly.runs.driver import Driver, LimitError
from decidedly.runs.events import Composition, Event, Finished, Started
from decidedly.runs.standing import Standing

MAX_QUESTION_CHARS = 20_000
MAX_PREFIX_CHARS = 2_000
# Of the model's context, what is kept free for rules, the draft and a question.
_RESERVED_TOKENS = 3_000
# English runs at four or five bytes a token; denser text is caught when the model refuses it.
_BYTES_PER_TOKEN = 3.5


@dataclass(frozen=True)
class Job:
    """What to compose. Making one checks it, so that bad input fails before any model loads."""

    composer: str
    messages: tuple[Message, ...]
    settings: Settings
    prefix: str = ""
    seed: int = 0
    steered: bool = False

    @classmethod
    def of(
        cls,
        composer: str,
        question: str,
        settings: Mapping[str, object] | None = None,
        *,
        history: Sequence[Message | Mapping[str, str]] = (),
        prefix: str = "",
        seed: int = 0,
    ) -> "Job":
        check_text(question, "question", MAX_QUESTION_CHARS)
        if prefix.strip():
            check_text(prefix, "prefix", MAX_PREFIX_CHARS)
        checked = settings_for(composer, settings or {})
        checked.check(question, prefix)
        try:
            earlier = [Message.model_validate(message) for message in history]
        except ValidationError as error:
            raise InputError(f"Bad message in the history: {first_problem(error)}.") from error
        asked = Message(role="user", content=question.strip())
        return cls(composer, (*earlier, asked), checked, prefix.lstrip(), seed)


def check_text(text: str, what: str, most_chars: int) -> None:
    if not text.strip():
        raise InputError(f"The {what} is blank.")
    if len(text) > most_chars:
        raise InputError(f"The {what} has {len(text):,} characters; the limit is {most_chars:,}.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"The {what} is not valid text at character {error.start + 1}.") from error


async def run_job(job: Job, driver: Driver) -> Composition:
    """Compose. However the run ends, its last event holds the best text so far."""
    standing = Standing()
    listener = driver.emit

    def emit(event: Event) -> None:
        standing.see(event)
        listener(event)

    def finish(outcome: Outcome) -> Composition:
        result = standing.composition(outcome, driver.spent)
        emit(Finished(result=result))
        return result

    messages = _fitting(job.messages, driver.decider.limits.context_tokens)
    emit(
        Started(
            composer=job.composer,
            model=driver.decider.name,
            messages=messages,
            prefix=job.prefix,
            seed=job.seed,
            settings=job.settings.model_dump(mode="json"),
            budget=asdict(driver.budget),
        )
    )
    try:
        while True:
            brief = Brief(messages, job.prefix, job.seed, emit, job.steered)
            try:
                return finish(
                    await driver.run(COMPOSERS[job.composer].compose(brief, job.settings))
                )
            except TooLongError:
                if (shorter := _without_oldest_turn(messages)) == messages:
                    raise
                messages = shorter
    except LimitError as reached:
        return finish(standing.best_so_far(reached.limit))
    except asyncio.CancelledError:
        finish(standing.best_so_far("interrupted"))
        raise
    except DecidedlyError:
        finish(standing.best_so_far("error"))
        raise


def _fitting(messages: tuple[Message, ...], context_tokens: int) -> tuple[Message, ...]:
    room = (context_tokens - _RESERVED_TOKENS) * _BYTES_PER_TOKEN
    while sum(len(message.content.encode(errors="replace")) + 30 for message in messages) > room:
        if (shorter := _without_oldest_turn(messages)) == messages:
            break
        messages = shorter
    return messages


def _without_oldest_turn(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    """Drop the oldest question with its reply. A system message and the last question stay."""
    kept = messages[:1] if messages[0].role == "system" else ()
    rest = messages[len(kept) :]
    next_question = next((i for i, m in enumerate(rest) if i and m.role == "user"), 0)
    return (*kept, *rest[next_question:])

"""Finds out a server's habits, by a few short calls that hold nothing private."""

import math
from contextlib import suppress
from dataclasses import replace
from itertools import product

from decidedly.errors import ModelError, RequestRefusedError, UnreachableError
from decidedly.models.logprobs.completions import Completions, Habits
from decidedly.models.logprobs.replies import ChatReply, Position

_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}
_NO_REASONING = {"reasoning_effort": "none"}
# Open servers pass over fields that they do not know, and hosted ones refuse them.
_DIALECTS = (
    Habits("max_tokens", _NO_THINKING | _NO_REASONING),
    Habits("max_tokens", _NO_THINKING),
    Habits("max_completion_tokens", _NO_REASONING),
    Habits("max_tokens", {}),
)
# OpenAI, Ollama and vLLM allow 20, and Hugging Face's router 5.
_LISTED_TOKENS = (200, 20, 5)
# Newer OpenAI models refuse a smaller cap. A few words also show what becomes of spaces.
_OPENING_TOKENS = 16
_PANGRAM = (("user", "Repeat this exactly: The quick brown fox jumps over the lazy dog."),)
_BEGUN = "The quick brown"
# A new turn would start afresh, or at best without the space.
_CONTINUATIONS = (b" f", b" fo", b" fox")
# The same prompt gives the same probability to about this share, whatever was cached.
_SAME_PROBABILITY = 0.05


async def probe(completions: Completions) -> str:
    """Set the habits of `completions`, and return the server's own name for the model.

    A server that cannot give what the readouts need is refused.
    """
    opening = await _agree_on_dialect(completions)
    _check_usable(opening, completions.client.endpoint.address)
    completions.habits = replace(
        completions.habits,
        drops_spaces=opening.lacks_spaces,
        is_ollama=opening.system_fingerprint == "fp_ollama",
    )
    takes_system_turn = await _takes_system_turn(completions)
    continues, trims = await _way_of_continuing(completions)
    completions.habits = replace(
        completions.habits, takes_system_turn=takes_system_turn, continues=continues, trims=trims
    )
    return opening.model or completions.served_name


async def _agree_on_dialect(completions: Completions) -> ChatReply:
    """Return the first reply that the server grants. If there is none, the last refusal is why."""
    for dialect, listed_tokens in product(_DIALECTS, _LISTED_TOKENS):
        completions.habits = replace(dialect, listed_tokens=listed_tokens)
        try:
            return await completions.complete(_PANGRAM, _OPENING_TOKENS, private=False)
        except RequestRefusedError as error:
            refusal = error
    raise UnreachableError(refusal)


def _check_usable(reply: ChatReply, address: str) -> None:
    if reply.has_thought:
        raise UnreachableError(
            f"The model at {address} thinks before it answers, and would not be told not to. "
            "Serve it with thinking off, or use another."
        )
    most_listed = max((len(position.listing) for position in reply.positions()), default=0)
    if most_listed == 0:
        raise UnreachableError(
            f"{address} returns no log-probabilities of rival tokens (top_logprobs), which "
            "logprobs: needs. Use another server, or a newer version of this one."
        )
    if most_listed == 1:
        raise UnreachableError(
            f"{address} lists only one token at a time (top_logprobs), which is too few to weigh "
            "one answer against another. Use another model or server."
        )


async def _takes_system_turn(completions: Completions) -> bool:
    """Tell whether the template allows a system turn. Its refusal may come as a 400 or a 500."""
    turns = (("system", "Do as you are asked."), *_PANGRAM)
    length = 1 if completions.habits.length_field == "max_tokens" else _OPENING_TOKENS
    try:
        await completions.complete(turns, length, private=False)
    except UnreachableError:
        raise
    except ModelError:
        return False
    return True


async def _way_of_continuing(completions: Completions) -> tuple[bool, bool]:
    """Tell whether the server continues a given text, and whether it first trims that text."""
    plain = await _next_position(completions, _BEGUN)
    if plain is None or plain.written not in _CONTINUATIONS or not plain.listing:
        return False, False
    spaced = await _next_position(completions, f"{_BEGUN} ")
    if spaced is None or not spaced.listing:
        return True, True  # To do the trimming for it is safe, whatever it objected to.
    is_unmoved = math.isclose(_best(spaced), _best(plain), rel_tol=_SAME_PROBABILITY)
    return True, spaced.written == plain.written and is_unmoved


async def _next_position(completions: Completions, begun: str) -> Position | None:
    with suppress(RequestRefusedError):
        reply = await completions.continue_reply(_PANGRAM, begun, private=False)
        for position in reply.positions(restore_spaces=completions.habits.drops_spaces):
            return position
    return None


def _best(position: Position) -> float:
    return max(probability for _, probability in position.listing)

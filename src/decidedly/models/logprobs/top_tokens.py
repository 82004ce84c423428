"""Gets the likeliest next tokens after a prompt, whether or not the server can continue a text."""

from typing import NamedTuple

from decidedly.errors import ModelError, RequestRefusedError
from decidedly.models.logprobs.completions import Completions
from decidedly.models.logprobs.replies import ChatReply, Position
from decidedly.protocol.answers import Usage
from decidedly.readouts.served.listings import Call, Listing

# A server that cannot continue a text may write this many tokens of its own answer.
_WRITTEN_TOKENS = 48
# Ollama lists nothing where the model's pick is to end its turn, which leaves no doubt of the pick.
_TURN_ENDED: Listing = ((b"", 0.9), (b"\n", 0.01))
# A token that is listed alone says enough only if it leaves its rivals next to nothing.
_LEAST_LONE_PROBABILITY = 0.99


class TopTokens(NamedTuple):
    """What one call gave: each listing under the text that it follows, and the tokens spent."""

    listings: dict[bytes, Listing]
    usage: Usage


async def top_tokens(completions: Completions, call: Call) -> TopTokens:
    """Return what follows the call's text, or each step of the model's own answer to its prompt."""
    if call.write_tokens:
        return await _written_line(completions, call)
    if completions.habits.continues:
        found = await _continued(completions, call)
    else:
        found = await _written_out(completions, call)
    first = found.listings.get(b"", ())
    if not call.said and len(first) == 1 and first[0][1] < _LEAST_LONE_PROBABILITY:
        raise RequestRefusedError(
            f"{completions.client.endpoint.address} listed only one token, which is too few to "
            "weigh one answer against another."
        )
    return found


async def _written_line(completions: Completions, call: Call) -> TopTokens:
    """Have the model write the line that the call's text begins, and list it as one token."""
    if completions.habits.continues:
        reply = await completions.continue_reply(
            call.turns, call.lead, call.write_tokens, stop="\n"
        )
    else:  # Some hosted models refuse `stop`.
        reply = await completions.complete(call.turns, call.write_tokens)
    positions = reply.positions(restore_spaces=completions.habits.drops_spaces)
    line = b"".join(position.written for position in positions)
    return TopTokens({b"": [(line.strip().removeprefix(call.lead.encode()), 1.0)]}, reply.usage)


async def _continued(completions: Completions, call: Call) -> TopTokens:
    """Ask what follows a text. White space that a template would trim, the model must write."""
    begun = call.lead + call.said
    sent = begun.rstrip() if completions.habits.trims else begun
    trimmed = begun.removeprefix(sent).encode()
    reply = await completions.continue_reply(call.turns, sent, len(trimmed) + 1)
    return TopTokens({b"": _listing_after(trimmed, _positions(completions, reply))}, reply.usage)


def _listing_after(text: bytes, positions: list[Position]) -> Listing:
    """Return what may follow `text`, as far as the positions show. They begin where it begins."""
    for written, listing in positions:
        if not text:
            return listing
        if not (written and text.startswith(written)):
            longer = [(token, share) for token, share in listing if token.startswith(text)]
            return [(token.removeprefix(text), share) for token, share in longer if token != text]
        text = text.removeprefix(written)
    return ()


async def _written_out(completions: Completions, call: Call) -> TopTokens:
    """Show the model the prompt to complete, and return the listings along its own answer."""
    *earlier, (role, text) = call.turns
    last_line = call.lead.rpartition("\n")[2]
    asked = (
        f"{text}\n\n{call.lead}\n\nWrite out that last line in full, and nothing else. "
        f"Start with {last_line}"
    )
    reply = await completions.complete((*earlier, (role, asked)), _WRITTEN_TOKENS)
    listings = _listings_along(_positions(completions, reply), last_line.encode())
    return TopTokens(listings, reply.usage)


def _listings_along(positions: list[Position], opening: bytes) -> dict[bytes, Listing]:
    """Key each listing by what was written since `opening`, or since the start if that is absent.

    An answer that comes without its opening also lacks the space after that, which is put back.
    """
    whole = b"".join(position.written for position in positions)
    start = whole.find(opening) + len(opening) if opening in whole else 0
    space = b"" if start else b" "
    listings: dict[bytes, Listing] = {}
    offset = 0
    for written, listing in positions:
        if offset == start and written:
            listings[b""] = [(space + token if token else b"", share) for token, share in listing]
        elif offset > start:
            listings.setdefault(space + whole[start:offset], listing)
        offset += len(written)
    listings.setdefault(space + whole[start:], _TURN_ENDED)
    return listings


def _positions(completions: Completions, reply: ChatReply) -> list[Position]:
    """Return a reply's positions, of which the first is sure to have a listing."""
    positions = reply.positions(restore_spaces=completions.habits.drops_spaces)
    if positions and positions[0].listing:
        return positions
    if not positions and reply.finish_reason == "stop":
        return [Position(b"", _TURN_ENDED)]
    address = completions.client.endpoint.address
    raise ModelError(f"{address} sent a reply with no log-probabilities.")

"""Answers questions about a value that the state, a text, may spell out."""

import math
from collections.abc import Sequence

from decidedly.engine.scorer import Branch, Scorer, softmax
from decidedly.engine.tokens import Turn
from decidedly.engine.tree import Node, Reading
from decidedly.lockstep import together
from decidedly.protocol.drafts import Quote

_ABSENT = "not stated"
_MARGIN = 7.0
_SYSTEM = (
    "Copy the value of the field from the text, exactly and with nothing around it. "
    f"If the text does not give it, say {_ABSENT}."
)
# They show how much to copy: the value alone, without the words that label or follow it.
_LOAN = "Lend 4 copies of The Silent Orchard to the Eastgate branch on Sunday at 11:15."
_MOVE = "Move the grand piano from Studio 2 to the Old Chapel, Mill Lane, Derby."
_SHOTS = (
    (_LOAN, "branch", "Eastgate"),
    (_LOAN, "author", None),
    (_LOAN, "quantity", "4"),
    (_LOAN, "time", "11:15"),
    ("Water the ferns with 250 ml every other day.", "amount", "250 ml"),
    (_MOVE, "old place", "Studio 2"),
    (_MOVE, "county", None),
    (_MOVE, "street", "Mill Lane"),
    ("Paint the shed dark green this weekend.", "price", None),
    ("Paint the shed dark green this weekend.", "colour", "dark green"),
)


def _turn(text: str, field: str) -> Turn:
    return ("user", ["Text:", f" {text}", "\n\nField:", f" {field}"])


def _start(scorer: Scorer, text: str, quote: Quote) -> Node:
    turns: list[Turn] = [("system", [_SYSTEM])]
    for example, field, value in _SHOTS:
        turns += [_turn(example, field), ("assistant", [f'"{value}"' if value else _ABSENT])]
    field = f"{quote.field} ({quote.meaning})" if quote.meaning else quote.field
    return scorer.reply_start([*turns, _turn(text, field)], fixed=len(turns))


def quoted(scorer: Scorer, text: str, quote: Quote, spans: Sequence[str]) -> Reading[list[float]]:
    """Which span is the field's value, given that the text has one."""
    node = scorer.after(_start(scorer, text, quote), '"')
    branches = [Branch(node, scorer.tokens.encode(span)) for span in spans]
    closing = scorer.tokens.starting_with(b'"')
    return softmax((yield from scorer.best_first(branches, closing, _MARGIN)))


def stated(scorer: Scorer, text: str, quote: Quote) -> Reading[float]:
    """Whether the text gives the field a value."""
    node, encode = _start(scorer, text, quote), scorer.tokens.encode
    present, absent = yield from together(
        [
            scorer.exact(node, [], scorer.tokens.starting_with(b'"')),
            scorer.exact(node, encode(_ABSENT)[:1]),
        ]
    )
    return 1 / (1 + math.exp(absent - present))

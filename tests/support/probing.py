"""Reads raw probabilities from an engine, to compare one path with another."""

import numpy as np
from paths import SAMPLES

from decidedly.engine.network import Halt
from decidedly.readouts.probes import Probe

# Written by test_slow.py's last lines.
TRANSFORMERS_LOGPROBS = SAMPLES / "transformers-small.json"
PASSAGE = (
    "The harbour was quiet before dawn. Two boats had already gone out, and a third waited at the "
    "steps while its crew loaded ice. By seven the market would open, and the price of the day's "
    "catch would be settled in a few minutes of shouting."
)


def rows_after(engine, nodes):
    """The probabilities of the token that follows each node."""

    def reading():
        return (yield [Probe(node, np.copy) for node in nodes])

    return np.array(engine.scorer.run(reading(), Halt()))


def tokens_of(engine, text):
    return engine.scorer.tokens.chat_around([("system", ["Read."]), ("user", [text])])[0]


def rows_along(engine, text):
    """The next-token probabilities after each token of `text`, as a user's turn."""
    tree = engine.scorer.tree
    return rows_after(engine, tree.extend(tree.root, tokens_of(engine, text)).lineage())


def mean_kl(reference, other):
    return float((reference * np.log((reference + 1e-30) / (other + 1e-30))).sum(axis=1).mean())

"""Reads raw probabilities from an engine, to compare one path with another."""

import numpy as np

from decidedly.engine.network import Halt
from decidedly.engine.tree import Probe

PASSAGE = (
    "The harbour was quiet before dawn. Two boats had already gone out, and a third waited at the "
    "steps while its crew loaded ice. By seven the market would open, and the price of the day's "
    "catch would be settled in a few minutes of shouting."
)


def rows_along(engine, text):
    """The next-token probabilities after each token of `text`, as a user's turn."""
    tree, node, probes = engine.scorer.tree, engine.scorer.tree.root, []
    for token in engine.scorer.tokens.chat_around([("system", ["Read."]), ("user", [text])])[0]:
        node = tree.extend(node, [token])
        probes.append(Probe(node, np.copy))
    return np.array(tree.read(probes, Halt()))


def mean_kl(reference, other):
    return float((reference * np.log((reference + 1e-30) / (other + 1e-30))).sum(axis=1).mean())

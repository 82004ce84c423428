"""Builds a model by running it once, in float32, on a short sample.

That shows what each projection's input is like, which int8 is scaled to. It also gives the first
token exactly. These models park attention on it, and its activations are thousands of times larger
than any other's: int8 would handle them worst, and every later token reads the result.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from decidedly.engine.checkpoints.checkpoint import Shape, Weights
from decidedly.engine.checkpoints.tokenizer import ModelTokens
from decidedly.engine.kernels.attention import Layout
from decidedly.engine.network import Computed, Network
from decidedly.engine.parameters import Quantiser
from decidedly.engine.tree import FirstToken
from decidedly.readouts.tokens import Turn

_FIRST_TOKEN = "first_token.npz"
_SAMPLE: list[Turn] = [
    ("system", ["Be brief."]),
    (
        "user",
        [
            "The 14:05 train was late again (third time this week!), so I missed the meeting. "
            "Could you send the notes? Prices rose 3.5% in March; nobody knows why.\n"
            "- mix flour, salt and water\n- wait an hour\nIs it ready? No, not yet. "
            'Où est la gare? def f(x): return {"a": 1}'
        ],
    ),
]


def write_build(folder: Path, shape: Shape, weights: Weights, on_layer: Callable[[], None]) -> None:
    """The folder must already hold the tokenizer's files."""
    head, tail = ModelTokens(folder, shape).chat_around(_SAMPLE)
    tokens = head + tail
    quantiser, slots = Quantiser(weights, folder), list(range(len(tokens)))
    network = Network(quantiser, shape, len(tokens), shape.num_hidden_layers)
    network.advance(tokens, slots, Layout(np.array(slots), np.array(slots) - 1), on_layer)
    network.next_token_probabilities(slots)
    quantiser.save()
    np.savez(folder / _FIRST_TOKEN, token=tokens[0], **network.copy_out([0])._asdict())


def first_token(folder: Path) -> FirstToken:
    with np.load(folder / _FIRST_TOKEN) as arrays:
        return FirstToken(int(arrays["token"]), Computed(*map(arrays.get, Computed._fields)))

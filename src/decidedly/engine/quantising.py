"""Quantises a model by running it once, in float32, on a short sample.

That shows what each projection's input is like, which int8 is scaled to. It also gives the first
token exactly. These models park attention on it, and its activations are thousands of times larger
than any other's: int8 would handle them worst, and every later token reads the result.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from decidedly.engine.checkpoints.config import CheckpointConfig
from decidedly.engine.checkpoints.tensors import CheckpointTensors
from decidedly.engine.checkpoints.thinking import check_reply_does_not_think
from decidedly.engine.checkpoints.tokenizer import ModelTokens
from decidedly.engine.kernels.attention import PassLayout
from decidedly.engine.network import Network, TokenStates
from decidedly.engine.parameters import Quantiser
from decidedly.engine.tree import FirstToken
from decidedly.readouts.tokens import Turn

_FIRST_TOKEN_FILE = "first_token.npz"
# Prose, numbers, a list, French and code, so that the sample wakes many channels.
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


def quantise_checkpoint(
    folder: Path,
    source: str,
    config: CheckpointConfig,
    tensors: CheckpointTensors,
    before_layer: Callable[[], None],
) -> None:
    """Write the int8 parameters and the first token to a folder that holds the tokenizer."""
    vocabulary = ModelTokens(folder, config)
    conversation, reply_header = vocabulary.chat_around(_SAMPLE)
    tokens = conversation + reply_header
    positions = list(range(len(tokens)))
    one_sequence = PassLayout(slots=np.array(positions), parents=np.array(positions) - 1)

    quantiser = Quantiser(tensors, folder)
    network = Network(quantiser, config, len(tokens), config.num_hidden_layers)
    network.advance(tokens, positions, one_sequence, before_layer)
    probabilities = network.next_token_probabilities(positions)
    check_reply_does_not_think(vocabulary.name_of(int(probabilities[-1].argmax())), source)

    quantiser.save()
    np.savez(folder / _FIRST_TOKEN_FILE, token=tokens[0], **network.copy_out([0])._asdict())


def read_first_token(build: Path) -> FirstToken:
    """Return the token that opens every prompt, as it was computed in float32."""
    with np.load(build / _FIRST_TOKEN_FILE) as arrays:
        states = TokenStates(arrays["levels"], arrays["scales"], arrays["hidden"])
        return FirstToken(int(arrays["token"]), states)

"""Puts a built model's parts together."""

from typing import Literal, NamedTuple

import numpy as np

from decidedly.engine.building import first_token
from decidedly.engine.checkpoints.checkpoint import Weights, read_shape
from decidedly.engine.checkpoints.tokenizer import ModelTokens
from decidedly.engine.kernels.attention import Layout
from decidedly.engine.kernels.compiling import on_compiling
from decidedly.engine.network import Network
from decidedly.engine.parameters import Exact, Quantised
from decidedly.engine.prefix_files import PrefixFiles
from decidedly.engine.store import built_model, checkpoint_of
from decidedly.engine.tree import PrefixTree
from decidedly.progress import Progress

# Cache slots beyond one full context, for the branches of its questions.
_SPARE_SLOTS = 1024


class Trees(NamedTuple):
    tokens: ModelTokens
    whole: PrefixTree
    shallow: PrefixTree  # it stops after two thirds of the layers


def open_trees(
    source: str, precision: Literal["int8", "float32"], progress: Progress, slots: int | None
) -> Trees:
    folder = built_model(source, progress)
    shape = read_shape(folder / "config.json", source)
    slots = slots or shape.context + _SPARE_SLOTS
    context, layers = min(shape.context, slots), shape.num_hidden_layers
    depths = (layers, max(1, 2 * layers // 3))
    if precision == "float32":
        exact = Exact(Weights(checkpoint_of(source, progress), shape))
        whole, shallow = (
            PrefixTree(Network(exact, shape, slots, depth, np.int32), context) for depth in depths
        )
    else:
        quantised, first = Quantised(folder), first_token(folder)
        _ready_kernels(Network(quantised, shape, slots=1, layers=1), progress)
        deep, partial = (Network(quantised, shape, slots, depth) for depth in depths)
        whole = PrefixTree(deep, context, first, PrefixFiles(folder / "prefixes"))
        shallow = PrefixTree(partial, context, first)
    return Trees(ModelTokens(folder, shape), whole, shallow)


def _ready_kernels(network: Network, progress: Progress) -> None:
    """Compiling takes some seconds after an installation, which no request should wait for."""
    with on_compiling(lambda: progress("Compiling for this CPU", 0, None)):
        network.advance([0], [0], Layout(np.array([0]), np.array([-1])), lambda: None)
        network.next_token_probabilities([0])

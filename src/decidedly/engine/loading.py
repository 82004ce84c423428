"""Puts a built model's parts together: its tokenizer, its networks and their prefix trees."""

from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from decidedly.engine.building import built_model
from decidedly.engine.checkpoints.config import CheckpointConfig, read_config
from decidedly.engine.checkpoints.fetching import checkpoint_of
from decidedly.engine.checkpoints.tensors import CheckpointTensors
from decidedly.engine.checkpoints.tokenizer import ModelTokens
from decidedly.engine.kernels.attention import PassLayout
from decidedly.engine.kernels.compiling import on_compiling
from decidedly.engine.network import Network
from decidedly.engine.parameters import Float32Parameters, Int8Parameters
from decidedly.engine.prefix_files import PrefixFiles
from decidedly.engine.quantising import read_first_token
from decidedly.engine.tree import PrefixTree
from decidedly.progress import Progress

# Users get int8. Float32 is the reference that tests and benchmarks measure it against.
Precision: TypeAlias = Literal["int8", "float32"]

# Cache slots beyond one full context, for the branches of its questions.
SPARE_SLOTS = 1024


class LoadedModel(NamedTuple):
    """A model that is ready to run, to its full depth or only as far as its best features."""

    tokens: ModelTokens
    full: PrefixTree
    shallow: PrefixTree  # It stops after two thirds of the layers.


def load_model(
    source: str, precision: Precision, progress: Progress, cache_slots: int | None
) -> LoadedModel:
    """Load a model, fetching and building it first if it must."""
    build = built_model(source, progress)
    config = read_config(build / "config.json", source)
    slots = cache_slots or config.context + SPARE_SLOTS
    if precision == "float32":
        full, shallow = _float32_trees(checkpoint_of(source, progress), config, slots)
    else:
        full, shallow = _int8_trees(build, config, slots, progress)
    return LoadedModel(ModelTokens(build, config), full, shallow)


def _int8_trees(
    build: Path, config: CheckpointConfig, slots: int, progress: Progress
) -> tuple[PrefixTree, PrefixTree]:
    parameters, first_token = Int8Parameters(build), read_first_token(build)
    compile_kernels(Network(parameters, config, slots=1, layers=1), progress)
    full = Network(parameters, config, slots, config.num_hidden_layers)
    shallow = Network(parameters, config, slots, _shallow_layers(config))
    return (
        PrefixTree(full, first_token, PrefixFiles(build / "prefixes")),
        PrefixTree(shallow, first_token),
    )


def _float32_trees(
    checkpoint: Path, config: CheckpointConfig, slots: int
) -> tuple[PrefixTree, PrefixTree]:
    parameters = Float32Parameters(CheckpointTensors(checkpoint, config))
    full = Network(parameters, config, slots, config.num_hidden_layers, np.int32)
    shallow = Network(parameters, config, slots, _shallow_layers(config), np.int32)
    return PrefixTree(full), PrefixTree(shallow)


def _shallow_layers(config: CheckpointConfig) -> int:
    return max(1, 2 * config.num_hidden_layers // 3)


def compile_kernels(network: Network, progress: Progress) -> None:
    """Run every kernel once, so that no request waits for the compiling after an installation."""
    one_token = PassLayout(slots=np.array([0]), parents=np.array([-1]))
    with on_compiling(lambda: progress("Compiling for this CPU", 0, None)):
        network.advance([0], [0], one_token, lambda: None)
        network.next_token_probabilities([0])

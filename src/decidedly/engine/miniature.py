"""Imitates a model in order to time it, without its weights.

A miniature has the model's own tokenizer and sizes, but a single layer of made-up numbers. So a
request takes the same passes as on the model, in a fraction of the time, and means nothing.
"""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cached_property, partial

import numpy as np

from decidedly.engine.builds import build_path, is_complete
from decidedly.engine.checkpoints.config import CheckpointConfig, read_config
from decidedly.engine.checkpoints.fetching import checkpoint_without_weights
from decidedly.engine.checkpoints.tokenizer import ModelTokens
from decidedly.engine.engine import NetworkScorer
from decidedly.engine.kernels import int8
from decidedly.engine.kernels.attention import PassLayout
from decidedly.engine.loading import SPARE_SLOTS, compile_kernels
from decidedly.engine.network import Halt, Network
from decidedly.engine.parameters import HEAD
from decidedly.engine.tree import PrefixTree
from decidedly.progress import Progress
from decidedly.protocol.answers import Answer
from decidedly.protocol.questions import Request, compact_json
from decidedly.readouts.dispatch import answer_request
from decidedly.readouts.plain.profiles import profile_of
from decidedly.readouts.probes import Floats, Probing

# So many embeddings, and so many outputs of each projection, are drawn. The rest repeat them.
_DISTINCT_OUTPUTS = 192
_DISTINCT_EMBEDDINGS = 251
# The standard deviation of the logits. With this one, a few tokens lead as they do in a real model.
_LOGIT_SPREAD = 4.0
# No prompt's instructions and worked examples take more than this.
_MOST_OWN_TOKENS = 1500


class _OneLayerNetwork(Network):
    """This runs one layer, and adds up in `skipped_seconds` what the others would have taken."""

    def __init__(self, config: CheckpointConfig) -> None:
        super().__init__(_MadeUpParameters(config), config, config.context + SPARE_SLOTS, layers=1)
        self.skipped_seconds = 0.0

    def advance(
        self,
        tokens: Sequence[int],
        positions: Sequence[int],
        layout: PassLayout,
        before_layer: Callable[[], None],
    ) -> None:
        started = time.monotonic()
        super().advance(tokens, positions, layout, before_layer)
        self.skipped_seconds += (time.monotonic() - started) * (self._config.num_hidden_layers - 1)


class Miniature:
    """A miniature takes requests as the engine does. At most its tokenizer is downloaded."""

    def __init__(self, source: str, progress: Progress, *, think: bool) -> None:
        self._folder = build_path(source)
        if not is_complete(self._folder):
            self._folder = checkpoint_without_weights(source, progress)
        self._config = read_config(self._folder / "config.json", source)
        self._network = _OneLayerNetwork(self._config)
        self._profile = profile_of(source)
        self._think = think

    @property
    def skipped_seconds(self) -> float:
        """How much longer the model itself would have taken over the requests so far."""
        return self._network.skipped_seconds

    def warm_up(self, progress: Progress) -> None:
        """Make the parameters and compile the kernels, so that no timing includes that."""
        compile_kernels(self._network, progress)
        self._network.skipped_seconds = 0.0

    def check_length(self, request: Request) -> None:
        """Raise `TooLongError` if the model would refuse a request. This runs no pass."""
        questions = [question.model_dump_json() for question in request.questions.values()]
        # A token is at least a byte, and a prompt may state its question twice.
        most_text = compact_json(request.state) + 2 * max(questions, key=len)
        if len(most_text.encode(errors="replace")) + _MOST_OWN_TOKENS > self._config.context:
            with closing(self._probing(request)) as probing:
                next(probing, None)

    def submit(self, request: Request) -> Callable[[], dict[str, Answer]]:
        """Let a request share passes from now on, and return a function that finishes it."""
        scheduler = self._scorer.scheduler
        return partial(scheduler.finish, scheduler.submit(self._probing(request), Halt()))

    @cached_property
    def _scorer(self) -> NetworkScorer:
        return NetworkScorer(PrefixTree(self._network), ModelTokens(self._folder, self._config))

    def _probing(self, request: Request) -> Probing[dict[str, Answer]]:
        return answer_request(self._scorer, self._profile, None, request, think=self._think)


class _MadeUpParameters:
    """These are random int8 parameters of a model's sizes."""

    def __init__(self, config: CheckpointConfig) -> None:
        self._config = config
        self._random = np.random.default_rng(0)
        self._embeddings = self._normal(_DISTINCT_EMBEDDINGS, config.hidden_size)
        self._projections: dict[str, int8.Projection] = {}

    def embedded(self, tokens: Sequence[int]) -> Floats:
        return self._embeddings[[token % _DISTINCT_EMBEDDINGS for token in tokens]]

    def gain(self, name: str) -> Floats:
        is_of_head = name.endswith(("q_norm", "k_norm"))
        size = self._config.head_size if is_of_head else self._config.hidden_size
        return np.ones(size, np.float32)

    def project(self, x: Floats, *names: str) -> Floats:
        name = names[0].rpartition(".")[2]
        if name not in self._projections:
            self._projections[name] = self._projection(name, inputs=x.shape[1])
        return self._projections[name](x)

    def _projection(self, name: str, inputs: int) -> int8.Projection:
        config = self._config
        outputs = {
            "q_proj": (config.num_attention_heads + 2 * config.kv_heads) * config.head_size,
            "o_proj": config.hidden_size,
            "gate_proj": 2 * config.intermediate_size,
            "down_proj": config.hidden_size,
            HEAD: config.vocab_size,
        }[name]
        spread = _LOGIT_SPREAD if name == HEAD else 1.0
        weights = self._normal(_DISTINCT_OUTPUTS, inputs) * spread / inputs**0.5
        drawn = int8.quantised(weights, np.zeros(len(weights), np.float32), self._normal(8, inputs))
        # The copies are real, since reading the weights from memory is much of a pass's time.
        copies = math.ceil(outputs / len(weights))
        return drawn._replace(
            panels=np.concatenate([drawn.panels] * copies),
            weight_sums=np.tile(drawn.weight_sums, copies),
            scales_and_biases=np.tile(drawn.scales_and_biases, copies),
            outputs=np.array(outputs),
        )

    def _normal(self, rows: int, columns: int) -> Floats:
        return self._random.standard_normal((rows, columns), np.float32)

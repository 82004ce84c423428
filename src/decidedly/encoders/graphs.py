"""Turns a BERT or MPNet checkpoint into a float32 graph, for an encoder with no ONNX export.

The graph takes a batch of texts of one length, so it needs no attention mask. It returns a vector
for each token. Within this module, a string that stands for a tensor is its name in the graph.
"""

from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from onnx import ModelProto, TensorProto, helper, numpy_helper
from pydantic import BaseModel, PositiveInt
from safetensors.numpy import load_file

from decidedly.encoders.quantisation import RUNTIME_DOMAIN
from decidedly.files.documents import read_json

_OPSET = 17
# MPNet keeps the positions before this one for padding.
_MPNET_FIRST_POSITION = 2
# MPNet sorts the distance between two tokens into one of 16 buckets for each direction. The first 8
# distances have a bucket each, and from there on two buckets cover each doubling.
_BUCKETS_PER_DIRECTION = 16
_EXACT_DISTANCES = 8
_BUCKETS_PER_DOUBLING = 2


class _AttentionNames(NamedTuple):
    """What a family of checkpoints calls the parts of an attention block."""

    projections: tuple[str, str, str]  # query, key and value
    output: str
    norm: str


_ATTENTION_NAMES = {
    "bert": _AttentionNames(
        ("self.query", "self.key", "self.value"), "output.dense", "output.LayerNorm"
    ),
    "mpnet": _AttentionNames(("attn.q", "attn.k", "attn.v"), "attn.o", "LayerNorm"),
}


class _Architecture(BaseModel, frozen=True):
    """The part of `config.json` that shapes the graph. Any other architecture fails to validate."""

    model_type: Literal["bert", "mpnet"]
    hidden_act: Literal["gelu"] = "gelu"
    position_embedding_type: Literal["absolute"] = "absolute"
    hidden_size: PositiveInt
    num_hidden_layers: PositiveInt
    num_attention_heads: PositiveInt
    layer_norm_eps: float = 1e-12


def encoder_graph(checkpoint: Path) -> ModelProto:
    """Return the graph of a `model.safetensors` that has its `config.json` beside it."""
    architecture = _Architecture.model_validate(read_json(checkpoint.with_name("config.json")))
    return _GraphBuilder(architecture, load_file(checkpoint)).build()


def _distance_buckets(positions: int) -> np.ndarray:
    """Return MPNet's bucket for each pair of a query's position (rows) and a key's (columns)."""
    offsets = np.arange(positions) - np.arange(positions)[:, None]
    distances = np.abs(offsets)
    doublings = np.log2(np.maximum(distances, _EXACT_DISTANCES) / _EXACT_DISTANCES)
    shared_buckets = _EXACT_DISTANCES + (_BUCKETS_PER_DOUBLING * doublings).astype(int)
    buckets = np.minimum(distances, shared_buckets).clip(max=_BUCKETS_PER_DIRECTION - 1)
    directed = np.where(offsets > 0, buckets + _BUCKETS_PER_DIRECTION, buckets)
    return np.asarray(directed, np.int32)


class _GraphBuilder:
    """Adds an encoder's nodes to a graph in order, using up the checkpoint's tensors as it goes."""

    def __init__(self, architecture: _Architecture, tensors: dict[str, np.ndarray]) -> None:
        self._architecture = architecture
        self._tensors = tensors
        self._model = helper.make_model_gen_version(
            helper.make_graph([], "encoder", [], []),
            opset_imports=[helper.make_opsetid("", _OPSET)],
        )
        # Added afterwards, since onnx cannot choose a file version for another's domain.
        self._model.opset_import.append(helper.make_opsetid(RUNTIME_DOMAIN, 1))
        self._graph = self._model.graph

    def build(self) -> ModelProto:
        """Add the embeddings and every layer, and return the finished model."""
        ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])
        self._graph.input.append(ids)
        length = self._node("Shape", "input_ids", start=1)

        positions = self._take("embeddings.position_embeddings.weight")
        if self._architecture.model_type == "mpnet":
            positions = positions[_MPNET_FIRST_POSITION:]
            attention_bias = self._distance_bias(len(positions), length)
        else:
            # Every token is of the first type, so that embedding can be added once, here.
            positions = positions + self._take("embeddings.token_type_embeddings.weight")[0]
            attention_bias = None

        hidden = self._embeddings(positions, length)
        for number in range(self._architecture.num_hidden_layers):
            hidden = self._attention(f"encoder.layer.{number}.attention", hidden, attention_bias)
            hidden = self._feed_forward(f"encoder.layer.{number}", hidden)
        shape = ("texts", "tokens", self._architecture.hidden_size)
        self._graph.output.append(helper.make_tensor_value_info(hidden, TensorProto.FLOAT, shape))
        return self._model

    def _embeddings(self, positions: np.ndarray, length: str) -> str:
        # The table is a large share of the weights, and float16 loses nothing that int8 would keep.
        table = self._take("embeddings.word_embeddings.weight").astype(np.float16)
        words = self._node("Gather", self._constant(table), "input_ids")
        return self._add_and_norm(
            "embeddings.LayerNorm",
            self._node("Cast", words, to=TensorProto.FLOAT),
            self._leading(self._constant(positions), length, axis=0),
        )

    def _distance_bias(self, positions: int, length: str) -> str:
        """Return what each of MPNet's heads adds to its attention scores, in every layer."""
        buckets = self._constant(_distance_buckets(positions))
        buckets = self._leading(self._leading(buckets, length, axis=0), length, axis=1)
        by_head = self._take("encoder.relative_attention_bias.weight").T[np.newaxis]
        return self._node("Gather", self._constant(by_head), buckets, axis=2)

    def _attention(self, block: str, hidden: str, attention_bias: str | None) -> str:
        names = _ATTENTION_NAMES[self._architecture.model_type]
        inputs = [self._linear(f"{block}.{name}", hidden) for name in names.projections]
        if attention_bias is not None:
            inputs += ["", "", attention_bias]  # An empty name skips an optional input.
        attended = self._node(
            "MultiHeadAttention",
            *inputs,
            domain=RUNTIME_DOMAIN,
            num_heads=self._architecture.num_attention_heads,
        )
        output = self._linear(f"{block}.{names.output}", attended)
        return self._add_and_norm(f"{block}.{names.norm}", hidden, output)

    def _feed_forward(self, layer: str, hidden: str) -> str:
        intermediate = self._linear(f"{layer}.intermediate.dense", hidden)
        activated = self._node("Gelu", intermediate, domain=RUNTIME_DOMAIN)
        output = self._linear(f"{layer}.output.dense", activated)
        return self._add_and_norm(f"{layer}.output.LayerNorm", hidden, output)

    def _linear(self, name: str, hidden: str) -> str:
        product = self._node("MatMul", hidden, self._constant(self._take(f"{name}.weight").T))
        return self._node("Add", product, self._constant(self._take(f"{name}.bias")))

    def _add_and_norm(self, name: str, first: str, second: str) -> str:
        return self._node(
            "LayerNormalization",
            self._node("Add", first, second),
            self._constant(self._take(f"{name}.weight")),
            self._constant(self._take(f"{name}.bias")),
            epsilon=self._architecture.layer_norm_eps,
        )

    def _leading(self, tensor: str, length: str, axis: int) -> str:
        """Return the first `length` entries of a tensor along an axis."""
        start = self._constant(np.array([0], np.int64))
        return self._node(
            "Slice", tensor, start, length, self._constant(np.array([axis], np.int64))
        )

    def _take(self, name: str) -> np.ndarray:
        """Remove a tensor from the checkpoint and return it, so that it is not held twice."""
        return self._tensors.pop(name).astype(np.float32, copy=False)

    def _constant(self, value: np.ndarray) -> str:
        name = f"constant{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(value, name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

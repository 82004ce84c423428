"""A BERT or MPNet checkpoint as a float32 graph, for a sentence encoder with no ONNX export.

It takes texts of one length, so it needs no mask.
"""

from pathlib import Path
from typing import Literal

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from pydantic import BaseModel, PositiveInt, ValidationError
from safetensors.numpy import load_file

from decidedly.encoders.files import MAX_TOKENS
from decidedly.errors import InputError, first_problem
from decidedly.files.documents import read_json

# A layer's query, key, value, output and the norm after them.
_ATTENTION = {
    "bert": ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"),
    "mpnet": ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"),
}
_MPNETS_FIRST_POSITION = 2
_CONTRIBUTED = "com.microsoft"


class _Config(BaseModel, frozen=True):
    model_type: Literal["bert", "mpnet"]
    hidden_act: Literal["gelu"] = "gelu"
    position_embedding_type: Literal["absolute"] = "absolute"
    hidden_size: PositiveInt
    num_hidden_layers: PositiveInt
    num_attention_heads: PositiveInt
    layer_norm_eps: float = 1e-12


def encoder_graph(weights: Path) -> onnx.ModelProto:
    described = weights.with_name("config.json")
    try:
        config = _Config.model_validate(read_json(described))
    except ValidationError as error:
        raise InputError(f"{described}: {first_problem(error)}") from error
    return _Writer(config, load_file(weights)).model()


class _Writer:
    def __init__(self, config: _Config, tensors: dict[str, np.ndarray]) -> None:
        self._config, self._tensors = config, tensors
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIBUTED, 1)]
        self._model = helper.make_model_gen_version(
            helper.make_graph([], "encoder", [], []), opset_imports=opsets[:1]
        )
        self._model.opset_import.append(opsets[1])
        self._graph = self._model.graph

    def model(self) -> onnx.ModelProto:
        ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])
        self._graph.input.append(ids)
        length = self._op("Shape", "input_ids", start=1)
        x, leanings = self._embedded(length), self._leanings(length)
        for number in range(self._config.num_hidden_layers):
            x = self._layer(f"encoder.layer.{number}", x, leanings)
        shape = ("texts", "tokens", self._config.hidden_size)
        self._graph.output.append(helper.make_tensor_value_info(x, TensorProto.FLOAT, shape))
        return self._model

    def _embedded(self, length: str) -> str:
        # The table is a quarter of the weights, and loses nothing that int8 would keep.
        table = self._take("embeddings.word_embeddings.weight").astype(np.float16)
        words = self._op("Gather", self._constant(table), "input_ids")
        places = self._take("embeddings.position_embeddings.weight")
        if self._config.model_type == "mpnet":
            places = places[_MPNETS_FIRST_POSITION:]
        else:
            places = places + self._take("embeddings.token_type_embeddings.weight")[0]
        return self._normed(
            "embeddings.LayerNorm",
            self._op("Cast", words, to=TensorProto.FLOAT),
            self._first(self._constant(places[:MAX_TOKENS]), length, axis=0),
        )

    def _leanings(self, length: str) -> list[str]:
        """MPNet's heads each lean towards some distances. Far ones share buckets, as in T5."""
        if self._config.model_type != "mpnet":
            return []
        ahead = np.arange(MAX_TOKENS) - np.arange(MAX_TOKENS)[:, None]
        far = 8 + (2 * np.log2(np.maximum(abs(ahead), 8) / 8)).astype(int)
        buckets = np.minimum(abs(ahead), far).clip(max=15) + 16 * (ahead > 0)
        bias = self._take("encoder.relative_attention_bias.weight").T[None][:, :, buckets]
        square = self._first(self._first(self._constant(bias), length, axis=2), length, axis=3)
        return ["", "", square]  # after the two inputs that MultiHeadAttention can do without

    def _layer(self, name: str, x: str, leanings: list[str]) -> str:
        *parts, out, norm = (f"{name}.attention.{it}" for it in _ATTENTION[self._config.model_type])
        attended = self._op(
            "MultiHeadAttention",
            *(self._linear(part, x) for part in parts),
            *leanings,
            domain=_CONTRIBUTED,
            num_heads=self._config.num_attention_heads,
        )
        x = self._normed(norm, x, self._linear(out, attended))
        wide = self._op("Gelu", self._linear(f"{name}.intermediate.dense", x), domain=_CONTRIBUTED)
        narrow = self._linear(f"{name}.output.dense", wide)
        return self._normed(f"{name}.output.LayerNorm", x, narrow)

    def _linear(self, name: str, x: str) -> str:
        product = self._op("MatMul", x, self._constant(self._take(f"{name}.weight").T))
        return self._op("Add", product, self._constant(self._take(f"{name}.bias")))

    def _normed(self, name: str, *terms: str) -> str:
        own = (self._constant(self._take(f"{name}.{part}")) for part in ("weight", "bias"))
        total = self._op("Add", *terms)
        return self._op("LayerNormalization", total, *own, epsilon=self._config.layer_norm_eps)

    def _first(self, x: str, length: str, axis: int) -> str:
        start, axes = (self._constant(np.array([it], np.int64)) for it in (0, axis))
        return self._op("Slice", x, start, length, axes)

    def _take(self, name: str) -> np.ndarray:
        return self._tensors.pop(name).astype(np.float32, copy=False)

    def _constant(self, value: np.ndarray) -> str:
        name = f"constant{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(value, name))
        return name

    def _op(self, kind: str, *inputs: str, domain: str = "", **attributes: float) -> str:
        output = f"{kind}{len(self._graph.node)}"
        node = helper.make_node(kind, inputs, [output], None, None, domain, None, **attributes)
        self._graph.node.append(node)
        return output

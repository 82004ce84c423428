"""Reads how an encoder is meant to be run, from the files that sentence-transformers saves.

Whatever those files ask for is obeyed, or the encoder is refused. One that has none of them is
mean-pooled, as it is in sentence-transformers.
"""

import re
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import numpy as np
from pydantic import BaseModel, Field, PositiveInt, RootModel, ValidationError
from safetensors.numpy import load_file

from decidedly.encoders.files import MULTILINGUAL_ENCODER, EncoderFiles
from decidedly.encoders.pooling import (
    ACTIVATIONS,
    POOLING_MODES,
    DenseLayer,
    Pooling,
    VectorFunction,
    unit_length,
)
from decidedly.errors import ModelError, first_problem, shortened
from decidedly.files.documents import read_json
from decidedly.hub.revisions import DEFAULT_ENCODER, LARGE_ENCODER

Schema = TypeVar("Schema", bound=BaseModel)


@dataclass(frozen=True)
class EncoderConfig:
    """How a text is given to an encoder, and how its tokens' vectors become one."""

    max_tokens: int  # in one piece, counting the prompt and the special tokens
    prompt: str = ""
    lowercase: bool = False
    pooling: Pooling = field(default_factory=Pooling)


# The default encoder's repository is a bare export, which declares nothing. The other two are here
# so that their weights and tokenizers are all that has to be fetched.
_BUILT_IN = {
    DEFAULT_ENCODER: EncoderConfig(max_tokens=256),
    LARGE_ENCODER: EncoderConfig(max_tokens=384),
    MULTILINGUAL_ENCODER: EncoderConfig(max_tokens=128),
}

# These families were trained with a prompt on every text, and say so only in their model cards.
_UNDECLARED_PROMPTS = {
    re.compile(r"e5-(small|base|large)(?![\w-]*instruct)", re.IGNORECASE): "query: ",
    re.compile(r"nomic-embed-text", re.IGNORECASE): "classification: ",
}
# Attention's memory grows with the square of the length, so no piece is longer than this.
_MAX_PIECE_TOKENS = 2048
# These families keep their first positions for padding.
_RESERVED_POSITIONS = {"camembert": 2, "mpnet": 2, "roberta": 2, "xlm-roberta": 2}
# Before version 6, sentence-transformers saved a flag for each mode, and joined them in this order.
_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


class _ModuleEntry(BaseModel):
    type: str
    path: str = Field(pattern=r"^[\w-]*$")

    @property
    def kind(self) -> str:
        """The name of the module's class, or its whole path if it is the model's own code."""
        if self.type.startswith("sentence_transformers."):
            return self.type.rpartition(".")[2]
        return self.type


class _ModulesFile(RootModel[list[_ModuleEntry]]):
    root: list[_ModuleEntry] = []


class _SentenceTransformerFile(BaseModel):
    prompts: dict[str, str | None] = {}
    default_prompt_name: str | None = None
    truncate_dim: PositiveInt | None = None


class _TransformerFile(BaseModel):
    max_seq_length: PositiveInt | None = None
    do_lower_case: bool = False
    transformer_task: Literal["feature-extraction"] = "feature-extraction"


class _TokenizerFile(BaseModel):
    model_max_length: float = _MAX_PIECE_TOKENS  # No limit is written as 1e30.


class _ArchitectureFile(BaseModel):
    model_type: str = ""
    max_position_embeddings: PositiveInt = 512
    original_name: str = Field("", alias="_name_or_path")


class _PoolingFile(BaseModel, extra="allow"):
    pooling_mode: str | list[str] | None = None
    include_prompt: bool = True


class _LayerFile(BaseModel):
    """The settings of a Dense module, of which a Normalize module has only the two names."""

    activation_function: str = "torch.nn.modules.activation.Tanh"
    use_residual: Literal[False] = False
    module_input_name: Literal["sentence_embedding"] = "sentence_embedding"
    module_output_name: Literal["sentence_embedding"] | None = None


def read_config(files: EncoderFiles) -> EncoderConfig:
    """Return an encoder's configuration, or raise a `ModelError` if it cannot be obeyed."""
    if files.source in _BUILT_IN:
        return _BUILT_IN[files.source]
    architecture = _read(files, "config.json", _ArchitectureFile)
    transformer = _read(files, "sentence_bert_config.json", _TransformerFile)
    model = _read(files, "config_sentence_transformers.json", _SentenceTransformerFile)

    length = transformer.max_seq_length
    if length is None:
        length = int(_read(files, "tokenizer_config.json", _TokenizerFile).model_max_length)
    reserved = _RESERVED_POSITIONS.get(architecture.model_type, 0)
    prompt = _prompt(model, names=f"{files.source} {architecture.original_name}")
    return EncoderConfig(
        max_tokens=min(length, architecture.max_position_embeddings - reserved, _MAX_PIECE_TOKENS),
        prompt=prompt,
        lowercase=transformer.do_lower_case,
        pooling=_pooling(files, prompt, model.truncate_dim),
    )


def _prompt(model: _SentenceTransformerFile, names: str) -> str:
    """Return the one prompt that goes before every text, as texts and options are read alike.

    A search model that prompts only its queries gets none. One that prompts its documents too has
    never seen a text without a prompt, and the convention is then to use that of the queries.
    """
    prompts = {name.lower(): prompt for name, prompt in model.prompts.items() if prompt}
    if model.default_prompt_name is not None:
        return prompts.get(model.default_prompt_name.lower(), "")
    if "classification" in prompts:
        return prompts["classification"]
    if "query" in prompts and prompts.keys() & {"document", "passage", "corpus"}:
        return prompts["query"]
    for family, prompt in _UNDECLARED_PROMPTS.items():
        if family.search(names):
            return prompt
    return ""


def _pooling(files: EncoderFiles, prompt: str, dimensions: int | None) -> Pooling:
    modules = _read(files, "modules.json", _ModulesFile).root
    if not modules:
        return Pooling(dimensions=dimensions)
    kinds = [module.kind for module in modules]
    if kinds[:2] != ["Transformer", "Pooling"] or set(kinds[2:]) - {"Dense", "Normalize"}:
        raise _refusal(
            files,
            f"its modules are {', '.join(kinds)}, and only a Transformer, a Pooling, and then any "
            "of Dense and Normalize can be run",
        )
    pooling = _read(files, f"{modules[1].path}/config.json", _PoolingFile, required=True)
    if prompt and not pooling.include_prompt:
        raise _refusal(files, "it leaves its prompt out of the pooling")
    modes = _pooling_modes(pooling)
    if not set(modes) <= POOLING_MODES.keys():
        raise _refusal(files, f"it pools by {', '.join(modes)}")
    layers = tuple(_layer(files, module) for module in modules[2:])
    return Pooling(modes, layers, dimensions)


def _pooling_modes(pooling: _PoolingFile) -> tuple[str, ...]:
    if isinstance(pooling.pooling_mode, str):
        return (pooling.pooling_mode,)
    flags: dict[str, Any] = pooling.model_extra or {}
    flagged = [mode for flag, mode in _POOLING_FLAGS.items() if flags.get(flag)]
    return tuple(pooling.pooling_mode or flagged or ["mean"])


def _layer(files: EncoderFiles, module: _ModuleEntry) -> VectorFunction:
    is_dense = module.kind == "Dense"
    layer = _read(files, f"{module.path}/config.json", _LayerFile, required=is_dense)
    if not is_dense:
        return unit_length
    activation = ACTIVATIONS.get(layer.activation_function.rpartition(".")[2])
    if activation is None or not layer.activation_function.startswith("torch."):
        raise _refusal(files, f"its dense layer ends in {layer.activation_function}")
    name = f"{module.path}/model.safetensors"
    path = files.optional(name)
    if path is None:
        raise _refusal(files, f"it has no {name}")
    try:
        tensors = load_file(path)
        weights = tensors["linear.weight"].astype(np.float32)
    except Exception as error:  # safetensors raises several unrelated kinds
        raise _refusal(files, f"{name} cannot be read") from error
    bias = tensors.get("linear.bias", np.zeros(len(weights)))
    return DenseLayer(weights, bias.astype(np.float32), activation)


def _read(files: EncoderFiles, name: str, schema: type[Schema], required: bool = False) -> Schema:
    """Return the contents of a JSON file, or the schema's defaults if there is no such file."""
    path = files.optional(name)
    if path is None:
        if required:
            raise _refusal(files, f"it has no {name}")
        return schema()
    try:
        return schema.model_validate(read_json(path))
    except ValidationError as error:
        raise _refusal(files, f"{name}, {first_problem(error)}") from error


def _refusal(files: EncoderFiles, reason: str) -> ModelError:
    return ModelError(f"{files.source} cannot be used as an encoder: {shortened(reason, 300)}.")

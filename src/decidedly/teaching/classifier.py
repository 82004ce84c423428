"""The classifier that teaching yields, whatever was stacked to make it: one linear map."""

from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import Annotated, TypeAlias

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, PlainSerializer, PlainValidator

from decidedly.teaching.arrays import FloatArray, softmax
from decidedly.teaching.features.kinds import FeatureKind

_STORED_TYPE = "<f2"  # little-endian float16


def _parse_weights(given: object) -> FloatArray:
    """Return a matrix, or its rows in base64, as weights with the precision of a taught file.

    They are rounded at once so that a classifier answers the same before and after it is saved.
    """
    if isinstance(given, list):
        given = np.array([np.frombuffer(b64decode(str(row)), _STORED_TYPE) for row in given])
    if not isinstance(given, np.ndarray) or given.ndim != 2 or not np.isfinite(given).all():
        raise ValueError("expected rows of finite numbers")
    return given.astype(_STORED_TYPE).astype(np.float32)


def _encode_weights(weights: FloatArray) -> list[str]:
    return [b64encode(row.astype(_STORED_TYPE).tobytes()).decode() for row in weights]


StoredMatrix: TypeAlias = Annotated[
    FloatArray, PlainValidator(_parse_weights), PlainSerializer(_encode_weights)
]


class LinearClassifier(BaseModel, frozen=True, validate_by_name=True):
    """A linear map from the features of a text to the logits of a question's outcomes.

    `weights` has a matrix for each kind of features, with a row for each outcome. The judge's
    log-probabilities are logits already, so they have the single weight `judge_weight`.
    """

    bias: tuple[FiniteFloat, ...]
    judge_weight: FiniteFloat = Field(
        default=0.0, validation_alias="trust", serialization_alias="trust"
    )
    weights: dict[FeatureKind, StoredMatrix] = {}

    @property
    def feature_kinds(self) -> list[FeatureKind]:
        """The kinds of features that a prediction needs."""
        if self.judge_weight:
            return [*self.weights, FeatureKind.PROBABILITIES]
        return list(self.weights)

    def predict_proba(self, features: Mapping[FeatureKind, FloatArray]) -> FloatArray:
        """Return each outcome's probability for one text, given a vector of each kind."""
        logits = np.array(self.bias)
        for kind, weights in self.weights.items():
            logits += weights @ features[kind]
        if self.judge_weight:
            logits += self.judge_weight * features[FeatureKind.PROBABILITIES]
        return softmax(logits)

"""A trained model with its preprocessing. Loading one and predicting do not import scikit-learn."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from pipelines.errors import InputError
from pipelines.inputs.kind import FittedEncoder
from pipelines.models.columns import Columns
from pipelines.models.encoding import Encoding
from pipelines.models.kernels import Kernel
from pipelines.models.posterior import Posterior

BATCH_ROWS = 20_000


class Model(Protocol):
    def predict_proba(self, rows: np.ndarray, /) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class Linear:
    """Log-odds that are linear in the columns, with one row of slopes a class."""

    slopes: np.ndarray
    intercepts: np.ndarray

    def predict_proba(self, rows: np.ndarray) -> np.ndarray:
        return softmax(rows @ self.slopes.T + self.intercepts, axis=1)


@dataclass(frozen=True, eq=False)
class Predictor:
    """`predict_matrix(columns.to_matrix(frame))` is `predict_proba(frame)` without pandas' overhead."""

    columns: Columns
    encoding: Encoding
    model: Model
    trained_classes: np.ndarray  # for each class, whether the training rows had it
    encoder: FittedEncoder | None = None

    def predict_proba(self, features: pd.DataFrame) -> np.ndarray:
        return self.predict_matrix(self.columns.to_matrix(features))

    def predict_matrix(self, matrix: np.ndarray) -> np.ndarray:
        if self.encoder is not None:
            encoded = self.encoder.transform(self.columns.to_frame(matrix))
            matrix = Columns.of(encoded).to_matrix(encoded)
        probabilities = np.zeros((len(matrix), len(self.trained_classes)))
        for start in range(0, len(matrix), BATCH_ROWS):
            rows = self.encoding.transform(matrix[start : start + BATCH_ROWS])
            probabilities[start : start + BATCH_ROWS, self.trained_classes] = self.model.predict_proba(rows)
        return probabilities

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Plain arrays for an .npz file without pickles."""
        if self.encoder is not None or not isinstance(self.model, Posterior | Linear):
            raise InputError(
                "Only the Gaussian process and logistic regression on plain columns can be saved."
            )
        arrays = _flatten("encoding", self.encoding) | _flatten("model", self.model)
        if isinstance(self.model, Posterior):
            del arrays["model.kernel"]
            arrays |= _flatten("kernel", self.model.kernel)
        columns = np.array(json.dumps([self.columns.names, self.columns.categories]))
        return arrays | {"columns": columns, "trained_classes": self.trained_classes}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        def part(prefix: str) -> dict[str, Any]:
            found = {key.split(".")[1]: arrays[key] for key in arrays if key.startswith(f"{prefix}.")}
            return {name: array if array.ndim else array.item() for name, array in found.items()}

        names, categories = json.loads(arrays["columns"].item())
        columns = Columns(tuple(names), tuple(None if each is None else tuple(each) for each in categories))
        kernel = part("kernel")
        model = Posterior(Kernel(**kernel), **part("model")) if kernel else Linear(**part("model"))
        return cls(columns, Encoding(**part("encoding")), model, arrays["trained_classes"])


def _flatten(prefix: str, value: Any) -> dict[str, np.ndarray]:
    return {f"{prefix}.{field.name}": np.asarray(getattr(value, field.name)) for field in fields(value)}

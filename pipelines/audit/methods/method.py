"""What every method does: split, fit, judge and describe itself."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from pipelines.audit.settings import AuditSettings
from pipelines.labelled import LabelColumn
from pipelines.models.companions import companion_probabilities
from pipelines.models.encoding import Encoding, standard_encoding
from pipelines.models.predictor import Linear, Model, Predictor
from pipelines.models.rows import TrainingRows


class Verdicts(NamedTuple):
    """For the labelled rows."""

    suspicion: np.ndarray
    flagged: np.ndarray
    suggested: np.ndarray
    warning: str


def likeliest_other(probabilities: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """What a flag suggests, which is never the given label."""
    return np.where(np.eye(probabilities.shape[1], dtype=bool)[codes], -1, probabilities).argmax(axis=1)


@dataclass(frozen=True)
class Method(ABC):
    settings: AuditSettings

    preparation: ClassVar[str]  # for the Methods of a report
    # Wrong labels among the flags, as a multiple of their summed suspicion: the least and most to expect.
    forecast_factors: ClassVar[tuple[float, float]] = (0.4, 2.0)
    shares_kernel: ClassVar[bool] = False  # whether `fit` can reuse what `like` has learned

    def units(self, features: pd.DataFrame, groups: np.ndarray | None) -> np.ndarray | None:
        """Which of these rows are held out together."""
        return groups

    def check_size(self, counts: np.ndarray) -> None:
        """Refuse training rows, counted by class, that would take too long."""
        return

    def fit(self, rows: TrainingRows, like: Predictor | None = None) -> Predictor:
        trained = np.bincount(rows.codes, minlength=rows.n_classes) > 0
        if trained.sum() < 2:
            encoding = standard_encoding(rows.matrix, rows.columns.is_categorical)
            width = encoding.transform(rows.matrix[:1]).shape[1]
            return Predictor(rows.columns, encoding, Linear(np.zeros((1, width)), np.zeros(1)), trained)
        ranks = None if rows.ranks is None else rows.ranks[trained]
        rows = replace(rows, codes=(np.cumsum(trained) - 1)[rows.codes], ranks=ranks)
        return Predictor(rows.columns, *self._fit(rows, like), trained)

    @property
    def blends(self) -> bool:
        """Whether further models than the classifier have a say in the flags."""
        return False

    def companions(
        self, rows: TrainingRows, held_out: np.ndarray, fitted: Predictor
    ) -> dict[str, np.ndarray]:
        """Further models' held-out probabilities, which only `judge` uses."""
        table_rows = len(rows.codes) + len(held_out)
        return (
            companion_probabilities(rows, held_out, fitted, table_rows, self.settings.seed)
            if self.blends
            else {}
        )

    @abstractmethod
    def judge(
        self,
        label: LabelColumn,
        members: list[np.ndarray],
        folds: np.ndarray,
        informed: bool,
        learned: np.ndarray,
    ) -> Verdicts:
        """`members` are held-out probabilities, the classifier's first. `informed`: they beat chance.

        `learned` says for each class whether the models had enough rows of it.
        """

    def describe(self, labels: Sequence[LabelColumn]) -> str:
        """A paragraph on the model, and one on the flags."""
        model = (
            f"{self.preparation} were fitted on training rows only. SMOTENC (Chawla et al., 2002) was "
            "that of imbalanced-learn (Lemaître et al., 2017), which builds on scikit-learn (Pedregosa et "
            "al., 2011). "
        )
        process = self._describe_process(labels) if self.settings.classifier == "gp" else ""
        return f"{(model + process).strip()}\n\n{self.describe_flags(labels)}"

    @abstractmethod
    def describe_flags(self, labels: Sequence[LabelColumn], *, has_columns: bool = True) -> str: ...

    @abstractmethod
    def _describe_process(self, labels: Sequence[LabelColumn]) -> str: ...

    @abstractmethod
    def _fit(self, rows: TrainingRows, like: Predictor | None) -> tuple[Encoding, Model]:
        """Encode, resample and classify. The codes have no gaps."""

    def _fit_other(self, design: np.ndarray, codes: np.ndarray, weights: np.ndarray | None = None) -> Model:
        if self.settings.classifier == "logistic":
            fitted = LogisticRegression(max_iter=1000).fit(design.astype(float), codes, sample_weight=weights)
            slopes, intercepts = fitted.coef_, fitted.intercept_
            if len(slopes) == 1:
                slopes, intercepts = np.vstack([0 * slopes, slopes]), np.r_[0, intercepts]
            return Linear(slopes, intercepts)
        classifier = clone(self.settings.classifier)
        options = classifier.get_params()
        unseeded = [name for name in options if name.endswith("random_state") and options[name] is None]
        return classifier.set_params(**dict.fromkeys(unseeded, self.settings.seed)).fit(design, codes)

"""scikit-learn's default SVC, asked through a matrix product.

The explainers want over 300,000 probabilities, which scikit-learn works out one pair of rows at a time.
docs/benchmarks/explanations.md has what that would cost.
"""

from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.svm import SVC

from pipelines.models.kernels import Kernel

BATCH_CELLS = 2**18  # a batch stays in the processor's cache


class SupportVectors:
    """Probabilities are of libsvm's kind, as in the paper: a sigmoid for each pair of classes, joined by the
    pairwise coupling of Wu, Lin and Weng."""

    def __init__(self, rows: np.ndarray, codes: np.ndarray) -> None:
        self.rows, self.codes, self.centre = rows, codes, rows.mean(axis=0)
        gamma = 1 / (rows.shape[1] * rows.var())
        self.machine = machine = SVC(gamma=gamma, random_state=0).fit(rows, codes)
        self.kernel = Kernel("rbf", np.full(rows.shape[1], np.sqrt(2 * gamma)))
        self.points = self._stretch(machine.support_vectors_)
        self.pairs = np.array(list(combinations(machine.classes_, 2)))
        sign = -1 if len(self.pairs) == 1 else 1  # with two classes, scikit-learn's margin is the second's
        (first, second), owner = self.pairs.T, codes[machine.support_, None]
        dual = machine.dual_coef_.T.astype(np.float32)
        self.weights = sign * (dual[:, second - 1] * (owner == first) + dual[:, first] * (owner == second))
        self.intercepts = sign * machine.intercept_

    def predict(self, rows: np.ndarray) -> np.ndarray:
        winners = np.where(self._margins(rows) > 0, *self.pairs.T)
        return np.argmax([(winners == code).sum(axis=1) for code in self.machine.classes_], axis=0)

    def predict_proba(self, rows: np.ndarray) -> np.ndarray:
        slopes, shifts = self._sigmoids
        first_wins = expit(slopes * self._margins(rows) + shifts)
        return _couple(first_wins.clip(1e-7, 1 - 1e-7), len(self.machine.classes_))

    def _margins(self, rows: np.ndarray) -> np.ndarray:
        """Rows x pairs of classes; positive for the first of a pair."""
        batches = np.array_split(self._stretch(rows), len(rows) * len(self.points) // BATCH_CELLS + 1)
        sums = [self.kernel.between(batch, self.points) @ self.weights for batch in batches]
        return np.vstack(sums) + self.intercepts

    def _stretch(self, rows: np.ndarray) -> np.ndarray:
        return self.kernel.stretch(rows - self.centre).astype(np.float32)

    @cached_property
    def _sigmoids(self) -> np.ndarray:
        sigmoids = []
        for column, pair in enumerate(self.pairs):
            members = np.isin(self.codes, pair)
            rows, is_first = self.rows[members], self.codes[members] == pair[0]
            if (splits := min(5, *np.bincount(is_first))) > 1:
                folds = StratifiedKFold(splits, shuffle=True, random_state=0)
                margins = cross_val_predict(
                    self.machine, rows, is_first, cv=folds, method="decision_function"
                )
            else:
                margins = self._margins(rows)[:, column]
            sigmoids.append(_platt_sigmoid(margins, is_first))
        return np.transpose(sigmoids)


def _platt_sigmoid(margins: np.ndarray, is_first: np.ndarray) -> tuple[float, float]:
    """Platt's targets stop short of 0 and 1, so separable classes still get a finite slope."""
    targets = np.where(is_first, 1 - 1 / (is_first.sum() + 2), 1 / ((~is_first).sum() + 2))
    sigmoid = LogisticRegression(C=1e6).fit(
        np.tile(margins, 2)[:, None], np.repeat([1, 0], len(margins)), np.concatenate([targets, 1 - targets])
    )
    return sigmoid.coef_[0, 0], sigmoid.intercept_[0]


def _couple(first_wins: np.ndarray, classes: int) -> np.ndarray:
    if classes == 2:
        return np.hstack([first_wins, 1 - first_wins])
    first, second = np.triu_indices(classes, 1)
    diagonal, coupled = np.arange(classes), []
    for batch in np.array_split(first_wins, len(first_wins) * classes**2 // BATCH_CELLS + 1):
        wins = np.zeros((len(batch), classes, classes))
        wins[:, first, second], wins[:, second, first] = batch, 1 - batch
        system = 1 - wins * wins.transpose(0, 2, 1)
        system[:, diagonal, diagonal] += (wins**2).sum(axis=1)
        coupled.append(np.linalg.solve(system, np.ones(classes)))
    shares = np.vstack(coupled).clip(0)
    return shares / shares.sum(axis=1, keepdims=True)

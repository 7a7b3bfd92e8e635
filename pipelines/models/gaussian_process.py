"""A Gaussian process classifier for scikit-learn that learns its length scales and takes large tables."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pipelines.models.calibration import fit_calibration
from pipelines.models.kernels import Kernel
from pipelines.models.laplace import exact_mode, inducing_mode
from pipelines.models.length_scales import deal_blocks, learn_kernel
from pipelines.models.many_classes import STEEPNESS, kernel_rows, regression_modes
from pipelines.models.posterior import Posterior
from pipelines.models.splits import split_units
from pipelines.tables.limits import FEW_CLASSES

CALIBRATION_FOLDS = 3
CALIBRATION_ROWS = 4000
ROWS_TOO_MANY_TO_OVERFIT = 60  # for each inducing point


class GaussianProcessClassifier(ClassifierMixin, BaseEstimator):
    """Laplace approximation with a logistic likelihood, one class against the rest.

    With the defaults, and up to `max_exact_rows`, it gives the probabilities of scikit-learn's class of
    the same name: a fixed unit RBF kernel, averaged over the latent variance. Otherwise probabilities
    come from the latent mean, calibrated on training rows that are held out in turn. Over 50 classes
    are then fitted by regression on one-hot labels.

    Parameters
    ----------
    learn_length_scales : learn a Matérn kernel with one length scale a column.
    kernel : a kernel to use as it is, such as `posterior_.kernel` of an earlier fit.
    max_exact_rows : larger tables are fitted through `n_inducing` inducing points.
    """

    def __init__(
        self,
        *,
        learn_length_scales: bool = False,
        kernel: Kernel | None = None,
        max_exact_rows: int = 3000,
        n_inducing: int = 256,
        random_state: int | None = 0,
    ) -> None:
        self.learn_length_scales = learn_length_scales
        self.kernel = kernel
        self.max_exact_rows = max_exact_rows
        self.n_inducing = n_inducing
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        groups: np.ndarray | None = None,
        weights: np.ndarray | None = None,
        synthetic: int = 0,
        ranks: np.ndarray | None = None,
    ) -> Self:
        """Rows of one of the `groups` are held out together. `weights` multiply the log-likelihood.

        The last `synthetic` rows teach neither the kernel nor the calibration, and `groups` does not cover
        them. `ranks` are the classes' places on a scale, negative if off it.
        """
        rows, labels = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("A classifier cannot be trained on one class.")
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        one_hot = np.eye(len(self.classes_), dtype=np.float32)[codes]
        targets = one_hot[:, 1:] if len(self.classes_) == 2 else one_hot
        exact = len(rows) <= self.max_exact_rows
        if exact and not self.learn_length_scales and self.kernel is None and weights is None:
            self.posterior_ = _fit_unit_kernel(rows, targets)
            return self

        weights = np.ones(len(rows)) if weights is None else weights
        real = len(rows) - synthetic
        units = np.arange(real) if groups is None else np.unique(groups, return_inverse=True)[1]
        kernel = self.kernel or Kernel("rbf", np.ones(rows.shape[1]))
        many = len(self.classes_) > FEW_CLASSES
        if self.learn_length_scales and self.kernel is None and many:
            few = kernel_rows(codes[:real], rng)
            their_targets = one_hot[np.ix_(few, np.unique(codes[few]))]
            kernel = learn_kernel(rows[few], their_targets, deal_blocks(units[few], 4, rng))
        elif self.learn_length_scales and self.kernel is None:
            cases = units * len(self.classes_) + codes[:real]
            blocks = deal_blocks(cases, 4 if real < 20_000 else 2, rng)
            indicators = _steps(ranks)[codes] if ranks is not None and np.sum(ranks >= 0) > 2 else targets
            kernel = learn_kernel(rows, indicators, blocks)

        held_out = np.zeros((real, 0), bool)
        if exact or real < ROWS_TOO_MANY_TO_OVERFIT * self.n_inducing:
            inner = split_units(codes[:real], units, CALIBRATION_FOLDS, rng)
            held_out = inner[:, None] == np.arange(CALIBRATION_FOLDS if exact else 1)
        share = np.average(targets, axis=0, weights=weights)
        offsets = np.full(len(share), -STEEPNESS) if many else np.log(share / (1 - share))
        rows = kernel.stretch(rows)
        points = rows if exact else rows[rng.permutation(len(rows))[: self.n_inducing]]
        # Synthetic rows would give their parents away, so in calibrating, a class's real rows stand for them.
        restored = (np.bincount(codes, weights) / np.bincount(codes[:real]))[codes[:real]]
        kept = np.column_stack([weights, np.pad(restored[:, None] * ~held_out, ((0, synthetic), (0, 0)))])
        if many:
            coefficients = regression_modes(kernel, rows, points, targets, kept)
        else:
            coefficients = _modes(kernel, rows, points, targets, kept, offsets)

        checked = np.flatnonzero(held_out.any(axis=1)) if held_out.size else np.arange(real)
        checked = rng.permutation(checked)[:CALIBRATION_ROWS]
        means = np.tensordot(kernel.between(rows[checked], points), coefficients, 1)
        fit_without = held_out[checked] @ np.arange(1, kept.shape[1])
        calibration = fit_calibration(
            means[np.arange(len(checked)), fit_without] + offsets, codes[checked], restored[checked]
        )
        self.posterior_ = Posterior(kernel, points, coefficients[:, 0].copy(), offsets, calibration)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=[np.float64, np.float32], reset=False)
        return self.posterior_.predict_proba(rows)

    def predict(self, X: ArrayLike) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


def _steps(ranks: np.ndarray) -> np.ndarray:
    """For each class, which grades it exceeds, and which class off the scale it is."""
    exceeds = ranks[:, None] > np.unique(ranks[ranks >= 0])[:-1]
    return np.hstack([exceeds, np.eye(len(ranks), dtype=bool)[:, ranks < 0]]).astype(np.float32)


def _modes(
    kernel: Kernel,
    rows: np.ndarray,
    points: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
) -> np.ndarray:
    """Coefficients as points x fits x latent columns, with a fit for each column of `weights`."""
    fits, width = weights.shape[1], targets.shape[1]
    problems = (
        np.tile(targets, fits),
        np.repeat(weights.astype(np.float32), width, axis=1),
        np.tile(offsets, fits),
    )
    cross = kernel.between(rows, points)
    if points is rows:
        coefficients = exact_mode(cross, *problems, tolerance=0.2)
    else:
        coefficients = inducing_mode(cross, kernel.between(points, points), *problems)
    return coefficients.reshape(-1, fits, width)


def _fit_unit_kernel(rows: np.ndarray, targets: np.ndarray) -> Posterior:
    kernel = Kernel("rbf", np.ones(rows.shape[1]))
    points, offsets = kernel.stretch(rows), np.zeros(targets.shape[1])
    coefficients = exact_mode(kernel.between(points, points), targets, np.ones_like(targets), offsets, 1e-3)
    return Posterior(kernel, points, coefficients, offsets, calibration=np.empty(0))

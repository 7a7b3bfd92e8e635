"""Further models whose held-out probabilities sharpen the ranking. The scenarios never score them.

Each errs differently from the Gaussian process. Most also learn less from training rows whose label looks
wrong, which the Gaussian process must not do: plain training is the baseline for confident learning.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.linalg import lapack
from sklearn.covariance import ledoit_wolf
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from pipelines.models.gaussian_process import GaussianProcessClassifier
from pipelines.models.kernels import Kernel
from pipelines.models.laplace import exact_mode
from pipelines.models.posterior import Posterior
from pipelines.models.predictor import Linear, Predictor
from pipelines.models.rows import TrainingRows
from pipelines.models.splits import thin_classes
from pipelines.tables.limits import FEW_CLASSES

SMALL_TABLE = 3500
LARGE_TABLE = 25_000
MAX_ROWS = 120_000
LEAST_TRUST = 0.1
BINS = 255


def companion_probabilities(
    rows: TrainingRows, held_out: np.ndarray, predictor: Predictor, table_rows: int, seed: int
) -> dict[str, np.ndarray]:
    """`predictor` was trained on `rows`. `table_rows` picks the models, so that all folds use the same."""
    posterior = predictor.model
    if not isinstance(posterior, Posterior):  # the training rows hold one class only
        return {}
    kept, weights = thin_classes(rows.codes, MAX_ROWS, np.random.default_rng(seed))
    rows = rows.take(kept)
    codes = np.unique(rows.codes, return_inverse=True)[1]
    design = predictor.encoding.transform(rows.matrix)
    models: dict[str, Any] = {}
    if rows.n_classes > FEW_CLASSES:  # trees would keep a value for each class in each node
        trust = _trust(posterior.predict_proba(design), codes)
        models["discriminant"] = _discriminant(design, codes, trust)
        return _predictions(models, predictor, held_out)
    if table_rows <= SMALL_TABLE:
        trust, models["wary_process"] = _wary_process(posterior, design, codes)
        models["forest"] = RandomForestClassifier(50, min_samples_leaf=4, random_state=seed).fit(
            design, codes
        )
    else:
        trust = weights * _trust(posterior.predict_proba(design), codes)
    if table_rows <= LARGE_TABLE:
        models["even_process"] = _even_process(design, codes, seed)
        trees = ExtraTreesClassifier(60, min_samples_leaf=2, max_features=0.3, random_state=seed)
        models["extra_trees"] = trees.fit(design, codes, sample_weight=trust)
        linear = LogisticRegression(C=0.3, tol=1e-3, max_iter=1000)
        models["logistic"] = linear.fit(design, codes, sample_weight=trust)
    results = _predictions(models, predictor, held_out)
    if table_rows > SMALL_TABLE:
        results["boosting"] = np.zeros((len(held_out), rows.n_classes))
        results["boosting"][:, predictor.trained_classes] = _boosting(rows, codes, trust, held_out, seed)
    return results


def _predictions(models: dict[str, Any], predictor: Predictor, rows: np.ndarray) -> dict[str, np.ndarray]:
    return {name: replace(predictor, model=model).predict_matrix(rows) for name, model in models.items()}


def _discriminant(design: np.ndarray, codes: np.ndarray, trust: np.ndarray) -> Linear:
    """Linear discriminant analysis, which needs few rows a class. scikit-learn's takes no weights."""
    sizes = np.bincount(codes, trust)
    means = np.array([np.bincount(codes, trust * column) for column in design.T]).T / sizes[:, None]
    residuals = (design - means[codes]) * np.sqrt(trust)[:, None]
    covariance = ledoit_wolf(residuals, assume_centered=True)[0] + 1e-4 * np.eye(design.shape[1])
    slopes = np.linalg.solve(covariance, means.T).T
    return Linear(slopes, np.log(sizes) - (slopes * means).sum(axis=1) / 2)


def _trust(probabilities: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Full weight until another class is twice as likely as the given label, then less and less."""
    standing = 2 * probabilities[np.arange(len(codes)), codes] / probabilities.max(axis=1)
    return LEAST_TRUST + (1 - LEAST_TRUST) * standing.clip(max=1) ** 2


def _wary_process(
    posterior: Posterior, design: np.ndarray, codes: np.ndarray
) -> tuple[np.ndarray, Posterior]:
    """Judge each training row by leave-one-out regression, which has a closed form, and fit again."""
    kernel = posterior.kernel
    points = kernel.stretch(design)
    covariance = kernel.between(points, points)
    one_hot = np.eye(codes.max() + 1, dtype=np.float32)[codes]
    shares = one_hot.mean(axis=0)
    noisy = covariance.copy()
    noisy.flat[:: len(noisy) + 1] += 1 / (
        0.6 * np.mean(shares * (1 - shares))
    )  # one over a typical curvature
    factor = lapack.spotrf(noisy.T, lower=True, overwrite_a=True)[0]
    inverse_factor = lapack.strtri(factor, lower=True, overwrite_c=True)[0]
    solved = inverse_factor.T @ (inverse_factor @ (one_hot - shares))
    left_out = one_hot - solved / np.einsum("ij,ij->j", inverse_factor, inverse_factor)[:, None]
    trust = _trust(left_out.clip(0.01, 1), codes)

    targets = one_hot[:, -len(posterior.offsets) :]
    coefficients = exact_mode(covariance, targets, trust[:, None], posterior.offsets, tolerance=0.2)
    uncalibrated = np.r_[1.0, np.zeros(len(shares))]
    return trust, Posterior(kernel, points, coefficients, posterior.offsets, uncalibrated)


def _even_process(design: np.ndarray, codes: np.ndarray, seed: int) -> Posterior:
    """One short length scale for all columns: it sees local detail, and signal spread over many columns."""
    relevance = np.full(design.shape[1], 4 / np.sqrt(design.var(axis=0).sum() + 1e-6))
    process = GaussianProcessClassifier(
        kernel=Kernel("matern", relevance, amplitude=4),
        max_exact_rows=5000,
        n_inducing=512,
        random_state=seed,
    )
    return process.fit(design, codes).posterior_


def _boosting(
    rows: TrainingRows, codes: np.ndarray, weights: np.ndarray, held_out: np.ndarray, seed: int
) -> np.ndarray:
    """Trees on the raw columns, where they can single out exact values that smoothing would blur."""
    train, test = rows.matrix.copy(order="F"), held_out.copy(order="F")
    for column in range(train.shape[1]):
        # scikit-learn would bin many-valued columns itself, but takes ten times as long with weights.
        sample = np.sort(train[:: max(1, len(train) // 20_000), column])
        sample = sample[~np.isnan(sample)]
        if not len(sample):
            train[:, column] = test[:, column] = 0
        elif len(np.unique(sample)) > BINS / 2:
            edges = _bin_edges(sample)
            for values in (train[:, column], test[:, column]):
                values[:] = np.where(np.isnan(values), np.nan, np.searchsorted(edges, values))
    model = HistGradientBoostingClassifier(
        max_iter=60,
        learning_rate=0.18,
        max_leaf_nodes=20,
        l2_regularization=15,
        early_stopping=False,
        random_state=seed,
    )
    return model.fit(train, codes, sample_weight=weights).predict_proba(test)


def _bin_edges(ordered: np.ndarray) -> np.ndarray:
    """Every distinct value if there is room, else quantiles."""
    distinct = np.unique(ordered)
    return (
        distinct if len(distinct) < BINS else ordered[np.linspace(0, len(ordered) - 1, BINS - 1).astype(int)]
    )

"""Trees whose held-out probabilities sharpen the ranking. The scenarios never score them.

They err differently from the Gaussian process. They also learn less from training rows whose label it doubts,
which it must not do itself: plain training is the baseline for confident learning.
"""

from dataclasses import replace

import numpy as np
from sklearn.covariance import ledoit_wolf
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier

from pipelines.models.left_out import LARGE_TABLE, trust
from pipelines.models.posterior import Posterior
from pipelines.models.predictor import Linear, Predictor
from pipelines.models.rows import TrainingRows
from pipelines.models.splits import thin_classes
from pipelines.tables.limits import FEW_CLASSES

MAX_ROWS = 120_000
BINS = 255


def companion_probabilities(
    rows: TrainingRows, held_out: np.ndarray, predictor: Predictor, table_rows: int, seed: int
) -> dict[str, np.ndarray]:
    """`predictor` was trained on `rows`. `table_rows` picks the model, so that all folds use the same."""
    if not isinstance(predictor.model, Posterior):  # the training rows hold one class only
        return {}
    kept, weights = thin_classes(rows.codes, MAX_ROWS, np.random.default_rng(seed))
    rows = rows.take(kept)
    codes = np.unique(rows.codes, return_inverse=True)[1]
    design = predictor.encoding.transform(rows.matrix)
    weights = weights * trust(predictor.model.predict_proba(design), codes)
    if rows.n_classes > FEW_CLASSES:  # trees would keep a value for each class in each node
        linear = _discriminant(design, codes, weights)
        return {"discriminant": replace(predictor, model=linear).predict_matrix(held_out)}
    if table_rows <= LARGE_TABLE:
        trees = ExtraTreesClassifier(60, min_samples_leaf=2, max_features=0.3, random_state=seed)
        trees.fit(design, codes, sample_weight=weights)
        return {"extra_trees": replace(predictor, model=trees).predict_matrix(held_out)}
    boosted = np.zeros((len(held_out), rows.n_classes))
    boosted[:, predictor.trained_classes] = _boosting(rows, codes, weights, held_out, seed)
    return {"boosting": boosted}


def _discriminant(design: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> Linear:
    """Linear discriminant analysis, which needs few rows a class. scikit-learn's takes no weights."""
    sizes = np.bincount(codes, weights)
    means = np.array([np.bincount(codes, weights * column) for column in design.T]).T / sizes[:, None]
    residuals = (design - means[codes]) * np.sqrt(weights)[:, None]
    covariance = ledoit_wolf(residuals, assume_centered=True)[0] + 1e-4 * np.eye(design.shape[1])
    slopes = np.linalg.solve(covariance, means.T).T
    return Linear(slopes, np.log(sizes) - (slopes * means).sum(axis=1) / 2)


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
        learning_rate=0.3,
        max_leaf_nodes=12,
        l2_regularization=15,
        early_stopping=True,
        validation_fraction=None,  # stops once the training loss levels off, which costs no rows
        n_iter_no_change=3,
        tol=5e-4,
        random_state=seed,
    )
    return model.fit(train, codes, sample_weight=weights).predict_proba(test)


def _bin_edges(ordered: np.ndarray) -> np.ndarray:
    """Every distinct value if there is room, else quantiles."""
    distinct = np.unique(ordered)
    return (
        distinct if len(distinct) < BINS else ordered[np.linspace(0, len(ordered) - 1, BINS - 1).astype(int)]
    )

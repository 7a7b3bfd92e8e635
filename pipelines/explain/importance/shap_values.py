"""SHAP values for the predicted class: exact for trees, and from sampled orders of the features otherwise."""

import numpy as np
import shap

from pipelines.explain.importance.classifiers import TREE_MODELS, Classifier
from pipelines.explain.importance.design import Design

MODEL_CALLS = {"knn": 600, "svm": 600, "gp": 400}  # for one row
FEWEST_WALKS = 8
BATCH_CELLS = 2**18


def shap_values(
    classifier: Classifier, design: Design, rows: np.ndarray, targets: np.ndarray, seed: int, effort: int = 1
) -> np.ndarray:
    """Rows x features. `effort` multiplies the samples."""
    if classifier.name in TREE_MODELS:
        values = shap.TreeExplainer(classifier.model).shap_values(classifier.inputs(rows))
        of_feature = np.eye(len(design.features))[classifier.feature_of_input]
        return values[np.arange(len(rows)), :, targets] @ of_feature
    random, width = np.random.default_rng(seed), rows.shape[1]
    walks = effort * max(MODEL_CALLS[classifier.name] // width, FEWEST_WALKS) // 2 * 2
    # Each pair of walks has a background row of its own, and takes the features in opposite orders.
    starts = np.resize(random.permutation(len(design.train)), len(rows) * walks // 2).repeat(2)
    forwards = random.random((len(starts) // 2, width)).argsort(axis=1)
    turns = np.stack([forwards, width - 1 - forwards], axis=1).reshape(-1, width)
    ends = np.arange(len(rows)).repeat(walks)
    batches = np.array_split(np.arange(len(ends)), min(len(ends), len(ends) * width**2 // BATCH_CELLS + 1))
    gains = [
        _walk(classifier, design.train[starts[batch]], rows[ends[batch]], targets[ends[batch]], turns[batch])
        for batch in batches
    ]
    return np.vstack(gains).reshape(len(rows), walks, width).mean(axis=1)


def _walk(
    classifier: Classifier, starts: np.ndarray, ends: np.ndarray, targets: np.ndarray, turns: np.ndarray
) -> np.ndarray:
    """Walks x features: what the probability gains as each feature, in its turn, goes from start to end."""
    walks, width = turns.shape
    has_moved = turns[:, None, :] < np.arange(width + 1)[:, None]
    path = np.where(has_moved, ends[:, None], starts[:, None])
    scores = classifier.probabilities(path.reshape(-1, width)).reshape(walks, width + 1, -1)
    return np.take_along_axis(np.diff(scores[np.arange(walks), :, targets]), turns, axis=1)

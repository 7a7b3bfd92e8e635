"""LIME's weights for the predicted class, set up as in the paper: every feature kept, numbers not binned.

Set up so, LIME draws its samples around the training mean and not around the row. The `lime` package draws
and scores them anew for each row; here rows share them. On the same samples the weights are the package's.
"""

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc

from pipelines.explain.importance.classifiers import Classifier
from pipelines.explain.importance.design import Design

SAMPLES = 4096  # for one row; Sobol points are balanced in powers of two
# Sets of samples. Forest and Gaussian process change gently, so their order is steady with fewer.
NEIGHBOURHOODS = {"forest": 8, "gp": 8, "svm": 24, "knn": 24, "tree": 24}
PAPER_SAMPLES = 5000  # the ridge penalty and the row itself count as much as they do among this many
KERNEL_WIDTH = 0.75  # times the root of the number of features


def lime_weights(
    classifier: Classifier, design: Design, rows: np.ndarray, targets: np.ndarray, seed: int, effort: int = 1
) -> np.ndarray:
    """Rows x features. `effort` multiplies the samples."""
    random = np.random.default_rng(seed)
    own_scores, weights = classifier.probabilities(rows), np.zeros(rows.shape)
    # Rows of one class are dealt to different neighbourhoods, so that sampling errors average out.
    by_class = np.argsort(targets, kind="stable")
    count = min(NEIGHBOURHOODS[classifier.name], len(rows))
    for number in range(count):
        neighbourhood = Neighbourhood(design, draw_samples(design, random, effort * SAMPLES))
        scores = classifier.probabilities(neighbourhood.samples)
        for row in by_class[number::count]:
            weights[row] = neighbourhood.slopes(
                rows[row], own_scores[row, targets[row]], scores[:, targets[row]]
            )
    for feature in np.flatnonzero(design.categories):
        # LIME weighs a number by its spread but a category as a full switch, which would let flags that
        # almost never vary top the ranking. So a category, too, is measured against the average row.
        shares = np.bincount(design.train[:, feature].astype(int), minlength=design.categories[feature])
        weights[:, feature] *= 1 - shares[rows[:, feature].astype(int)] / len(design.train)
    return weights


def draw_samples(design: Design, random: np.random.Generator, count: int) -> np.ndarray:
    """Numbers are normal, and categories as common as in training. Evenly spread points err less than
    random ones. Some of their dimensions are spread better than others, so the features take turns."""
    width = len(design.features)
    points = qmc.Sobol(width, seed=random).random(count)[:, random.permutation(width)]
    quantiles = points.clip(min=1e-9)
    samples = design.train.mean(axis=0) + design.train.std(axis=0) * ndtri(quantiles)
    for feature in np.flatnonzero(design.categories):
        positions = (quantiles[:, feature] * len(design.train)).astype(int)
        samples[:, feature] = np.sort(design.train[:, feature])[positions]
    return samples


class Neighbourhood:
    def __init__(self, design: Design, samples: np.ndarray) -> None:
        self.samples = samples
        self.is_category = np.greater(design.categories, 0)
        self.spread = np.where(self.is_category, 1, design.train.std(axis=0))
        self.centre = np.where(self.is_category, 0, design.train.mean(axis=0))
        self.scaled = np.ascontiguousarray(self._scale(samples).T)

    def slopes(self, row: np.ndarray, own_score: float, scores: np.ndarray) -> np.ndarray:
        """A ridge regression of the scores, in which samples count more the nearer they are to the row."""
        # Measured from the row, which so lies at the origin; another category than the row's is -1.
        offsets = self.scaled - self._scale(row)[:, None]
        offsets[self.is_category] = -1.0 * (offsets[self.is_category] != 0)
        squared_distances = np.einsum("ij,ij->j", offsets, offsets)
        closeness = np.exp(-squared_distances / (2 * KERNEL_WIDTH**2 * len(row)))
        closeness *= (PAPER_SAMPLES - 1) / len(scores)
        gains, total = (scores - own_score).astype(np.float32), closeness.sum() + 1
        weighted, sums = offsets * closeness, offsets @ closeness
        scatter = weighted @ offsets.T - np.outer(sums, sums) / total
        return np.linalg.solve(
            scatter + np.eye(len(row)), weighted @ gains - sums * (closeness @ gains) / total
        )

    def _scale(self, rows: np.ndarray) -> np.ndarray:
        return ((rows - self.centre) / self.spread).astype(np.float32)

"""LIME's weights for the predicted class, set up as in the paper: every feature kept, numbers not binned.

Set up so, LIME draws its samples around the training mean and not around the row. The `lime` package draws
and scores them anew for each row; here rows share them, and the package does the regression.
"""

import numpy as np
from lime.lime_base import LimeBase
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
        self.scaled = self._scale(samples)
        self.lime = LimeBase(self._closeness, random_state=0)

    def slopes(self, row: np.ndarray, own_score: float, scores: np.ndarray) -> np.ndarray:
        """A ridge regression of the scores, in which samples count more the nearer they are to the row."""
        # Measured from the row, which so lies at the origin; another category than the row's is -1.
        own = self._scale(row)
        offsets = np.vstack([own, self.scaled]) - own
        offsets[:, self.is_category] = -1.0 * (offsets[:, self.is_category] != 0)
        gains = np.append(0, scores - own_score)[:, None]  # exactly 0 where the model ignores everything
        distances = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
        _, weights, *_ = self.lime.explain_instance_with_data(offsets, gains, distances, 0, len(row), "none")
        return np.array([weight for _, weight in sorted(weights)])

    def _closeness(self, distances: np.ndarray) -> np.ndarray:
        """The package's kernel. The first distance is the row's own."""
        closeness = np.exp(-(distances**2) / (2 * KERNEL_WIDTH**2 * len(self.centre)))
        closeness[1:] *= (PAPER_SAMPLES - 1) / len(self.samples)
        return closeness

    def _scale(self, rows: np.ndarray) -> np.ndarray:
        return ((rows - self.centre) / self.spread).astype(np.float32)

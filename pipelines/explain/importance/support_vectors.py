"""scikit-learn's default SVC, with scikit-learn's calibrated probabilities."""

from functools import cached_property

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

BATCH_CELLS = 2**17  # a batch stays in the processor's cache
CALIBRATION_FOLDS = 5


class SupportVectors:
    def __init__(self, rows: np.ndarray, codes: np.ndarray) -> None:
        self.rows, self.codes = rows, codes
        self.machine = BatchedSVC(gamma=1 / (rows.shape[1] * rows.var()), random_state=0).fit(rows, codes)

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.machine.predict(rows)

    def predict_proba(self, rows: np.ndarray) -> np.ndarray:
        return self._calibrated.predict_proba(rows)

    @cached_property
    def _calibrated(self) -> CalibratedClassifierCV:
        splits, everything = min(CALIBRATION_FOLDS, *np.bincount(self.codes)), np.arange(len(self.codes))
        # The only row of a class cannot be held out.
        folds = StratifiedKFold(splits, shuffle=True, random_state=0) if splits > 1 else [(everything,) * 2]
        return CalibratedClassifierCV(self.machine, cv=folds, ensemble=False).fit(self.rows, self.codes)


class BatchedSVC(SVC):
    """Margins from matrix products. libsvm goes row by row, and a study has 400,000 to score."""

    def pairwise_margins(self, rows: np.ndarray) -> np.ndarray:
        """Rows x pairs of classes, as scikit-learn's `decision_function` gives them for "ovo"."""
        first, second = np.triu_indices(len(self.classes_), 1)
        owner, dual = np.arange(len(self.classes_)).repeat(self.n_support_)[:, None], self.dual_coef_.T
        weights = dual[:, second - 1] * (owner == first) + dual[:, first] * (owner == second)
        batches = np.array_split(rows, min(len(rows), len(rows) * len(weights) // BATCH_CELLS + 1))
        sums = [rbf_kernel(batch, self.support_vectors_, self.gamma) @ weights for batch in batches]
        return np.vstack(sums) + self.intercept_

    def decision_function(self, rows: np.ndarray) -> np.ndarray:
        """Each class's margin over its closest rival. SVC's own counts votes, whose steps unsettle LIME."""
        margins, classes = self.pairwise_margins(rows), len(self.classes_)
        if classes == 2:
            return margins[:, 0]
        first, second = np.triu_indices(classes, 1)
        duels = [
            np.hstack([margins[:, first == code], -margins[:, second == code]]) for code in range(classes)
        ]
        return np.min(duels, axis=2).T

"""A study's CPU seconds with our SVM probabilities and with scikit-learn's, on the posture table."""

import time
from functools import cached_property
from unittest.mock import patch

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.svm import SVC

from benchmarks.explain_versions import posture
from labelaudit import explain
from pipelines.explain.importance import classifiers
from pipelines.explain.importance.settings import CLASSIFIERS


class StockSupportVectors:
    def __init__(self, rows: np.ndarray, codes: np.ndarray) -> None:
        self.rows, self.codes = rows, codes

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return SVC().fit(self.rows, self.codes).predict(rows)

    def predict_proba(self, rows: np.ndarray) -> np.ndarray:
        return self._calibrated.predict_proba(rows)

    @cached_property
    def _calibrated(self) -> CalibratedClassifierCV:
        return CalibratedClassifierCV(SVC(), ensemble=False).fit(self.rows, self.codes)


def main() -> None:
    table = posture(1149)

    def cpu_seconds(*names: str) -> float:
        start = time.process_time()
        explain(table, label="label", classifiers=names, cores=1)
        return time.process_time() - start

    others, ours = cpu_seconds(*(name for name in CLASSIFIERS if name != "svm")), cpu_seconds("svm")
    with patch.object(classifiers, "SupportVectors", StockSupportVectors):
        stock = cpu_seconds("svm")
    print(f"SVM: ours {ours:.1f}, scikit-learn's {stock:.1f}; the other four classifiers {others:.1f}")


if __name__ == "__main__":
    main()

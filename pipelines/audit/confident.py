"""The one place that calls cleanlab."""

import threading
import warnings

import numpy as np

_CLEANLAB = threading.Lock()  # it passes its arguments through module globals


def cleanlab_issues(codes: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """The rows that confident learning takes for mislabelled, given their held-out probabilities."""
    if len(np.unique(codes)) < 2:
        return np.zeros(len(codes), bool)
    with _CLEANLAB, warnings.catch_warnings():
        from cleanlab.filter import find_label_issues  # slow to import, and fitting alone needs none of it

        warnings.filterwarnings("ignore", module="cleanlab")  # about rare classes, which we report by name
        # More than one job would start processes, which a Celery worker's child may not do.
        return find_label_issues(codes, probabilities, n_jobs=1)

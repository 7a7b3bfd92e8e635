import numpy as np
import pandas as pd
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import roc_auc_score

from pipelines.models import left_out
from pipelines.models.left_out import left_out_probabilities


@pytest.mark.parametrize("seed", range(3))
def test_the_closed_form_equals_fitting_without_each_unit(seed):
    random = np.random.default_rng(seed)
    points, weights = random.normal(size=(30, 4)), random.uniform(0.1, 1, 30)
    covariance, targets = (
        np.exp(-np.abs(points[:, None] - points).sum(axis=2) / 4),
        np.eye(3)[np.arange(30) % 3],
    )
    together = [np.array([2, 5, 11])]
    ours = left_out._regress(covariance.astype(np.float32), targets.astype(np.float32), weights, together)
    for rows in (together[0], np.array([7])):
        rest = np.setdiff1d(np.arange(30), rows)
        model = KernelRidge(kernel="precomputed")
        model.fit(covariance[np.ix_(rest, rest)], targets[rest] - 1 / 3, sample_weight=weights[rest])
        np.testing.assert_allclose(
            ours[rows], model.predict(covariance[np.ix_(rows, rest)]) + 1 / 3, atol=1e-4
        )


@pytest.mark.parametrize("block_rows", [3000, 150])
def test_a_subjects_other_rows_do_not_vouch_for_its_label(block_rows, monkeypatch):
    monkeypatch.setattr(left_out, "BLOCK_ROWS", block_rows)
    random = np.random.default_rng(0)
    subjects = np.repeat(np.arange(100), 4)
    features = pd.DataFrame(random.normal(size=(100, 30))[subjects] + random.normal(0, 0.1, (400, 30)))
    codes = random.integers(2, size=100)[subjects]

    def auc(units):
        return roc_auc_score(
            codes, left_out_probabilities(features.add_prefix("x"), codes, 2, units, 0)[:, 1]
        )

    assert auc(None) > 0.8
    assert auc(subjects) < 0.62

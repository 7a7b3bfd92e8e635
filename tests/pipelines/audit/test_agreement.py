import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from benchmarks.weighted_kappa import coverage
from pipelines.audit.agreement import cohen_kappa, cross_table


@pytest.mark.parametrize("classes", [2, 3, 6])
def test_kappa_equals_scikit_learns(classes):
    random = np.random.default_rng(classes)
    for items in (8, 40, 300):
        first, other = random.integers(0, classes, (2, items))
        second = np.where(random.random(items) < 0.6, first, other)
        kappa = cohen_kappa(cross_table(first, second, classes))
        assert kappa.value == pytest.approx(cohen_kappa_score(first, second), abs=1e-12)


@pytest.mark.parametrize("table", [[[0, 0], [0, 0]], [[9, 0], [0, 0]]])
def test_kappa_is_undefined_without_two_classes(table):
    assert cohen_kappa(np.array(table)) is None


def test_perfect_agreement_on_few_items_stays_uncertain():
    kappa = cohen_kappa(np.array([[5, 0], [0, 5]]))
    assert kappa.value == kappa.high == 1
    assert kappa.low < 0.7


def test_the_interval_covers_the_true_kappa():
    shares = np.array([[0.55, 0.1], [0.1, 0.25]])
    truth = 1 - 0.2 / (2 * 0.65 * 0.35)
    tables = np.random.default_rng(0).multinomial(60, shares.ravel(), 300).reshape(-1, 2, 2)
    assert 0.91 < np.mean([kappa.low <= truth <= kappa.high for kappa in map(cohen_kappa, tables)]) < 0.99


@pytest.mark.parametrize("used", [[0, 1, 2, 3, 4], [0, 1, 4], [1, 2]])
def test_weighted_kappa_equals_scikit_learns_over_the_whole_scale(used):
    random, ranks = np.random.default_rng(len(used)), np.array([3, 0, 4, -1, 1, 2])
    for items in (12, 200):
        first, other = random.choice(np.flatnonzero(np.isin(ranks, [*used, -1])), (2, items))
        second = np.where(random.random(items) < 0.6, first, other)
        kappa = cohen_kappa(cross_table(first, second, len(ranks)), ranks=ranks)
        expected = cohen_kappa_score(first, second, labels=[1, 4, 5, 0, 2], weights="quadratic")
        assert kappa.value == pytest.approx(expected, abs=1e-12)
        assert kappa.low < kappa.value <= kappa.high


def test_the_weighted_interval_covers_on_few_items_with_close_agreement():
    assert coverage([0.02, 0.17, 0.38, 0.36, 0.07], accuracy=0.9, items=20, surveys=150) > 0.92

import numpy as np
import pytest
from imblearn.over_sampling import SMOTE, SMOTENC

from pipelines.models.resampling import balance, enrich


def table(seed, counts=(60, 25, 12)):
    random = np.random.default_rng(seed)
    codes = random.permutation(np.repeat(np.arange(len(counts)), counts))
    # Few distinct values, so that neighbours and votes tie.
    numbers = random.integers(-2, 3, (len(codes), 3)) / 3
    return numbers, random.integers(-1, 3, (len(codes), 2)), codes


@pytest.mark.parametrize("seed", range(3))
def test_balancing_draws_the_rows_of_imbalanced_learn(seed):
    numbers, categories, codes = table(seed)
    ours = balance(numbers, categories, codes, seed)
    theirs, their_codes = SMOTENC([3, 4], random_state=seed).fit_resample(np.c_[numbers, categories], codes)
    np.testing.assert_allclose(np.c_[ours.numbers, ours.categories], theirs, atol=1e-12)
    np.testing.assert_array_equal(ours.codes, their_codes)
    plain = balance(numbers, categories[:, :0], codes, seed)
    np.testing.assert_allclose(plain.numbers, SMOTE(random_state=seed).fit_resample(numbers, codes)[0])


@pytest.mark.parametrize("numeric_columns", [0, 3])
def test_classes_of_one_or_two_rows_are_balanced_too(numeric_columns):
    numbers, categories, codes = table(0, counts=(20, 2, 1))
    assert np.bincount(balance(numbers[:, :numeric_columns], categories, codes, 0).codes).tolist() == [20] * 3


def test_enriching_leaves_each_class_its_weight():
    numbers, categories, codes = table(0)
    resampled, weights = enrich(numbers, categories, codes, np.ones(len(codes)), seed=0)
    assert np.bincount(resampled.codes).tolist() == [60, 50, 24]
    np.testing.assert_allclose(np.bincount(resampled.codes, weights), [60, 25, 12])

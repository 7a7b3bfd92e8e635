import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold

from pipelines.audit.folds import assign_folds
from pipelines.audit.settings import AuditSettings
from pipelines.errors import InputError
from pipelines.labelled import NO_FOLD, NO_LABEL, LabelColumn, LabelledData


def folds_of(codes, values=None, groups=None, **settings):
    label = LabelColumn("finding", ("a", "b", "c"), np.asarray(codes))
    features = pd.DataFrame({"x": np.arange(len(codes)) if values is None else values}, dtype=float)
    return assign_folds(LabelledData(features, (label,), groups=groups), label, AuditSettings(**settings))


@pytest.mark.parametrize("seed", range(5))
def test_plain_folds_are_those_of_scikit_learn(seed):
    codes = np.random.default_rng(seed).integers(3, size=83 + seed)
    folds = folds_of(codes, seed=seed)
    for fold, (_, test) in enumerate(StratifiedKFold(5, shuffle=True, random_state=seed).split(codes, codes)):
        np.testing.assert_array_equal(np.flatnonzero(folds == fold), test)


@pytest.mark.parametrize(("rows", "subjects"), [(400, 60), (20_000, 9000)])
def test_subjects_and_identical_rows_stay_together_and_classes_stay_even(rows, subjects):
    random = np.random.default_rng(0)
    codes, groups = random.choice(3, rows, p=[0.7, 0.2, 0.1]), random.integers(subjects, size=rows)
    values = np.r_[np.arange(rows - 8), np.arange(8)]
    folds = pd.Series(folds_of(codes, values, groups))
    assert folds.groupby(groups).nunique().max() == folds.groupby(values).nunique().max() == 1
    np.testing.assert_allclose(pd.crosstab(folds, codes, normalize="columns"), 0.2, atol=0.04)


def test_a_few_common_answers_are_not_taken_for_copies():
    values = np.arange(200) % 4
    assert (pd.crosstab(folds_of(values % 2, values), values) > 0).all(axis=None)


def test_rows_without_a_label_have_no_fold():
    folds = folds_of([NO_LABEL] + [0, 1] * 5)
    assert folds[0] == NO_FOLD
    assert np.bincount(folds[1:]).tolist() == [2] * 5


@pytest.mark.parametrize(
    ("codes", "options", "message"),
    [
        ([0] * 30 + [1] * 4, {}, "'finding' needs at least two classes of 5"),
        ([0, 1] * 20, {"groups": np.arange(40) % 4}, "fewer than 5 subjects"),
        ([0, 1] * 10_000, {"method": "paper"}, "Use the method 'tuned'"),
    ],
)
def test_a_table_that_cannot_be_audited_is_refused(codes, options, message):
    with pytest.raises(InputError, match=message):
        folds_of(codes, **options)

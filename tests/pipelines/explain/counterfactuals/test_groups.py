import numpy as np
import pytest
from scipy import stats

from labelaudit.library.tables import load
from pipelines.audit.folds import assign_folds
from pipelines.audit.settings import AuditSettings
from pipelines.audit.training import train_fold
from pipelines.examples import POSTURE_RULES, posture_table
from pipelines.explain.counterfactuals import held_out
from pipelines.explain.counterfactuals.analysis import analyse_globally
from pipelines.explain.counterfactuals.cohort import Cohort
from pipelines.explain.counterfactuals.goal import Goal
from pipelines.explain.counterfactuals.groups import compare
from pipelines.explain.counterfactuals.search import Search


@pytest.mark.parametrize(("name", "other"), [list(POSTURE_RULES), list(POSTURE_RULES)[::-1]])
def test_the_global_analysis_recovers_the_features_that_the_generator_uses(name, other):
    example, settings = posture_table(), AuditSettings()
    data, _ = load(example.table, label=example.labels, features=example.features)
    label = data.label(name)
    folds = assign_folds(data, label, settings)
    predictors = held_out.fit_folds(data, label, folds, settings)
    search = Search(Cohort.of(data, label), Goal("no", fixed=["sex", "age"]))
    points = search.space.columns.to_matrix(data.features)
    probabilities = held_out.predict_held_out(predictors, folds, points)
    audited = train_fold(data, label, folds, 2, settings)["probabilities"]
    assert probabilities[folds == 2] == pytest.approx(audited, abs=1e-5)

    predicted = probabilities.argmax(axis=1)
    result = analyse_globally(data, label, search, predictors, folds)
    found, groups = result.found, result.groups
    affected, medians, healthy = groups.values.values()
    assert (
        affected.index.tolist() == np.flatnonzero((example.table[name] == "yes") & (predicted == 1)).tolist()
    )
    assert (example.table.loc[healthy.index, [name, other]] == "no").all(axis=None)
    assert not predicted[healthy.index].any()
    assert medians.iloc[0].tolist() == np.median(found[medians.index[0]].points[:, 2:], axis=0).tolist()

    tests = compare(groups).set_index(["first", "second", "feature"]).sort_index()
    moved = tests.loc["affected", "counterfactuals"].sort_values("effect_r", ascending=False)
    assert moved.query("p_holm < 0.05").index.tolist() == list(POSTURE_RULES[name])
    reference = stats.mannwhitneyu(affected["KI%"], healthy["KI%"], use_continuity=False)
    effect = stats.norm.isf(reference.pvalue / 2) / np.sqrt(len(affected) + len(healthy))
    assert tests.loc[("affected", "healthy", "KI%"), "effect_r"] == pytest.approx(effect)

    assert [trial.probability for trial in result.trials] == [None, 0.7, 0.8, 0.9]
    left = [
        trial.tests.query("first == 'counterfactuals'").set_index("feature")["effect_r"][moved.index[0]]
        for trial in result.trials
    ]
    assert left == sorted(left, reverse=True) and left[-1] < left[0] - 0.1

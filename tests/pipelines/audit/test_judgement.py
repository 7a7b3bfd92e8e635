import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score

import labelaudit
from pipelines.audit.judgement import flag_labels
from pipelines.audit.methods import tuned
from pipelines.audit.methods.suspicion import assess_labels
from pipelines.audit.settings import AuditSettings
from pipelines.labelled import LabelColumn, LabelledData


def simulate(false_alarms, missed, rows=3000, separation=2.0):
    """A score, given labels, which of them are wrong, and an ideal model's probabilities of them."""
    random = np.random.default_rng(0)
    sick = random.random(rows) < 0.4
    score = random.normal(np.where(sick, separation, -separation))
    wrong = random.random(rows) < np.where(sick, missed, false_alarms)
    chance = 1 / (1 + 1.5 * np.exp(-2 * separation * score))
    chance = chance * (1 - missed) + (1 - chance) * false_alarms
    return score, (sick ^ wrong).astype(int), wrong, np.c_[1 - chance, chance]


def flags_of(features, codes, probabilities, method="tuned", groups=None):
    label = LabelColumn("finding", ("no", "yes", "unsure")[: probabilities.shape[1]], codes)
    data = LabelledData(pd.DataFrame(features), (label,), groups=groups)
    settings = AuditSettings(method, classifier="logistic")  # which blends in no other model
    return flag_labels(data, label, np.zeros(len(codes)), [{"probabilities": probabilities}], settings)


@pytest.mark.parametrize("rates", [(0.02, 0.02), (0.1, 0.1), (0.25, 0.25), (0.02, 0.25)])
def test_suspicion_reads_as_a_chance(rates):
    score, codes, wrong, probabilities = simulate(*rates)
    flags = flags_of({"score": score}, codes, probabilities)
    assert flags.suspicion.mean() == pytest.approx(wrong.mean(), abs=0.025)
    # It allows for misjudged borderline rows, which this simulation lacks, so it may run somewhat high.
    assert -0.1 < flags.suspicion[flags.flagged].mean() - wrong[flags.flagged].mean() < 0.2
    assert flags.flagged[wrong].mean() > 0.85
    assert (flags.suggested != codes)[flags.flagged].all()


def test_one_way_errors_rank_above_doubtful_labels_of_the_other_class():
    score, codes, wrong, probabilities = simulate(0.005, 0.3, separation=1.0)
    suspicion = flags_of({"score": score}, codes, probabilities).suspicion
    plain = 1 - probabilities[np.arange(len(codes)), codes]
    assert average_precision_score(wrong, suspicion) > average_precision_score(wrong, plain) + 0.1


def test_cleanlab_decides_the_borderline_flags(monkeypatch):
    score, codes, _, probabilities = simulate(0.05, 0.05, separation=1.0)
    flagged = flags_of({"score": score}, codes, probabilities).flagged
    monkeypatch.setattr(tuned, "cleanlab_issues", lambda codes, _: np.zeros(len(codes), bool))
    assert flags_of({"score": score}, codes, probabilities).flagged.sum() < 0.8 * flagged.sum()


def test_a_rare_outcome_that_is_hard_to_predict_is_not_flagged_wholesale():
    random = np.random.default_rng(0)
    score = random.normal(size=5000)
    chance = 1 / (1 + np.exp(3.3 - score))
    codes = (random.random(5000) < chance).astype(int)
    assert flags_of({"score": score}, codes, np.c_[1 - chance, chance]).flagged[codes == 1].mean() < 0.5


def test_a_model_at_chance_flags_nothing_and_says_so():
    score, codes, _, probabilities = simulate(0.1, 0.1)
    flags = flags_of({"score": score}, np.roll(codes, 1), probabilities)
    assert not flags.flagged.any()
    assert "no better than chance, so nothing is flagged" in flags.warnings[0]
    assert "arbitrary" in flags_of({"score": score}, np.roll(codes, 1), probabilities, "paper").warnings[0]


def test_identical_rows_with_different_labels_are_pointed_out():
    score, codes, _, probabilities = simulate(0.1, 0.1)
    score[9], codes[9] = score[4], 1 - codes[4]
    (warning,) = flags_of({"score": score}, codes, probabilities).warnings
    assert warning.startswith("2 rows have the same features")
    assert "rows 5 and 10" in warning


def test_a_handful_of_rows_is_named_but_not_flagged():
    score, codes, _, probabilities = simulate(0.1, 0.1)
    codes[:3] = 2
    flags = flags_of({"score": score}, codes, np.c_[probabilities, np.zeros(len(codes))])
    assert not flags.flagged[:3].any()
    assert "fewer than 5 rows of 'unsure'" in flags.warnings[0]


def test_a_model_that_fails_the_chance_test_still_ranks():
    score, codes, wrong, probabilities = simulate(0.25, 0.25, rows=30)
    flags = flags_of({"score": score}, codes, probabilities)
    assert not flags.flagged.any()
    assert average_precision_score(wrong, flags.suspicion) > 0.8


def test_two_way_errors_between_overlapping_classes_rank_by_the_doubt_alone():
    score, codes, _, probabilities = simulate(0.1, 0.1, separation=0.8)
    plain = 1 - probabilities[np.arange(len(codes)), codes]
    assert spearmanr(flags_of({"score": score}, codes, probabilities).suspicion, plain)[0] > 0.97


def graded(seed, rows=500):
    """Six grades along one direction among many features, and a rater who slips by one."""
    random = np.random.default_rng(seed)
    features = random.normal(size=(rows, 15))
    truth = pd.qcut(features[:, :4].sum(axis=1), 6, labels=False)
    given = (truth + random.choice([-1, 0, 1], rows, p=[0.08, 0.84, 0.08])).clip(0, 5)
    return pd.DataFrame(features).add_prefix("x").assign(label=given), given != truth


def test_the_order_of_grades_finds_more_slips():
    table, wrong = graded(0)
    plain, ordered = (labelaudit.flag(table, label="label", ordered=each) for each in (False, ["label"]))
    gain = average_precision_score(wrong, ordered.suspicion) - average_precision_score(wrong, plain.suspicion)
    assert gain > 0.05


@pytest.mark.parametrize("commonest", [0, 3])
def test_a_class_off_the_scale_is_judged_too(commonest):
    random = np.random.default_rng(0)
    truth = random.choice(4, 600, p=np.roll([0.4, 0.2, 0.2, 0.2], commonest))
    codes = np.where(random.random(600) < 0.1, random.integers(0, 4, 600), truth)
    label = LabelColumn("grade", ("1", "2", "3", "unknown"), codes, order=(0, 1, 2))
    sure = softmax(3 * np.eye(4)[truth] + random.normal(0, 0.5, (600, 4)), axis=1)
    assert average_precision_score(codes != truth, assess_labels([sure], label, 0).chance) > 0.95

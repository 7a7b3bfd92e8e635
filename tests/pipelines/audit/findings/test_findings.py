import json
from dataclasses import asdict, astuple, replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import matthews_corrcoef

from pipelines.audit.findings.cost import Pace, cost_section
from pipelines.audit.findings.experts import agreement_section
from pipelines.audit.findings.flow import OUTCOMES, flow_section, review_counts
from pipelines.audit.findings.headline import headline_section
from pipelines.audit.findings.rounds import another_round
from pipelines.audit.findings.scores import scenarios_section
from pipelines.audit.findings.summary import summarise
from pipelines.audit.metrics import MCC
from pipelines.audit.review import CANNOT_ASSESS
from pipelines.audit.settings import Effort
from pipelines.labelled import NO_LABEL
from tests.support.reviews import world


def block(section, name):
    return next(each for each in section.blocks if getattr(each, "name", "") == name)


def text(section):
    return " ".join(each for each in section.blocks if isinstance(each, str))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"controls": 0}, "cannot be estimated, because this run had no controls"),
        ({"answered_share": 0}, "cannot be estimated, because the survey closed"),
        ({"controls": 10}, "only 10 controls"),
        ({"controls": 1000}, "nothing is estimated"),
    ],
)
def test_the_headline_says_how_far_it_can_be_trusted(options, words):
    made = world(rows=300)
    review = made.review(**options)
    assert words in text(headline_section(made.scenarios(review), made.votes(review)))


def test_a_panel_that_decides_nothing_is_no_sign_of_clean_labels():
    made = world(rows=300)
    review = replace(made.review(), corrected=made.label.codes)
    scenarios, votes = made.scenarios(review), replace(made.votes(review), unresolved=review.sent)
    assert "although they may be wrong" in text(headline_section(scenarios, votes))
    assert "unresolved" in another_round(scenarios, votes, made.flags.suspicion)[1]


def test_every_row_is_accounted_for_with_empty_labels_and_an_early_close():
    made = world(rows=300, classes=3)
    made.label.codes[:20] = made.truth[:20] = NO_LABEL
    made.flags.probabilities[:20] = made.flags.suspicion[:20] = np.nan
    made.flags.flagged[:20] = False
    review = made.review(answered_share=0.8)
    votes, scenarios = made.votes(review), made.scenarios(review)
    votes.unresolved[np.flatnonzero(review.answered & ~review.changed)[:3]] = True

    counts = review_counts(review, votes)
    assert counts[list(OUTCOMES)].sum(axis=1).tolist() == [made.flags.flagged.sum(), 100]
    steps = block(flow_section(review, votes, None), "flow").data.set_index("step")["rows"]
    assert (
        steps[["Without a label", "Not sent", "Confirmed", "Changed", "Unresolved", "Unanswered"]].sum()
        == 300
    )
    assert steps["Unresolved"] == 3
    confusion = block(scenarios_section(scenarios), "confusion").data
    assert confusion.groupby(["training", "test_labels"])["rows"].sum().tolist() == [280] * 4
    summary = asdict(summarise(scenarios, votes, made.flags.suspicion))
    assert json.loads(json.dumps(summary, allow_nan=False))["labelled_rows"] == 280


@pytest.mark.parametrize("classes", [2, 3])
def test_a_class_that_the_model_lacks_is_scored_and_changes_nothing_until_it_is_chosen(classes):
    made = world(rows=300, classes=classes)
    review = made.review()
    offered = replace(review, label=replace(made.label, classes=(*made.label.classes, "other")))
    before, after = (made.scenarios(each).estimates["plain"] for each in (review, offered))
    assert np.array(astuple(after)) == pytest.approx(np.array(astuple(before)))

    chosen = replace(offered, corrected=np.where(made.flags.flagged, classes, review.corrected))
    scenarios, votes = made.scenarios(chosen), made.votes(chosen)
    fold, predicted = scenarios.folds == 0, made.flags.probabilities.argmax(axis=1)
    scores = scenarios.by_fold.query("test_labels == 'corrected'").iloc[0]
    assert scores["mcc"] == pytest.approx(matthews_corrcoef(chosen.corrected[fold], predicted[fold]))
    assert scenarios.estimates["plain"].value[MCC] < before.value[MCC]
    assert "other" in set(block(scenarios_section(scenarios), "confusion").data["label"])
    assert (
        block(flow_section(chosen, votes, None), "classes").shown["Corrected"].iloc[-1] == votes.flagged.sum()
    )
    json.dumps(asdict(summarise(scenarios, votes, made.flags.suspicion)), allow_nan=False)


def test_changes_are_counted_by_original_rater():
    made = world(rows=200)
    review = made.review()
    raters = pd.Series(np.where(made.truth == made.label.codes, "careful", "hasty"))
    data = block(flow_section(review, made.votes(review), raters), "raters").data.set_index("rater")
    assert data["changed"].to_dict() == {"careful": 0, "hasty": review.changed.sum()}


def test_agreement_keeps_flags_and_controls_apart_and_repeats_do_not_vote():
    made = world(rows=200)
    review = made.review(controls=20)
    votes = made.votes(review)
    votes.first[votes.control] = votes.second[votes.control] = 0
    votes.second[np.flatnonzero(votes.flagged)[0]] = CANNOT_ASSESS
    lines = [
        ("expert-1", 1, 0, False, 4),
        ("expert-1", 2, 1, False, 8),
        ("expert-2", 1, CANNOT_ASSESS, False, np.nan),
    ]
    lines += [("expert-1", 1, 0, True, 1), ("expert-1", 2, 0, True, 1)]
    answers = pd.DataFrame(lines, columns=["expert", "row", "choice", "is_repeat", "seconds"])

    section = agreement_section(review, votes, answers)

    kappas = block(section, "kappa")
    assert kappas.data["assessed"].tolist() == [votes.flagged.sum() - 1, 20]
    assert kappas.data["kappa"][0] == 1
    assert kappas.shown["Cohen's kappa"][1] == "undefined"
    assert block(section, "cross-table").shown["Second: Cannot assess"].sum() == 1
    experts = block(section, "experts").data.fillna(-1).to_numpy().tolist()
    assert experts == [["expert-1", 2, 0, 2, 1, 6], ["expert-2", 1, 1, 0, 0, -1]]


@pytest.mark.parametrize(
    ("on_flags", "elsewhere", "worthwhile", "words"),
    [
        (0.9, 0, False, "under 1%"),
        (0.9, 0.08, True, "Probably yes"),
        (0.05, 0.08, False, "Probably not"),
        (0.4, 0.4, False, "Review all rows"),
    ],
)
def test_advice_on_another_round_follows_the_yield_of_the_flags(on_flags, elsewhere, worthwhile, words):
    made = world(rows=3000)
    wrong = np.random.default_rng(5).random(3000) < np.where(made.flags.flagged, on_flags, elsewhere)
    made = replace(made, truth=made.label.codes ^ wrong)
    review = made.review()
    advice, reason = another_round(made.scenarios(review), made.votes(review), made.flags.suspicion)
    assert advice == worthwhile
    assert words in reason


@pytest.mark.parametrize(("budget", "minutes"), [(None, (22, 4, 48)), (10, (17, 3, 37))])
def test_the_cost_is_that_of_the_whole_survey(budget, minutes):
    made = world(rows=200)
    flags = replace(made.flags, flagged=made.flags.suspicion >= np.sort(made.flags.suspicion)[-25])
    effort, pace = Effort(budget, 35), Pace(20, 0.1)
    section = cost_section([made.label], [flags], np.zeros(200, bool), effort, pace, (0.4, 1.6))
    each, ties, in_all = minutes
    assert f"{in_all} min of expert time in all: {each} min for each" in text(section)
    assert f"{ties} min for tiebreaks" in text(section)
    assert block(section, "budgets").shown["Items"].iloc[-1] == "60"


def test_the_forecast_is_a_range_and_more_controls_narrow_the_margin():
    made = world()
    flags, count = made.flags, made.flags.flagged.sum()
    section = cost_section(
        [made.label], [flags], np.zeros(800, bool), Effort(None, 70), Pace(20, 0), (0.4, 1.6)
    )
    assert f"Expect {int(0.4 * flags.suspicion[flags.flagged].sum())} to {count} wrong labels" in text(
        section
    )
    margins = block(section, "controls").shown.set_index("Controls")["MCC margin, finding"]
    assert margins["0"] == "–"
    assert margins["50"] > margins["70"] > margins["200"] > margins["400"]

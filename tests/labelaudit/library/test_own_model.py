"""Synthetic tables with a model's probabilities, as people save them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, matthews_corrcoef

import labelaudit
from labelaudit import InputError
from tests.support.scored import ANIMALS, COLUMNS, scored_table

TABLE, TRUTH = scored_table()
BARE = TABLE[["animal", *COLUMNS]]
PAIR = pd.DataFrame({"sick": np.where(TABLE["animal"] == "cat", "yes", "no"), "score": TABLE["p_cat"]})


def flag(table, probabilities=COLUMNS, label="animal", said=None, **options):
    notify = (said if said is not None else []).append
    return labelaudit.flag(table, label=label, probabilities=probabilities, notify=notify, **options)


@pytest.fixture(scope="module")
def lines():
    return flag(BARE)


def test_columns_need_no_feature_and_match_an_array(lines):
    assert average_precision_score(TABLE["animal"] != TRUTH["animal"], lines["suspicion"]) > 0.7
    assert lines["fold"].isna().all()
    pd.testing.assert_frame_equal(flag(TABLE[["animal"]], BARE[COLUMNS].to_numpy()), lines)


@pytest.mark.parametrize(
    ("names", "said"),
    [
        (COLUMNS, ["p_fox", "P_Cat", "p_dog"]),
        (COLUMNS, "p_*"),
        (["probCat", "probDog", "probFox"], "probCat,probDog,probFox"),
        (["P(y=cat)", "P(y=dog)", "P(y=fox)"], ["P(y=dog)", "P(y=fox)=fox", "P(y=cat)"]),
        (["p2", "p0", "p1"], ["p0=dog", "p1=Fox", "p2=cat"]),
    ],
)
def test_names_and_order_change_nothing(lines, names, said):
    pd.testing.assert_frame_equal(flag(BARE.set_axis(["animal", *names], axis=1), said), lines)


@pytest.mark.parametrize(
    ("classes", "names"),
    [
        (["cancer", "no cancer", "pre-cancer"], ["p_cancer", "p_no_cancer", "p_pre_cancer"]),
        (["0", "1", "10"], ["model1_p0", "model1_p1", "model1_p10"]),
        (["A+", "A-", "A"], ["A+", "A-", "A"]),
        (["猫", "犬", "狐"], ["確率_猫", "確率_犬", "確率_狐"]),
    ],
)
def test_a_name_is_matched_to_the_whole_class(lines, classes, names):
    table = BARE.replace(dict(zip(ANIMALS, classes, strict=True))).set_axis(["animal", *names], axis=1)
    assert flag(table, names[::-1])["suspicion"].to_numpy() == pytest.approx(lines["suspicion"], abs=0.01)


def test_percentages_with_decimal_commas(lines, tmp_path):
    written = BARE[COLUMNS].map(lambda value: f"{100 * value:.4f} %".replace(".", ","))
    BARE.assign(**written).to_csv(tmp_path / "t.csv", sep=";", index=False)
    assert flag(tmp_path / "t.csv")["suspicion"].to_numpy() == pytest.approx(lines["suspicion"], abs=1e-3)


def test_one_column_is_for_the_positive_class_unless_the_labels_contradict_it():
    said = []
    expected = flag(PAIR, "score", "sick", said)["suspicion"].to_numpy()
    assert "Read 'score' as the probability of 'yes'." in said
    in_percent, inverted = PAIR.assign(score=100 * PAIR["score"]), PAIR.assign(score=1 - PAIR["score"])
    assert flag(in_percent, "score", "sick")["suspicion"].to_numpy() == pytest.approx(expected, abs=1e-3)
    assert flag(inverted, "score=no", "sick")["suspicion"].to_numpy() == pytest.approx(expected, abs=1e-3)
    with pytest.raises(InputError, match="goes with the label 'no'"):
        flag(inverted, "score", "sick")
    with pytest.raises(InputError, match="which is no probability"):
        flag(PAIR.assign(score=10 * PAIR["score"]), "score", "sick")


@pytest.mark.parametrize(
    ("table", "said", "message"),
    [
        (BARE.set_axis(["animal", "p0", "p1", "p2"], axis=1), "p?", "does not tell which class"),
        (BARE.set_axis(["animal", "p_dog", "p_cat", "p_fox"], axis=1), COLUMNS, "goes with the label"),
        (BARE, COLUMNS[:2], "There is no column for 'fox'"),
        (BARE, "p_cat", "one column of probabilities is too few"),
        (BARE, ["p_cat", "p_dog", "p_fox=fax"], "has no class 'fax'"),
        (BARE.assign(q_cat=0.5), [*COLUMNS, "q_cat"], "for the same class"),
        (BARE.assign(p_cat=BARE["p_cat"] + 0.2), COLUMNS, "add up to 1.2"),
        (BARE.assign(**np.log(BARE[COLUMNS] + 1e-9)), COLUMNS, "logits"),
        (BARE.assign(p_dog=BARE["p_dog"].mask(BARE.index == 4)), COLUMNS, "row 5 are only partly filled in"),
        (BARE.assign(p_dog="high"), COLUMNS, "does not hold numbers"),
        (BARE, "p_cow", "no column 'p_cow'"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused(table, said, message):
    with pytest.raises(InputError, match=message):
        flag(table, said)


def test_rows_without_probabilities_are_left_out_and_counted():
    said = []
    lines = flag(BARE.assign(**BARE[COLUMNS].iloc[40:]), said=said, controls=1000)
    assert lines["suspicion"].isna().tolist() == [row < 40 for row in range(len(BARE))]
    assert not lines[["flagged", "control"]].iloc[:40].any(axis=None)
    assert any("40 of 240" in remark for remark in said)


def test_a_class_that_no_row_has_still_counts_against_the_model():
    table = BARE[BARE["animal"] != "fox"]
    scores = labelaudit.evaluate(table, label="animal", probabilities=["p_*", "p_fox=fox"], notify=print)
    predicted = table[COLUMNS].idxmax(axis=1).str[2:]
    assert (predicted == "fox").any()
    assert scores[["training", "fold"]].to_numpy().tolist() == [["own", "all"]]
    assert scores["mcc"][0] == pytest.approx(matthews_corrcoef(table["animal"], predicted))


def test_a_review_must_be_of_the_same_rows(lines):
    with pytest.raises(InputError, match="other rows were audited"):
        labelaudit.evaluate(
            TABLE, label="animal", probabilities=COLUMNS, flags=lines, corrected=TABLE, notify=print
        )
    with pytest.raises(InputError, match="Keep the rows in their order"):
        labelaudit.evaluate(BARE, label="animal", probabilities=COLUMNS, corrected=BARE[::-1], notify=print)


def test_a_split_trains_on_the_training_rows_alone():
    def scores(table, **options):
        found = labelaudit.evaluate(
            table,
            label="animal",
            split="set",
            features=["x", "y"],
            classifier="logistic",
            notify=print,
            **options,
        )
        return found.query("training == 'plain'")["accuracy"].item()

    turned = TABLE["animal"].map({"cat": "dog", "dog": "fox", "fox": "cat"})
    assert scores(TABLE) > 0.7
    assert scores(TABLE.assign(animal=turned.where(TABLE["set"] == "train", TABLE["animal"]))) < 0.2
    # Each test row five times more, among the training rows, with a wrong label.
    twins = TABLE.assign(animal=turned, set="train")[TABLE["set"] == "test"].head(20)
    assert scores(pd.concat([TABLE, *[twins] * 5]), group=False) == scores(TABLE)
    with pytest.raises(InputError, match="share a subject"):
        scores(TABLE.assign(who=np.arange(len(TABLE)) // 6), group="who")

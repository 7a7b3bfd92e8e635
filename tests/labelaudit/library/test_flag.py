import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict

import labelaudit
from labelaudit.cli import main
from labelaudit.library.flag import AuditWarning
from pipelines.errors import InputError
from pipelines.examples import breast_cancer_table, posture_table

COLUMNS = "row subject label_column given_label suggested_label suspicion flagged fold"
CANCER = breast_cancer_table()
WRONG = CANCER.table["diagnosis"] != CANCER.truth["diagnosis"]


def flag_cancer(table=CANCER.table, **options):
    return labelaudit.flag(table, label="diagnosis", id="sample", **options)


def test_it_finds_planted_errors_among_thirty_features():
    lines = flag_cancer()
    assert average_precision_score(WRONG, lines["suspicion"]) > 0.9
    flagged = lines["flagged"] == 1
    assert flagged[WRONG].mean() > 0.85 and WRONG[flagged].mean() > 0.7
    assert (lines["suggested_label"] != lines["given_label"])[flagged].all()


def test_paper_says_that_its_kernel_has_collapsed_on_sixty_features():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 30))).add_prefix("noise")
    with pytest.warns(AuditWarning, match="collapsed"):
        flag_cancer(CANCER.table[:150].join(noise), method="paper")


def test_shuffled_labels_are_not_flagged():
    table = CANCER.table[:200].assign(diagnosis=np.random.default_rng(0).choice(["a", "b"], 200))
    with pytest.warns(AuditWarning, match="no better than chance"):
        assert flag_cancer(table)["flagged"].sum() == 0


def test_the_users_classifier_is_seeded_and_left_untrained():
    forest = RandomForestClassifier(10, min_samples_leaf=5)
    lines = flag_cancer(classifier=forest)
    pd.testing.assert_frame_equal(lines, flag_cancer(classifier=forest))
    assert average_precision_score(WRONG, lines["suspicion"]) > 0.8
    assert not hasattr(forest, "estimators_")


@pytest.fixture(scope="module")
def own():
    features = CANCER.table[list(CANCER.features)].rank(pct=True)
    return cross_val_predict(
        LogisticRegression(), features, CANCER.table["diagnosis"], method="predict_proba"
    )


def test_own_probabilities_replace_the_training(own):
    lines = flag_cancer(probabilities=own)
    assert average_precision_score(WRONG, lines["suspicion"]) > 0.85
    assert lines["fold"].isna().all()
    named = pd.DataFrame({"malignant": own[:, 1], "benign": own[:, 0]})
    pd.testing.assert_frame_equal(flag_cancer(probabilities={"diagnosis": named}), lines)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda own: own[:, ::-1], "columns in another order"),
        (lambda own: own[1:], "a line for each row"),
        (lambda own: np.r_[own[:-1], [[np.nan, 1]]], "those of row 569"),
        (lambda own: pd.DataFrame(own, columns=["p0", "p1"]), "named after each class"),
        (lambda own: {"other": own}, "no probabilities for 'diagnosis'"),
    ],
)
def test_faulty_probabilities_are_refused(own, spoil, message):
    with pytest.raises(InputError, match=message):
        flag_cancer(probabilities=spoil(own))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("method", ["tuned", "paper"])
def test_a_tiny_awkward_table_works(method):
    table = pd.DataFrame(
        {
            "nearly_empty": [1.5, 2.5] + [np.nan] * 11,
            "site": [*"aabbccddeeffg"],
            "label": [*"xyxyxyxyxyz", None, "x"],
        }
    )
    lines = labelaudit.flag(table, label="label", features=["nearly_empty", "site"], method=method)
    assert lines["suspicion"].drop(11).between(0, 1).all()
    assert lines.loc[11, ["given_label", "suggested_label", "suspicion", "fold"]].isna().all()


def test_the_command_writes_a_line_for_each_row_and_label_column(tmp_path, capsys):
    example = posture_table(subjects=150)
    example.table.to_csv(tmp_path / "posture.csv", index=False)
    options = [
        "--id",
        "subject",
        "--controls",
        "10",
        "--classifier",
        "logistic",
        "--out",
        f"{tmp_path}/out.csv",
    ]
    assert main(["flag", f"{tmp_path}/posture.csv", "--label", *example.labels, *options]) == 0
    lines = pd.read_csv(tmp_path / "out.csv")
    assert list(lines) == [*COLUMNS.split(), "control", "inclusion_probability"]
    assert lines["row"].tolist() == np.repeat(range(1, 151), 2).tolist()
    assert lines["given_label"].tolist() == example.table[list(example.labels)].to_numpy().ravel().tolist()
    assert lines.groupby("label_column")["control"].sum().tolist() == [10, 10]
    assert (lines.query("flagged == 1")[["control", "inclusion_probability"]] == [0, 1]).all(axis=None)
    assert set(lines["fold"]) == {1, 2, 3, 4, 5}
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("option", [["--seed", "-1"], ["--controls", "-1"], ["--group", "sex"]])
def test_bad_input_gives_one_line_and_no_file(tmp_path, capsys, option):
    posture_table(subjects=60).table.drop(columns=["subject", "hyperlordosis"]).to_csv(
        tmp_path / "t.csv", index=False
    )
    assert (
        main(["flag", f"{tmp_path}/t.csv", "--label", "hyperkyphosis", "--out", f"{tmp_path}/o.csv", *option])
        == 1
    )
    assert capsys.readouterr().err.count("\n") == 1
    assert not (tmp_path / "o.csv").exists()


def test_lines_keep_the_index_of_a_sorted_or_filtered_frame():
    frame = CANCER.table.sort_values("mean radius").iloc[100:400]
    lines = flag_cancer(frame, classifier="logistic")
    flagged = lines["flagged"] == 1
    assert flagged.any() and frame[flagged]["sample"].tolist() == lines["sample"][flagged].tolist()
    by_name = flag_cancer(frame.set_index("sample"), classifier="logistic")
    assert by_name.sort_values("sample").index.tolist() == sorted(frame["sample"])


@pytest.mark.parametrize("as_type", [str, int])
def test_own_probabilities_come_in_the_order_that_scikit_learn_gives(as_type):
    random = np.random.default_rng(0)
    truth = random.choice([2, 10, 30], 150)
    frame = pd.DataFrame(
        {"x": np.log(truth) + random.normal(0, 0.1, 150), "grade": list(map(as_type, truth))}
    )
    frame.loc[np.argmax(truth == 2), "grade"] = as_type(30)
    held_out = cross_val_predict(LogisticRegression(), frame[["x"]], frame["grade"], method="predict_proba")
    lines = labelaudit.flag(frame, label="grade", probabilities=held_out, notify=print)
    assert lines.loc[lines["suspicion"].idxmax(), ["given_label", "suggested_label"]].tolist() == ["30", "2"]


def test_a_budget_keeps_the_most_suspicious_rows_and_controls_are_drawn_once_for_all_labels():
    example = posture_table(subjects=200)
    lines = labelaudit.flag(
        example.table, label=example.labels, id="subject", method="paper", budget=9, controls=30
    )
    rows = lines.groupby("row")[["flagged", "control"]].max()
    assert rows.sum().tolist() == [9, 30] and rows.sum(axis=1).max() == 1


def test_it_leaves_the_callers_warnings_alone():
    table = posture_table(subjects=120).table
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        before = list(warnings.filters)
        for _ in range(3):
            labelaudit.flag(table, label="hyperkyphosis", notify=print)
        assert (warnings.filters, caught) == (before, [])


def test_the_users_classifier_can_still_warn():
    with pytest.warns(ConvergenceWarning):
        flag_cancer(classifier=LogisticRegression(max_iter=1))


def test_a_users_own_pipelines_module_gets_an_explanation(tmp_path):
    (tmp_path / "pipelines.py").touch()
    tried = subprocess.run(
        [sys.executable, "-c", "import labelaudit"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "pipelines.py hides the package 'pipelines'" in tried.stderr


def test_the_gaussian_process_is_exported():
    fitted = labelaudit.GaussianProcessClassifier().fit([[0], [0.1], [3], [3.1]], list("aabb"))
    assert fitted.predict([[0], [3]]).tolist() == ["a", "b"]

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import matthews_corrcoef

import labelaudit
from labelaudit.cli import main
from labelaudit.cli.output import write_csv
from pipelines.examples import posture_table

EXAMPLE = posture_table(subjects=150)
LABEL = "hyperkyphosis"
OPTIONS = {"label": LABEL, "features": EXAMPLE.features, "method": "paper"}
TRUE_TABLE = EXAMPLE.table.assign(**{LABEL: EXAMPLE.truth[LABEL]})


@pytest.fixture(scope="module")
def flags():
    return labelaudit.flag(EXAMPLE.table, controls=40, **OPTIONS)


def test_the_command_scores_the_predictions_behind_the_flags_and_estimates_a_full_review(flags, tmp_path):
    reviewed = (flags["flagged"] | flags["control"]) == 1
    corrected = EXAMPLE.table.mask(reviewed, TRUE_TABLE, axis=0)
    files = {
        "table": EXAMPLE.table,
        "corrected": corrected,
        "flags": flags.sort_values("suspicion").rename(columns=str.upper),
    }
    for name, frame in files.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    arguments = [f"--{name}={tmp_path / name}.csv" for name in ("corrected", "flags", "out")]
    arguments += ["--label", LABEL, "--method", "paper", "--features", *EXAMPLE.features]

    assert main(["evaluate", str(tmp_path / "table.csv"), *arguments]) == 0

    scores = pd.read_csv(tmp_path / "out.csv")
    assert list(scores)[:7] == ["label_column", "training", "test_labels", "fold", "prauc", "f1", "mcc"]
    assert list(scores).index("sensitivity") == list(scores).index("positive") + 1
    assert scores["test_labels"].value_counts().to_dict() == {
        "given": 10,
        "corrected": 10,
        "random": 10,
        "estimated": 2,
    }
    plain = scores.query("training == 'plain'").set_index(["test_labels", "fold"])
    predicted, fold = (flags["given_label"] == "yes") ^ (flags["suspicion"] > 0.5), flags["fold"] == 2
    for name, table in (("given", EXAMPLE.table), ("corrected", corrected)):
        assert plain["mcc"][name, "2"] == pytest.approx(
            matthews_corrcoef(table[LABEL][fold] == "yes", predicted[fold])
        )
    full = matthews_corrcoef(TRUE_TABLE[LABEL] == "yes", predicted)
    assert plain["mcc_low"]["estimated", "all"] < full < plain["mcc_high"]["estimated", "all"]


def test_corrected_labels_may_have_a_class_that_the_table_lacks(flags):
    corrected = EXAMPLE.table.assign(**{LABEL: EXAMPLE.table[LABEL].mask(flags["flagged"] == 1, "unclear")})
    with pytest.raises(labelaudit.InputError, match="not a class"):
        labelaudit.evaluate(EXAMPLE.table, corrected=corrected, flags=flags, **OPTIONS)
    scores = labelaudit.evaluate(
        EXAMPLE.table, corrected=corrected, flags=flags, extra_classes="unclear", **OPTIONS
    )
    accuracy = scores.query("training == 'plain'").groupby("test_labels")["accuracy"].mean()
    # The model disputed the flags anyway, and cannot predict the new class.
    assert accuracy[["corrected", "estimated"]].tolist() == pytest.approx([accuracy["given"]] * 2)


def test_flags_without_controls_give_no_estimate_and_say_so(flags):
    bare = flags.drop(columns=["control", "inclusion_probability"])
    with pytest.warns(UserWarning, match="no controls"):
        scores = labelaudit.evaluate(EXAMPLE.table, corrected=TRUE_TABLE, flags=bare, **OPTIONS)
    assert set(scores["test_labels"]) == {"given", "corrected", "random"}


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda flags: flags.query("flagged == 1"), "one line for each of the 150 rows"),
        (lambda flags: flags.assign(label_column="other"), "one line for each"),
        (lambda flags: flags.assign(given_label="yes"), "given_label differs"),
        (lambda flags: flags.assign(flagged=2), "flagged must be 0 or 1"),
        (lambda flags: flags.assign(inclusion_probability=np.nan), "inclusion_probability must be"),
        (lambda flags: flags.drop(columns="flagged"), "flagged"),
    ],
)
def test_flags_that_do_not_belong_to_the_table_are_refused(flags, spoil, words):
    with pytest.raises(labelaudit.InputError, match=f"The flags: .*{words}"):
        labelaudit.evaluate(EXAMPLE.table, corrected=TRUE_TABLE, flags=spoil(flags), **OPTIONS)


def test_flags_need_corrected_labels_and_the_result_may_not_overwrite_them(flags, tmp_path, capsys):
    with pytest.raises(labelaudit.InputError, match="option `corrected`"):
        labelaudit.evaluate(EXAMPLE.table, flags=flags, **OPTIONS)
    same = str(tmp_path / "corrected.csv")
    TRUE_TABLE.to_csv(same)
    assert main(["evaluate", "table.csv", "--label", LABEL, "--corrected", same, "--out", same]) == 1
    assert "would overwrite" in capsys.readouterr().err


def test_several_label_columns_with_empty_labels_and_classes_that_look_like_formulas(tmp_path):
    table = EXAMPLE.table[list(EXAMPLE.features)].assign(
        **{"+sign": EXAMPLE.table[LABEL].map({"yes": "+ve", "no": "-ve"})},
        grade=(EXAMPLE.table["FL%"].rank() // 51).mask(lambda grades: grades.index < 9),
    )
    options = {"label": ["+sign", "grade"], "keep": "FL%", "method": "paper", "notify": print}
    write_csv(labelaudit.flag(table, controls=30, **options), tmp_path / "flags.csv")
    scores = labelaudit.evaluate(table, corrected=table, flags=tmp_path / "flags.csv", **options)
    estimated = scores.query("test_labels == 'estimated'")
    assert estimated["label_column"].tolist() == ["+sign", "+sign", "grade", "grade"]
    assert estimated.drop(columns="positive").notna().all(axis=None)
    assert (estimated["wrong_left"] == 0).all()


def test_scores_name_the_finding_as_positive_and_hold_each_subject_out_whole():
    random = np.random.default_rng(0)
    people = pd.DataFrame(random.normal(size=(40, 6)), columns=list("abcdef")).rename_axis("patient")
    people["label"] = random.permutation(["abnormal"] * 12 + ["normal"] * 28)
    visits = people.loc[people.index.repeat(4)].reset_index()
    visits[list("abcdef")] += random.normal(0, 0.01, (160, 6))
    grouped, loose = (
        labelaudit.evaluate(visits, label="label", method="paper", notify=print, **options)
        for options in ({}, {"group": False, "positive": "normal"})
    )
    assert set(grouped["positive"]) == {"abnormal"} and set(loose["positive"]) == {"normal"}
    assert grouped["mcc"].mean() < 0.4 < 0.6 < loose["mcc"].mean()

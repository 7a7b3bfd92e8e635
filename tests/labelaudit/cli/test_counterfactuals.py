import pandas as pd
import pytest

import labelaudit
from labelaudit.cli import main
from labelaudit.library.tables import TableWarning
from pipelines.errors import InputError
from tests.support.recordings import window_table


@pytest.fixture
def table(example):
    return example.table[["subject", *example.features, "hyperlordosis"]]


@pytest.fixture
def command(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table.to_csv("table.csv", index=False)
    common = ["table.csv", "--label", "hyperlordosis", "--id", "subject", "--out", "out.csv"]
    return lambda name, options: main([name, *common, *options.split()])


def test_the_first_rows_predicted_otherwise_get_ten_counterfactuals(command, table):
    assert command("counterfactuals", "--desired no --fixed age sex --limit 4 --down FL% --range KI%=7:") == 0
    lines = pd.read_csv("out.csv")
    assert list(lines) == [
        "row",
        "subject",
        "counterfactual",
        "sex",
        "age",
        "KI%",
        "FC%",
        "FL%",
        "probability",
        "desired_class",
        "probability_no",
        "probability_yes",
    ]
    suggested = labelaudit.flag(table, label="hyperlordosis", id="subject")["suggested_label"]
    assert (suggested[lines["row"] - 1] == "yes").mean() >= 0.75
    assert lines["counterfactual"].tolist() == list(range(1, 11)) * 4
    subjects = table.iloc[lines["row"] - 1].reset_index(drop=True)
    assert lines[["subject", "sex", "age"]].equals(subjects[["subject", "sex", "age"]])
    assert (lines["probability"] > 0.5).all() and (lines["FL%"] <= subjects["FL%"]).all()
    assert ((lines["KI%"] >= 7) | (lines["KI%"] == subjects["KI%"])).all()


def test_predict_confirms_the_counterfactuals_of_new_rows(command, table):
    pd.concat([table[:9]] * 2).drop(columns="hyperlordosis").to_csv("new.csv", index=False)
    assert command("counterfactuals", "--desired no --new new.csv --probability 0.7") == 0
    lines = pd.read_csv("out.csv")
    lines.to_csv("new.csv", index=False)
    assert command("predict", "--new new.csv") == 0
    scores = pd.read_csv("out.csv")
    assert len(scores) >= 20 and scores["subject"].equals(lines["subject"])
    assert scores["probability_no"].tolist() == pytest.approx(lines["probability"].tolist(), abs=1e-4)
    assert scores["probability_no"].min() >= 0.7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--desired healthy", "no class 'healthy'"),
        ("--desired no --fixed ages", "Did you mean 'age'"),
        ("--desired no --limit 0", "limit"),
        ("--desired no --up age --down age", "both"),
    ],
)
def test_bad_input_gives_one_line_and_no_file(command, options, message, capsys, tmp_path):
    assert command("counterfactuals", options) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "out.csv").exists()


def test_too_few_counterfactuals_give_a_warning_and_clashing_names_give_way(table):
    frame = table.drop(columns="subject").rename(columns={"age": "probability"})
    fixed = ["probability", "KI%", "FC%", "FL%"]
    with pytest.warns(TableWarning, match="exist|fewer than 10"):
        lines = labelaudit.counterfactuals(frame, label="hyperlordosis", desired="no", fixed=fixed, limit=2)
    assert list(lines)[:8] == [
        "row",
        "counterfactual",
        "sex",
        "probability_",
        "KI%",
        "FC%",
        "FL%",
        "probability",
    ]


def test_predict_scores_each_label_column_and_marks_doubtful_rows(example):
    new = pd.DataFrame({"FL%": [30, 4], "FC%": [5, None], "KI%": 10, "age": 40, "sex": "male"})
    scores = labelaudit.predict(example.table, new, label=example.labels, features=example.features)
    assert scores["row"].tolist() == [1, 1, 2, 2]
    assert scores["predicted_label"].iloc[[0, 1, 3]].tolist() == ["no", "yes", "no"]
    assert scores["outside_range"].iloc[0].endswith("FL%") and scores["missing"].tolist() == [0, 0, 1, 1]


def test_age_and_sex_stay_unless_they_are_set_free(table):
    def changed(**options):
        lines = labelaudit.counterfactuals(table, label="hyperlordosis", id="subject", limit=8, **options)
        return {name for name in ("age", "sex") if (lines[name] != table[name].loc[lines.index]).any()}

    assert changed() == set()
    assert changed(directions={"age": "down"}) <= {"age"}
    assert changed(fixed=[])


def test_placeholders_are_named_and_never_asked_for(table):
    frame = table.assign(**{"FL%": (table["FL%"] + 20).mask(table.index % 15 == 0, 0)})
    with pytest.warns(TableWarning, match="not measured.*0 in FL%"):
        lines = labelaudit.counterfactuals(frame, label="hyperlordosis", id="subject", limit=8)
    before = frame["FL%"][lines.index]
    assert (lines["FL%"] != before).any()
    assert ((lines["FL%"] >= 20) | (before == 0)).all() and (lines["FL%"][before == 0] == 0).all()


def test_sensor_windows_are_encoded_to_predict_and_have_no_counterfactuals(tmp_path, capsys):
    windows, remarks = window_table(), []
    options = {"label": "activity", "classifier": "logistic", "notify": remarks.append}
    scores = labelaudit.predict(windows, windows[:6], **options)
    assert scores["predicted_label"].tolist() == windows["activity"][:6].tolist()
    assert any("sensor windows, encoded by" in remark for remark in remarks)
    plain = labelaudit.predict(windows, windows[:6], sensor=False, **options)
    assert not plain["probability"].equals(scores["probability"])

    with pytest.raises(InputError, match="sensor windows, which have no counterfactuals"):
        labelaudit.counterfactuals(windows, **options)
    windows.to_csv(source := tmp_path / "windows.csv", index=False)
    command = ["counterfactuals", str(source), "--label", "activity", "--out", str(tmp_path / "out.csv")]
    assert main(command) == 1 and "--sensor" in capsys.readouterr().err
    assert main([*command, "--no-sensor", "--limit", "1", "--classifier", "logistic"]) == 0

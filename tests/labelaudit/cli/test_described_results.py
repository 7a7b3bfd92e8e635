"""With a data dictionary, messages have its words, and what the commands write can be read back."""

import numpy as np
import pandas as pd
import pytest

import labelaudit
from labelaudit.cli import main
from tests.support.registry import DICTIONARY, STAGES, registry

COMMON = ["table.csv", "--dictionary", "fields.csv", "--label", "stage", "--ignore", "varices"]
QUICK = {"dictionary": "fields.csv", "label": "stage", "ignore": "varices", "classifier": "logistic"}


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = registry()[0]
    frame = frame.assign(albumin=(frame["albumin"] + 20).mask(frame.index % 15 == 14, 0))
    frame.to_csv("table.csv", index=False)
    (tmp_path / "fields.csv").write_bytes(DICTIONARY)
    return frame


def test_counterfactuals_take_codes_and_display_names_and_can_be_scored_again(table, capsys):
    goal = ["--desired", "1", "--down", "Bilirubin", "--fixed", "Sex", "--limit", "2"]
    model = ["--classifier", "logistic", "--new"]
    assert main(["counterfactuals", *COMMON, *goal, *model, "table.csv", "--out", "changes.csv"]) == 0
    assert "0 in Albumin" in capsys.readouterr().err
    changes = pd.read_csv("changes.csv")
    assert set(changes["desired_class"]) == {STAGES[1]} and set(changes["sex"]) <= {"Male", "Female"}
    assert (changes["bili"] <= table["bili"][changes["row"] - 1].to_numpy()).all()

    assert main(["predict", *COMMON, *model, "changes.csv", "--out", "scores.csv"]) == 0
    scores = pd.read_csv("scores.csv")
    assert not scores["missing"].any()
    np.testing.assert_allclose(scores[f"probability_{STAGES[1]}"], changes["probability"], atol=1e-4)


def test_new_rows_may_have_display_names(table):
    new = table[:4].rename(columns={"bili": "Bilirubin (mg/dl)", "sex": "Sex"})
    named, coded = (labelaudit.predict("table.csv", rows, notify=print, **QUICK) for rows in (new, table[:4]))
    assert named.equals(coded)


def test_a_study_is_told_with_display_names_and_stored_with_column_names(table, tmp_path, capsys):
    assert main(["explain", *COMMON, "--classifier", "knn", "--explained-rows", "6", "--out", "study"]) == 0
    said = capsys.readouterr().out
    assert "Bilirubin" in said and "labelaudit's own code" in said and "TreeSHAP" not in said
    assert "Bilirubin" in (tmp_path / "study/importance-knn.svg").read_text()
    assert "bili" in set(pd.read_csv("study/importance.csv")["feature"])

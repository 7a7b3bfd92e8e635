import numpy as np
import pandas as pd
import pytest

from pipelines.examples import posture_table
from pipelines.roles.preview import describe
from pipelines.roles.proposal import likely_positive
from pipelines.tables.reader import read_table


def proposed(frame):
    return {column["name"]: column for column in describe(read_table(frame))["columns"]}


def test_nothing_that_tells_the_label_is_shown_by_default():
    random = np.random.default_rng(0)
    ill = random.random(200) < 0.4
    columns = proposed(
        pd.DataFrame(
            {
                "RowID": [f"{'ill' if one else 'well'}-{n}" for n, one in enumerate(ill)],
                "patient": np.arange(200) // 4,
                "rater": random.choice(["A", "B"], 200),
                "weight": random.normal(70, 9, 200) + 5 * ill,
                "smoker": random.choice(["yes", "no"], 200),
                "ward": np.where(ill, 7, 3),
                "model probability": random.random(200),
                "letter": [f"Case {n} was seen on the ward" for n in range(200)],
                "diagnosis": np.where(ill, "ill", "well"),
                "gold": np.where(ill ^ (random.random(200) < 0.3), "ill", "well"),
            }
        )
    )
    assert [name for name, column in columns.items() if column["shown"]] == ["weight", "smoker"]
    assert [column["role"] for column in columns.values()] == [
        *("id", "group", "rater", "number", "category", "number", "number", "ignored", "label", "ignored")
    ]


def test_groupings_of_the_label_and_gaps_that_follow_it_are_hidden():
    random = np.random.default_rng(0)
    grade = random.integers(0, 5, 200)
    frame = pd.DataFrame(
        {
            "treated": np.where(grade > 2, "yes", "no"),
            "size": np.where(grade > 0, random.random(200), np.nan),
            "pain": np.where(random.random(200) < 0.2 * grade, "yes", "no"),
            "weight": np.where(random.random(200) < 0.1, np.nan, random.random(200)),
            "label": grade,
        }
    )
    assert [name for name, column in proposed(frame).items() if column["shown"]] == ["pain", "weight"]


def test_a_traced_export_proposes_the_labels_that_were_audited():
    table = posture_table(subjects=150).table.assign(outcome=["in", "out"] * 75)
    columns = proposed(table.assign(**{"hyperkyphosis (given)": table["hyperkyphosis"]}))
    assert [name for name in columns if columns[name]["role"] == "label"] == ["hyperkyphosis"]


def test_both_posture_labels_are_proposed():
    columns = proposed(posture_table(subjects=150).table)
    assert [name for name in columns if columns[name]["role"] == "label"] == [
        "hyperkyphosis",
        "hyperlordosis",
    ]
    assert columns["KI%"]["shown"]


@pytest.mark.parametrize(
    ("classes", "positive"), [(("Abnormal", "Normal"), "Abnormal"), (("ja", "nein"), "ja"), (("0", "1"), "1")]
)
def test_the_finding_is_the_positive_class(classes, positive):
    assert likely_positive(classes) == positive

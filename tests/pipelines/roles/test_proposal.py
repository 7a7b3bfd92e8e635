import numpy as np
import pandas as pd

from pipelines.examples import posture_table
from pipelines.inputs.kind import PlainColumns
from pipelines.roles.proposal import propose_for_experts
from pipelines.roles.record import RoleOptions
from pipelines.tables.reader import read_table


def proposed(frame, **said):
    return propose_for_experts(read_table(frame), RoleOptions(**said), PlainColumns()).roles


def test_nothing_that_tells_the_label_is_shown_by_default():
    random = np.random.default_rng(0)
    ill = random.random(200) < 0.4
    roles = proposed(
        pd.DataFrame(
            {
                "RowID": [f"{'ill' if one else 'well'}-{n}" for n, one in enumerate(ill)],
                "patient": np.arange(200) // 4,
                "rater": random.choice(["A", "B"], 200),
                "weight": random.normal(70, 9, 200) + 5 * ill,
                "smoker": random.choice(["yes", "no"], 200),
                "ward": np.where(ill, 7, 3),
                "model probability": random.random(200) + 0.4 * ill,
                "letter": [f"Case {n} was seen on the ward" for n in range(200)],
                "diagnosis": np.where(ill, "ill", "well"),
                "gold": np.where(ill ^ (random.random(200) < 0.3), "ill", "well"),
            }
        )
    )
    assert roles.shown == ("weight", "smoker")
    assert (roles.id, roles.group, roles.rater, roles.labels) == (
        ("RowID",),
        "patient",
        "rater",
        ("diagnosis",),
    )
    assert roles.features == ("weight", "smoker", "model probability")


def test_what_the_user_says_comes_before_the_proposal():
    frame = pd.DataFrame(
        {"patient": np.arange(60) // 3, "rater": ["A", "B"] * 30, "size": np.arange(60) % 7 / 2}
    )
    frame["label"] = ["no", "no", "yes"] * 20
    assert proposed(frame, group=False).group is None
    roles = proposed(frame, categorical=["rater"], positive="NO")
    assert (roles.rater, roles.features, roles.positive) == (None, ("rater", "size"), {"label": "no"})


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
    assert proposed(frame).shown == ("pain", "weight")


def test_a_traced_export_proposes_the_labels_that_were_audited():
    table = posture_table(subjects=150).table.assign(outcome=["in", "out"] * 75)
    roles = proposed(table.assign(**{"hyperkyphosis (given)": table["hyperkyphosis"]}))
    assert list(roles.labels) == ["hyperkyphosis"]


def test_both_posture_labels_are_proposed():
    roles = proposed(posture_table(subjects=150).table)
    assert list(roles.labels) == [
        "hyperkyphosis",
        "hyperlordosis",
    ]
    assert "KI%" in roles.shown

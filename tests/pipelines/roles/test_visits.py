"""The order of a subject's visits, and what they tell of each other's labels. The tables are synthetic."""

import numpy as np
import pandas as pd
import pytest

from pipelines.roles.leak_record import VISITS
from pipelines.roles.leaks import screen_columns
from pipelines.roles.record import Roles
from pipelines.roles.visit_leaks import screen_course, screen_visits
from pipelines.roles.visit_order import MOST_SHOWN, order_visits
from pipelines.tables.reader import read_table
from tests.support.visits import visits

ROLES = Roles(("grade",), ("weight", "pulse"), group="patient")


@pytest.mark.parametrize(
    ("column", "written"),
    [
        ("visit", ["1", "2", "10", "11"]),
        ("redcap_event_name", ["visit_1_arm_2", "visit_2_arm_2", "visit_10_arm_2", "visit_11_arm_2"]),
        ("Event Name", ["Screening", "Baseline", "6 weeks", "3 months"]),
        ("Zeitpunkt", ["Tag -7", "Tag 0", "Woche 2", "Monat 1"]),
        ("seen", ["30.12.2020", "02.01.2021", "01.02.2021", "15.02.2021"]),
        ("days since surgery", ["0", "7.5", "12", "100"]),
    ],
)
def test_shuffled_visits_are_put_in_order(column, written):
    frame = pd.DataFrame({"patient": list("aaaabbbb"), column: written * 2}).sample(frac=1, random_state=1)
    order = order_visits(read_table(frame), ROLES)
    assert order.by == [column] and list(order.earlier) == list(frame.index % 4)


def test_names_that_tell_no_order_leave_that_of_the_table():
    names = ["admission", "ward", "ward", "discharge"]
    frame = pd.DataFrame({"patient": "a", "visit": names, "repeat_instance": [1, 1, 2, 1]})
    order = order_visits(read_table(frame), ROLES)
    assert (order.by, list(order.rows)) == ([], [0, 1, 2, 3])


def test_only_the_nearest_visits_of_the_same_subject_are_shown():
    patients = np.random.default_rng(0).choice(["a", "b", "c", ""], 80, p=[0.6, 0.2, 0.1, 0.1])
    order = order_visits(read_table(pd.DataFrame({"patient": patients, "x": 1.5})), ROLES)
    for row, patient in enumerate(patients):
        near = order.around(row)
        assert row in near and set(patients[near]) == {patient} and (np.diff(order.earlier[near]) == 1).all()
        assert len(near) == (min(MOST_SHOWN, (patients == patient).sum()) if patient else 1)


def test_a_column_that_states_another_visits_label_is_found():
    frame = visits(patients=150)
    grades = frame.groupby("patient")["grade"]
    frame["before"] = grades.shift().map({"mild": 1, "severe": 2})
    frame["letter"] = ("Seen again today. Last time it was " + grades.shift() + ", we hear.")[::2]
    frame["outcome"] = grades.transform("last").where((frame["visit"] == 1) & (grades.transform("size") > 2))
    table, names = (
        read_table(frame.sample(frac=1, random_state=0)),
        ["weight", "pulse", "before", "letter", "outcome"],
    )
    order = order_visits(table, ROLES)
    assert not screen_columns(table, names, ROLES)
    found = {leak.column: leak.reason.split(",")[0] for leak in screen_visits(table, order, names, ROLES)}
    assert set(found) == {"before", "letter", "outcome"} and found["before"] == "at the next visit"
    assert screen_course(table, order, ROLES) is None


def test_a_label_that_ends_the_visits_is_found():
    frame = visits(patients=60)
    is_last = frame["visit"] == frame.groupby("patient")["visit"].transform("max")
    table = read_table(frame.assign(grade=np.where(is_last & (frame["pulse"] > 75), "dead", "alive")))
    leak = screen_course(table, order_visits(table, ROLES), ROLES)
    assert leak.column == VISITS and "last visit" in leak.reason

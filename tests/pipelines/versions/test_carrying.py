import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pipelines.errors import InputError
from pipelines.inputs.kind import PlainColumns
from pipelines.roles.proposal import propose_for_experts
from pipelines.roles.record import RoleOptions
from pipelines.roles.trace_names import trace_names
from pipelines.tables.reader import read_table
from pipelines.tables.values import read_label
from pipelines.versions.carrying import carry
from pipelines.versions.cells import row_digests
from pipelines.versions.differences import compare
from pipelines.versions.matching import match_rows
from pipelines.versions.record import GONE, Decided, Fate
from pipelines.versions.seen import fingerprints
from pipelines.versions.traces import read_trace, write_fingerprints
from tests.support.registry import dictionary_of

TYPED = (
    "id,dose,ratio,smoker,seen on,note,y\n"
    "007,3.0,0.30000000000000004,True,2024-01-05,café  au lait,a\n"
    "008,NA,123456.5,False,2024-11-25,NA,b\n"
    "010,-0.0,0.000012345678912345678,True,2023-02-01, x ,a\n"
)
RESAVED = {
    "german": "id;dose;ratio;smoker;seen on;note;y\n7;3;0,3;WAHR;05.01.2024;café au lait;a\n"
    "8;;123456,50;FALSCH;25.11.2024;;b\n10;0;1,2345678912E-05;WAHR;01.02.2023;x;a\n",
    "american": "ID,Dose,ratio,smoker,seen on,note,y\n7.0,3,0.3,TRUE,1/5/24,cafe\u0301 au lait,a\n"
    '8.0,#N/A,"123,456.5",FALSE,11/25/24,,b\n10.0,0,1.23456789E-05,TRUE,2/1/23,x,a\n',
    "british": "id,dose,ratio,smoker,seen on,note,y\n7,3,0.3,1,05/01/2024 00:00,café au lait,a\n"
    "8,,123456.5,0,25/11/2024 00:00,,b\n10,0,0.0000123456789,1,01/02/2023 00:00,x,a\n",
}


def table_of(text):
    return read_table(text.encode())


def carried(table, *decisions, labels=("y",)):
    return carry(table, [read_label(table, name) for name in labels], decisions)


def decision(table, row, given, label, columns=("x",), column="y", **rest):
    seen = fingerprints(table, columns, [row])[row]
    return Decided(row, column, given, label, "decided", seen, run=1, **rest)


@pytest.mark.parametrize("resaved", [*RESAVED, "workbook"])
def test_a_file_that_was_only_saved_again_has_not_changed(resaved):
    old = table_of(TYPED)
    if resaved == "workbook":
        pd.read_csv(io.StringIO(TYPED), parse_dates=["seen on"]).to_excel(
            content := io.BytesIO(), index=False, engine="xlsxwriter"
        )
    new = read_table(content.getvalue() if resaved == "workbook" else RESAVED[resaved].encode())
    assert row_digests(new, new.names, np.arange(3)) == row_digests(old, old.names, np.arange(3))
    rows = compare(old, ["id"], new, new.names[:1], carried(new))[0].rows
    assert (rows.new, rows.changed, rows.gone, rows.same) == (0, 0, 0, 3)


def test_the_digests_in_traced_files_stay_the_same():
    table = table_of(TYPED)
    assert row_digests(table, table.names, np.arange(1)) == ["d9fc2a7a085d6fb4"]


@pytest.mark.parametrize(
    "edit",
    [("3.0", "3.01"), ("123456.5", "123456.51"), ("NA,1", "0,1"), ("01-05", "05-01"), ("café", "Café")],
)
def test_a_small_edit_is_noticed(edit):
    old, new = table_of(TYPED), table_of(TYPED.replace(*edit))
    assert row_digests(new, new.names, np.arange(3)) != row_digests(old, old.names, np.arange(3))
    assert compare(old, ["id"], new, ["id"], carried(new))[0].rows.changed == 1


@pytest.mark.parametrize("seed", range(3))
def test_differences_are_those_that_were_made(seed):
    random = np.random.default_rng(seed)
    whole = pd.DataFrame({"record": np.arange(60) // 3, "visit": np.resize(["a", "b", "c"], 60)})
    whole = whole.assign(x=random.normal(size=60), y=random.choice(["a", "b"], 60))
    state = random.choice(["new", "changed", "gone", "same"], 60)
    after = whole.assign(x=whole["x"] + (state == "changed"))[state != "gone"].sample(
        frac=1, random_state=seed
    )
    old, new = read_table(whole[state != "new"]), table_of(after.to_csv(index=False))
    lines = compare(old, ["record", "visit"], new, ["record", "visit"], carried(new))[1]
    ids = whole["record"].astype(str) + " / " + whole["visit"]
    assert dict(zip(lines["id"], lines["state"], strict=True)) == dict(
        zip(ids[state != "same"], state[state != "same"], strict=True)
    )


def test_ids_that_only_look_alike_are_kept_apart():
    old = table_of("id,x\n07,1\n007,2\n12345678901234567891,3\nA,4\n")
    new = table_of("key,x\n7,1\n12345678901234567892,3\nA,4\n")
    assert list(match_rows(old, ["id"], new, ["key"]).rows) == [GONE, GONE, GONE, 2]
    assert match_rows(old, [], new, ["key"]) is None


def test_each_decision_gets_its_reason():
    old = table_of("x,z,y\n" + "".join(f"{n},1,a\n" for n in range(8)) + "8,1,b\n")
    new = table_of("x,y\n0,A\n1,a\n2,b\n3,c\n4.5,a\n5,a\n6,a\n7,a\n8,b\n")
    decisions = [
        decision(old, 0, "a", "a"),
        *(decision(old, row, "a", "b") for row in range(1, 5)),
        decision(old, 5, "a", "b", ("x", "z")),
        decision(old, 6, "a", "renamed"),
        decision(old, 7, "a", "other", is_new_class=True),
        replace(decision(old, 8, "b", "b"), outcome="unresolved"),
    ]
    found = carried(new, *decisions)
    assert [fate for _, fate in found.fates] == [
        *(Fate.CONFIRMED, Fate.CORRECTED, Fate.IN_FILE, Fate.LABEL, Fate.CELLS),
        *(Fate.COLUMN, Fate.CLASS, Fate.CORRECTED, Fate.UNRESOLVED),
    ]
    (label,) = found.labels
    assert [label.classes[code] for code in label.codes] == [*"abbcaaa", "other", "b"]
    assert list(np.flatnonzero(found.settled)) == [0, 1, 2, 7, 8] and found.counts.missing_columns == ["z"]


def test_a_grade_that_only_the_dictionary_has_is_carried_under_its_name():
    grades = dictionary_of(["x", "text", "X"], ["y", "radio", "Grade", "1, Low | 2, Middle | 3, High"])
    table = read_table(b"x,y\n1,1\n2,3\n3,1\n4,3\n", dictionary=grades)
    (label,) = carried(table, *(decision(table, row, "1", "2", is_new_class=True) for row in (0, 2))).labels
    assert [label.classes[code] for code in label.codes] == ["Middle", "High", "Middle", "High"]
    assert [label.classes[code] for code in label.listing] == ["Low", "Middle", "High"]


def test_the_latest_decision_on_the_row_as_it_is_counts():
    table, edited = table_of("x,y\n1,a\n2,b\n3,c\n"), table_of("x,y\n9,a\n2,b\n3,c\n")
    found = carried(
        table, *(decision(seen, 0, "a", label) for seen, label in [(table, "c"), (table, "b"), (edited, "a")])
    )
    assert [one.label for one in found.carried] == ["b"] and found.counts.not_carried == 0


def test_other_visits_may_be_added_but_not_changed():
    old = table_of("who,x,y\n" + "".join(f"{who},{who}1,a\n{who},{who}2,b\n" for who in "pqr"))
    seen = fingerprints(old, ["x"], [0, 2, 4], subject="who", visits={0: [1], 2: [3], 4: [5]})
    new = table_of("who,x,y\np,p1,a\np,p3,b\nq,q1,a\nq,q9,b\nr,r1,a\ns,r2,b\np,p2,a\n")
    found = carried(new, *(Decided(row, "y", "a", "a", "decided", each) for row, each in seen.items()))
    assert [fate for _, fate in found.fates] == [Fate.CONFIRMED, Fate.VISITS, Fate.VISITS]


def test_a_row_is_settled_once_all_its_labels_are():
    table = table_of("x,y,w\n1,a,u\n2,b,v\n3,a,\n")
    decisions = [decision(table, row, given, "b") for row, given in enumerate("aba")]
    found = carried(table, *decisions, decision(table, 1, "v", "v", column="w"), labels=("y", "w"))
    assert list(found.settled) == [False, True, True] and list(found.labels[0].codes) == [1, 1, 1]


def test_a_fingerprint_of_many_columns_is_short_and_outlives_an_inserted_column():
    frame = pd.DataFrame(np.arange(900).reshape(3, 300)).add_prefix("c").assign(y=["b", "b", "a"])
    table = read_table(frame)
    (text,) = write_fingerprints(table, [decision(table, 0, "a", "b", table.names[:300])], ())
    trace = {"y (given)": "a", "y (source)": "changed by tiebreak", "y (fingerprint)": [text, text, "{"]}
    frame.insert(120, "remark", "new")
    traced = table_of(frame.assign(**trace).to_csv(index=False))
    assert len(text) < 120
    assert [fate for _, fate in carried(traced, *read_trace(traced, "y")).fates] == [
        Fate.IN_FILE,
        Fate.CELLS,
    ]


def test_a_trace_without_fingerprints_still_shows_an_edited_label():
    traced = table_of(
        "x,y,y (given),y (source),y (votes)\n"
        "1,b,a, changed by both experts,e: b; f: b\n"
        "2,a,a,changed by tiebreak,e: a; f: b; g (tiebreaker): b\n"
        "3,c,a,changed by both experts,e: b; f: b\n"
        "4,b,a,confirmed by both experts,e: a; f: a\n"
        '5,a,a,"round 1: given, unanswered | round 2: given, unresolved",\n'
        '6,a,a,"given, unanswered",\n7,a,a,"given, not reviewed",\n8,a,,,\n'
    )
    found = carried(traced, *read_trace(traced, "y"))
    assert list(np.flatnonzero(found.settled)) == [0, 4]
    assert (found.counts.count(Fate.LABEL), found.counts.unchecked) == (3, 2)


def test_a_trace_is_neither_asked_about_nor_used():
    label = np.resize(["a", "b"], 80)
    votes = np.where(np.arange(80) < 40, np.char.add("both said ", label), "")
    table = read_table(pd.DataFrame({"x": np.arange(80) % 7 / 3, "y": label, "y (votes)": votes}))
    proposal = propose_for_experts(table, RoleOptions(["y"]), PlainColumns())
    assert (proposal.roles.features, proposal.roles.shown, proposal.doubts) == (("x",), ("x",), ())
    with pytest.raises(InputError, match="earlier audit"):
        replace(proposal.roles, shown=("y (votes)",)).check()


def traced_frame(id_names=("id",)):
    """The first two rows look alike and are both decided."""
    frame = pd.DataFrame({"id": [f"{n:03}" for n in range(80)], "heart rate": np.arange(80) // 2 % 7 / 3})
    table = read_table(frame := frame.assign(y=np.resize([*"bbaba"], 80)))
    decided = [decision(table, row, "a", "b", ["heart rate"]) for row in (0, 1)]
    trace = {"given": "a", "source": "changed by tiebreak", "sent as": "flag", "votes": "e: b"}
    for key, cells in (trace | {"fingerprint": list(write_fingerprints(table, decided, id_names))}).items():
        frame[f"y ({key})"] = pd.Series(cells, [0, 1])
    return frame


@pytest.mark.parametrize("id_names", [("id",), ()])
def test_a_row_that_began_as_a_copy_of_a_decided_one_is_not_decided(id_names):
    frame = traced_frame(id_names)
    edited, alike = frame[:1].assign(id="90", **{"heart rate": 9}), frame[1:2].assign(id="91")
    grown = pd.concat([edited, alike, frame] if id_names else [edited, frame, alike])
    table = table_of(grown.assign(id=grown["id"].astype(int)).to_csv(index=False))
    found = carried(table, *read_trace(table, "y"))
    assert list(grown["id"][found.settled]) == ["000", "001"] and found.counts.not_carried == 0


@pytest.mark.parametrize(
    "rename",
    [
        pytest.param(str.upper, id="capitals"),
        pytest.param(lambda name: re.sub(r"\W", ".", name), id="R"),
        pytest.param(lambda name: re.sub(r"\W+", "_", name).strip("_"), id="underscores"),
        pytest.param(lambda name: re.sub(r"\W", "", name), id="Stata"),
        pytest.param({"y": "grade"}, id="the label"),
    ],
)
def test_a_trace_with_renamed_columns_is_honoured_and_never_used(rename):
    table = table_of(traced_frame().rename(columns=rename).to_csv(index=False))
    _, feature, label, *_ = table.names
    assert carried(table, *read_trace(table, label), labels=[label]).counts.settled_rows == 2
    roles = propose_for_experts(table, RoleOptions([label]), PlainColumns()).roles
    assert roles.features == roles.shown == (feature,)


def test_a_trace_without_its_given_labels_is_honoured():
    table = table_of(traced_frame().drop(columns="y (given)").to_csv(index=False))
    assert carried(table, *read_trace(table, "y")).counts.settled_rows == 2


def test_columns_that_only_sound_like_a_trace_are_none():
    assert not trace_names(["Dose (prescribed)", "Dose (given)", "pain", "pain_source", "pain_consensus"])
    assert not trace_names(["blood_given", "blood_source", "blood_consensus"])


def test_an_older_trace_does_not_undo_what_its_audit_has_decided_since():
    table = table_of("x,y\n1,a\n2,b\n")
    agreed = decision(table, 0, "a", "b", version=1)
    exported = replace(agreed, label="a", outcome="unresolved", version=2, run=0)
    assert carried(table, agreed, exported).carried == [agreed]


@pytest.mark.parametrize(("before", "after"), [("01 02", "1 2"), ("0.50 1.50", "0,5 1,5"), ("+1 -1", "1 -1")])
def test_labels_that_a_spreadsheet_has_written_anew_keep_their_decisions(before, after):
    (one, other), (first, second) = before.split(), after.split()
    table = table_of(f"x;y\n1;{first}\n2;{first}\n3;{second}\n")
    found = carried(table, decision(table, 0, one, one), decision(table, 1, one, other))
    assert [fate for _, fate in found.fates] == [Fate.CONFIRMED, Fate.CORRECTED]


def test_an_extra_class_is_not_taken_for_one_of_the_same_value():
    table = table_of("x,y\n1,1.1\n2,1.1\n3,1.2\n")
    extra = (decision(table, row, "1.1", "1.10", is_new_class=True) for row in (0, 1))
    (label,) = carried(table, *extra).labels
    assert [label.classes[code] for code in label.codes] == ["1.10", "1.10", "1.2"]

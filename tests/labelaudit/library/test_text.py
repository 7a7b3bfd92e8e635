import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

import labelaudit
from pipelines.errors import InputError
from pipelines.example_notes import intake_notes

NOTES = intake_notes(rows=200)
WRONG = NOTES.table["injury"] != NOTES.truth["injury"]


def flag(table, **options):
    said = []
    return labelaudit.flag(table, label="injury", notify=said.append, **options), " ".join(said)


def in_ideographs(text):
    """Each word becomes two characters, with no space between words."""
    return "".join(chr(0x4E00 + sum(word.encode()) % 900) + chr(0x5E00 + len(word)) for word in text.split())


@pytest.mark.parametrize("write", [str, in_ideographs])
def test_text_is_used_where_there_is_nothing_else(write):
    lines, said = flag(NOTES.table.assign(note=NOTES.table["note"].map(write)))
    assert "the model reads the text of 'note'" in said
    assert average_precision_score(WRONG, lines["suspicion"]) > 0.6


def test_beside_a_column_text_is_used_only_if_named():
    table = NOTES.table.assign(weight=np.random.default_rng(0).normal(70, 9, len(WRONG)).round(1))
    without, said = flag(table)
    assert "Left out column 'note'" in said and "`text`" in said and not without["flagged"].any()
    assert average_precision_score(WRONG, flag(table, text="note")[0]["suspicion"]) > 0.5


def test_a_text_that_says_nothing_flags_nothing():
    shuffled = NOTES.table.assign(note=NOTES.table["note"].sample(frac=1, random_state=0).to_numpy())
    lines, said = flag(shuffled)
    assert "no better than chance" in said and not lines["flagged"].any()


def test_near_duplicates_share_a_fold_and_their_conflicts_are_pointed_out():
    twins = NOTES.table[:20].assign(
        visit=lambda own: own["visit"] + "b", note=lambda own: own["note"] + " ok"
    )
    twins.loc[0, "injury"] = "bone" if twins.loc[0, "injury"] != "bone" else "muscle"
    lines, said = flag(pd.concat([NOTES.table, twins], ignore_index=True))
    assert lines["fold"][:20].tolist() == lines["fold"][200:].tolist()
    assert lines["conflicting_row"][[0, 200]].tolist() == [201, 1]
    assert "are near-duplicates of another row" in said


def test_a_note_that_states_the_label_is_pointed_out():
    table = NOTES.table.assign(note=NOTES.table["note"] + " Impression: " + NOTES.table["injury"])
    assert "names the row's own 'injury' in 100% of rows" in flag(table)[1]


def test_corrections_in_another_order_are_noticed_by_their_text():
    table = NOTES.table.drop(columns="visit")
    with pytest.raises(InputError, match="'note' differs from the original"):
        labelaudit.evaluate(table, label="injury", text="note", corrected=table[::-1])


@pytest.mark.parametrize(
    ("ask", "options", "reason"),
    [
        ("explain", {}, "this model reads text"),
        ("counterfactuals", {"desired": "bone"}, "a text has no such steps"),
        ("predict", {"new": NOTES.table}, "not from text"),
        ("flag", {"method": "paper"}, "only numbers and categories"),
        ("flag", {"categorical": "note"}, "both text and"),
    ],
)
def test_what_cannot_take_text_says_so(ask, options, reason):
    with pytest.raises(InputError, match=reason):
        getattr(labelaudit, ask)(NOTES.table, label="injury", text="note", notify=print, **options)


def test_a_test_split_is_audited_without_the_near_duplicates_of_its_rows():
    test = NOTES.table[140:]
    copies = test.assign(visit=test["visit"] + "b", note=test["note"] + " ok")
    table = pd.concat([NOTES.table[:140].assign(set="train"), test.assign(set="test")])
    alone, beside_copies = (
        flag(each, split="set")[0]["suspicion"].dropna()
        for each in (table, pd.concat([table, copies.assign(set="train")]))
    )
    assert len(alone) == 60 and average_precision_score(WRONG[140:], alone) > 0.4
    assert np.allclose(alone, beside_copies, atol=0.01)


def test_beside_own_probabilities_a_named_text_is_said_to_be_unused():
    own = pd.get_dummies(NOTES.truth["injury"]) * 0.7 + 0.1
    lines, said = flag(NOTES.table, probabilities=own, text="note")
    assert "The text of 'note' is not read" in said
    pd.testing.assert_frame_equal(lines, flag(NOTES.table, probabilities=own)[0])


def test_rows_without_text_are_counted_and_the_others_judged():
    is_written = np.arange(len(WRONG)) % 4 > 0
    lines, said = flag(NOTES.table.assign(note=NOTES.table["note"].where(is_written, " \n")), text="note")
    assert "Rows without any text or image (50," in said
    assert average_precision_score(WRONG[is_written], lines["suspicion"][is_written]) > 0.6

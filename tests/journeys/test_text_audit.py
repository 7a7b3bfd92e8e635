"""Synthetic notes, from the upload to the report."""

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse

import labelaudit
from labelaudit.audits.datasets.actions import create_dataset
from labelaudit.audits.datasets.columns import ColumnChange
from labelaudit.audits.datasets.confirmation import confirm_columns
from labelaudit.audits.runs import files
from labelaudit.audits.runs.verdicts import held_by
from labelaudit.cli import main
from pipelines.example_notes import intake_notes
from tests.support.surveying import address

NOTES = intake_notes(rows=150)


def confirmed(owner, run_jobs, table, **changes):
    dataset = create_dataset(owner, "notes.csv", table.to_csv(index=False).encode())
    run_jobs()
    dataset.refresh_from_db()
    confirm_columns(dataset, owner, ["injury"], changes, None)
    return dataset


@pytest.mark.long
def test_notes_go_to_the_experts_and_into_the_report(
    client, owner, experts, run_jobs, launch, answer, tmp_path
):
    run = launch(confirmed(owner, run_jobs, NOTES.table))
    assert (run.state, run.roles.text_features, run.roles.shown) == ("reviewing", ("note",), ("note",))

    NOTES.table.to_csv(tmp_path / "notes.csv", index=False)
    arguments = [str(tmp_path / "notes.csv"), "--label", "injury", "--text", "note"]
    assert not main(["flag", *arguments, "--out", str(tmp_path / "flags.csv")])
    suspicion = files.load_flags(run)[0].suspicion
    assert np.allclose(pd.read_csv(tmp_path / "flags.csv")["suspicion"], suspicion, atol=1e-4)

    client.force_login(experts[0])
    page = client.get(address("item", run.survey_id, experts[0], 1)).text
    assert sum(note in page for note in NOTES.table["note"]) == 1  # whole, with its line breaks

    answer(run, NOTES.truth)
    assert run.state == "done"
    scores = labelaudit.evaluate(NOTES.table, label="injury", text="note", notify=print)
    for training, lines in scores.groupby("training"):
        correct = files.load_probabilities(run, 0, training).argmax(axis=1) == files.load_labels(run)[0].codes
        assert np.allclose(pd.Series(correct).groupby(files.load_folds(run, 0)).mean(), lines["accuracy"])

    client.force_login(owner)
    report = client.get(reverse("audits:report", args=[run.pk])).text
    assert "the text of note, as TF-IDF weights" in report and "SMOTENC" not in report
    assert "a text has no such steps" in client.get(reverse("audits:counterfactuals", args=[run.pk])).text
    tab = client.get(reverse("audits:explanations", args=[run.dataset_id])).text
    assert "this model reads text" in tab and "Start the study" not in tab


@pytest.mark.long
def test_a_note_that_states_the_label_holds_the_survey_with_one_question(owner, run_jobs, launch):
    table = NOTES.table.assign(note=NOTES.table["note"] + " Impression: " + NOTES.table["injury"])
    run = launch(confirmed(owner, run_jobs, table, note=ColumnChange("text")))
    assert (run.state, [leak.column for leak in held_by(run)]) == ("approval", ["note"])

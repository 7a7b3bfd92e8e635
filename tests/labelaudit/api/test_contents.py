"""Synthetic notes and images through the API: what the model reads, and what the experts see."""

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

import labelaudit
from labelaudit.accounts.tokens import create_token
from labelaudit.audits.models import Run
from labelaudit.audits.runs.files import load_flags
from pipelines.example_notes import intake_notes
from tests.labelaudit.api.test_api import PANEL, Script
from tests.support.images import patterns
from tests.support.surveying import address

NOTES = intake_notes(rows=120)
SCANS, TRUTH, ZIPPED = patterns()
REMARKS = [f"Seen on ward {n} by the night staff, who noted marmalade at {n} hours." for n in range(120)]


@pytest.fixture
def audit(owner, experts, run_jobs, monkeypatch):
    """No model is named, so nothing may be fetched."""
    for module in ("labelaudit.audits.runs.embeddings", "labelaudit.library.contents"):
        monkeypatch.setattr(f"{module}.find_model", lambda *_: pytest.fail("looked for a model"))
    api = Script(create_token(owner, "tests"))

    def audit(table, body, zipped=None):
        dataset = f"datasets/{api.upload(table.to_csv(index=False).encode()).json()['id']}"
        run_jobs()
        api("PUT", f"{dataset}/columns", body)
        if zipped:
            api.client.post(f"/api/{dataset}/images", {"file": SimpleUploadedFile("scans.zip", zipped)})
            run_jobs()
        launched = api("POST", f"{dataset}/runs", PANEL | {"controls": 10}, expect=201)
        run_jobs()
        run = Run.objects.get(pk=launched["id"])
        assert run.state == "reviewing", run.error
        return run

    return audit


@pytest.fixture
def first_item(client, experts):
    client.force_login(experts[0])
    return lambda run: client.get(address("item", run.survey_id, experts[0], 1)).text


def has_flags_of(run, table, **options):
    lines = labelaudit.flag(table, notify=print, **options)
    return np.allclose(lines["suspicion"], load_flags(run)[0].suspicion, equal_nan=True)


def with_probabilities(table, truth):
    """Each is 0.7531 or shares the rest evenly, so that they can be found in a page."""
    known = pd.get_dummies(truth)
    return table.join((known * 0.7531 + ~known * 0.2469 / (known.shape[1] - 1)).add_prefix("p_"))


def roles(table):
    return {name: {"role": "probability"} for name in table.filter(regex="^p_")}


def test_only_the_named_text_reaches_the_model_and_the_experts(audit, first_item):
    table = NOTES.table.assign(remark=REMARKS, weight=np.random.default_rng(0).normal(70, 9, 120).round(1))
    run = audit(table, {"labels": ["injury"], "columns": {"note": {"role": "text", "shown": True}}})
    assert has_flags_of(run, table, label="injury", text="note")
    page = first_item(run)
    assert any(note in page for note in table["note"]) and "marmalade" not in page


def test_naming_one_of_two_texts_leaves_the_other_out(audit, first_item):
    table = NOTES.table.assign(remark=REMARKS)
    run = audit(table, {"labels": ["injury"], "columns": {"note": {"role": "text"}}})
    assert has_flags_of(run, table, label="injury", text="note")
    assert "marmalade" not in first_item(run)


def test_a_text_is_shown_beside_probabilities_that_are_not(audit, first_item):
    table = with_probabilities(NOTES.table.assign(remark=REMARKS), NOTES.truth["injury"])
    columns = roles(table) | {"note": {"role": "text", "shown": True}}
    run = audit(table, {"labels": ["injury"], "columns": columns})
    assert has_flags_of(run, table, label="injury", probabilities=list(roles(table)))
    page = first_item(run)
    assert any(note in page for note in table["note"])
    assert not any(hidden in page for hidden in ["0.7531", "marmalade", *roles(table)])


@pytest.mark.parametrize("images", [True, False])
def test_beside_a_column_images_are_learned_from_if_asked(audit, tmp_path, images):
    table = SCANS.assign(depth=(pd.factorize(TRUTH["stripes"])[0] + np.sin(np.arange(90))).round(2))
    (tmp_path / "scans.zip").write_bytes(ZIPPED)
    run = audit(table, {"labels": ["stripes"], "images": images}, ZIPPED)
    assert has_flags_of(run, table, label="stripes", images=tmp_path / "scans.zip" if images else None)


def test_images_are_shown_beside_probabilities_that_are_not(audit, first_item):
    table = with_probabilities(SCANS, TRUTH["stripes"])
    run = audit(table, {"labels": ["stripes"], "columns": roles(table), "images": True}, ZIPPED)
    assert has_flags_of(run, table, label="stripes", probabilities=list(roles(table)))
    page = first_item(run)
    assert "<img" in page and "0.7531" not in page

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
def api(owner):
    return Script(create_token(owner, "tests"))


@pytest.fixture
def audit(api, experts, run_jobs, monkeypatch):
    """No model is named, so nothing may be fetched."""
    for module in ("labelaudit.audits.runs.embeddings", "labelaudit.library.contents"):
        monkeypatch.setattr(f"{module}.find_model", lambda *_: pytest.fail("looked for a model"))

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
    """Asking to show them must change nothing."""
    return {name: {"role": "probability", "shown": True} for name in table.filter(regex="^p_")}


@pytest.mark.long
def test_only_the_named_text_reaches_the_model_and_the_experts(audit, first_item):
    table = NOTES.table.assign(remark=REMARKS, weight=np.random.default_rng(0).normal(70, 9, 120).round(1))
    run = audit(table, {"labels": ["injury"], "columns": {"note": {"role": "text", "shown": True}}})
    assert has_flags_of(run, table, label="injury", text="note")
    page = first_item(run)
    assert any(note in page for note in table["note"]) and "marmalade" not in page


@pytest.mark.long
def test_a_text_that_experts_will_not_see_is_pointed_out(api, run_jobs):
    table = NOTES.table.assign(remark=REMARKS, weight=np.random.default_rng(0).normal(70, 9, 120).round(1))
    columns = f"datasets/{api.upload(table.to_csv(index=False).encode()).json()['id']}/columns"
    run_jobs()
    for change, is_told in [({"role": "text"}, True), ({"shown": True}, False)]:
        reply = api("PUT", columns, {"labels": ["injury"], "columns": {"note": change}})
        assert any("will not see these texts" in each for each in reply["notices"]) == is_told


@pytest.mark.long
def test_a_text_is_shown_beside_probabilities_that_are_not(api, audit, first_item):
    table = with_probabilities(NOTES.table.assign(remark=REMARKS), NOTES.truth["injury"])
    columns = roles(table) | {"note": {"role": "text", "shown": True}}
    run = audit(table, {"labels": ["injury"], "columns": columns})
    assert has_flags_of(run, table, label="injury", probabilities=list(roles(table)))
    page = first_item(run)
    assert any(note in page for note in table["note"])
    assert not any(hidden in page for hidden in ["0.7531", "marmalade", *roles(table)])


@pytest.mark.long
def test_beside_a_column_images_are_learned_from_if_asked(audit, tmp_path):
    table = SCANS.assign(depth=(pd.factorize(TRUTH["stripes"])[0] + np.sin(np.arange(90))).round(2))
    (tmp_path / "scans.zip").write_bytes(ZIPPED)
    run = audit(table, {"labels": ["stripes"], "images": True}, ZIPPED)
    assert has_flags_of(run, table, label="stripes", images=tmp_path / "scans.zip")


@pytest.mark.long
def test_images_are_shown_beside_probabilities_that_are_not(api, audit, first_item):
    table = with_probabilities(SCANS, TRUTH["stripes"])
    run = audit(table, {"labels": ["stripes"], "columns": roles(table)}, ZIPPED)
    body = {"labels": ["stripes"], "images": True}
    assert "replace the training" in str(api("PUT", f"datasets/{run.dataset_id}/columns", body, expect=422))
    with pytest.raises(labelaudit.InputError, match="replace the training"):
        labelaudit.flag(table, label="stripes", probabilities=list(roles(table)), images="scans.zip")
    assert has_flags_of(run, table, label="stripes", probabilities=list(roles(table)))
    page = first_item(run)
    assert "<img" in page and "0.7531" not in page


@pytest.mark.long
def test_thai_notes_beside_a_test_split(audit, first_item):
    signs = {"bone": "กระดูกร้าว", "ligament": "ข้อเท้าพลิก", "muscle": "เป็นตะคริว"}
    words = np.random.default_rng(0).choice(["ผู้ป่วย", "เมื่อวาน", "ซ้อม", "แข่ง", "ซ้าย", "ขวา", "วิ่ง"], (120, 7))
    # A third have another row's sign. A sign that only one class has would be held as a leak.
    meant = NOTES.truth["injury"].where(np.arange(120) % 3 > 0, NOTES.truth["injury"][::-1].to_numpy())
    notes = meant.map(signs) + list(map("".join, words))
    table = NOTES.table.assign(note=notes, set=["train"] * 80 + ["test"] * 40)
    columns = {"note": {"role": "text", "shown": True}, "set": {"role": "test_split"}}
    run = audit(table, {"labels": ["injury"], "columns": columns})
    assert has_flags_of(run, table, label="injury", text="note", split="set")
    page = first_item(run)
    assert any(note in page for note in notes[80:])

"""Synthetic images as the only features, from the upload to the report."""

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from sklearn.metrics import average_precision_score

import labelaudit
from labelaudit.audits.datasets.actions import attach_images, create_dataset, remove_images
from labelaudit.audits.datasets.confirmation import confirm_columns
from labelaudit.audits.runs import files
from labelaudit.jobs.models import StoredFile
from pipelines.errors import InputError
from pipelines.inputs.pretrained import source
from pipelines.models.contents import vectors
from tests.support.images import patterns

TABLE, TRUTH, ZIPPED = patterns()


@pytest.fixture
def dataset(owner, run_jobs):
    dataset = create_dataset(owner, "scans.csv", TABLE.to_csv(index=False).encode())
    run_jobs()
    dataset.refresh_from_db()
    confirm_columns(dataset, owner, ["stripes"], {}, None)
    return dataset


@pytest.fixture
def zipped(tmp_path):
    (tmp_path / "scans.zip").write_bytes(ZIPPED)
    return tmp_path / "scans.zip"


@pytest.mark.long
def test_images_alone_give_an_audit(client, owner, dataset, launch, answer, zipped, monkeypatch):
    with pytest.raises(InputError, match="Attach them"):
        launch(dataset)
    attach_images(dataset, owner, SimpleUploadedFile("scans.zip", ZIPPED))
    run = launch(dataset)
    lines = labelaudit.flag(TABLE, label="stripes", images=zipped, notify=print)
    assert np.allclose(lines["suspicion"], files.load_flags(run)[0].suspicion)
    assert average_precision_score(TABLE["stripes"] != TRUTH["stripes"], lines["suspicion"]) > 0.9
    assert lines["conflicting_row"].dropna().to_dict() == {0: len(TABLE), len(TABLE) - 1: 1}
    assert lines["fold"].iloc[0] == lines["fold"].iloc[-1]

    assert answer(run, TRUTH).state == "done"
    client.force_login(owner)
    assert "histograms of edge directions" in client.get(reverse("audits:report", args=[run.pk])).text
    assert "an image has no such steps" in client.get(reverse("audits:counterfactuals", args=[run.pk])).text

    monkeypatch.setattr(vectors, "image_arrays", lambda *_: pytest.fail("computed twice"))
    assert launch(dataset, seed=1, ask_first=True).state == "approval"
    remove_images(dataset, owner)
    assert not StoredFile.objects.filter(name__startswith="vectors-").exists()


@pytest.mark.long
def test_a_model_without_the_extra_names_it(owner, dataset, launch, zipped, settings, monkeypatch):
    monkeypatch.setattr(source, "EXTRA", ["not_installed"])
    with pytest.raises(InputError, match=r"\.\[models\]"):
        labelaudit.flag(TABLE, label="stripes", images=zipped, image_model="any/model", notify=print)
    settings.IMAGE_MODEL = "any/model"
    attach_images(dataset, owner, SimpleUploadedFile("scans.zip", ZIPPED))
    assert ".[models]" in launch(dataset).error


@pytest.mark.long
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"id": False}, "needs a row id"),
        ({"images": __file__}, "not a zip"),
        ({"images": "missing.zip"}, "Cannot read"),
        ({"text_model": "any/model"}, "needs a column of text"),
    ],
)
def test_what_does_not_fit_is_refused(zipped, options, message):
    with pytest.raises(InputError, match=message):
        labelaudit.flag(TABLE, label="stripes", notify=print, **{"images": zipped} | options)
